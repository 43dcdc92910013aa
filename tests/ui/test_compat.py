"""Each private name that ui/compat relies on is still there, and still does what it did."""

import re
from pathlib import Path

from bokeh.document import Document
from bokeh.server.contexts import ApplicationContext, BokehServerContext, BokehSessionContext
from bokeh.server.session import ServerSession
from bokeh.server.urls import toplevel_patterns

from gpexplore.ui import assets, compat


def test_a_message_becomes_an_event_of_the_document():
    document, events = Document(), []
    document.on_change(lambda event: events.append(event))
    compat.send(document, "news")
    assert [(event.msg_type, event.msg_data) for event in events] == [(compat.CHANNEL, "news")]


def test_the_scripts_and_fonts_are_among_the_folders_that_bokeh_serves():
    folders = next(route[2]["root"] for route in toplevel_patterns if route[0].startswith("/static/extensions/"))
    addresses = [f"{assets.SCRIPTS}/main.js", *(face["address"] for face in assets.FONT_FACES)]
    assert len(addresses) == 15
    for address in addresses:
        folder, name = address.removeprefix("static/extensions/").split("/")
        assert (folders[folder] / name).is_file()


def test_the_server_has_what_sessions_reach_into():
    assert all(
        hasattr(owner, name)
        for owner, name in [
            (BokehSessionContext, "session"),
            (BokehSessionContext, "server_context"),
            (BokehServerContext, "application_context"),
            (ApplicationContext, "io_loop"),
            (ServerSession, "request_expiration"),
        ]
    )


def test_no_other_script_reaches_into_bokehjs():
    private = re.compile(r"\bBokeh\.\w|\._[a-z]|\.prototype\b")
    scripts = [path for path in Path(compat.__file__).parent.rglob("*.js") if path.name != "compat.js"]
    assert scripts and [path.name for path in scripts if private.search(path.read_text(encoding="utf-8"))] == []


def test_no_other_module_of_the_app_uses_a_private_name_of_another_object():
    private = re.compile(
        r"(?<!\bself)(?<!\bcls)\._[a-z]|^\s+(def )?_(esm|handle_msg|rename)\b|from (panel|bokeh)\.io", re.M
    )
    exempt = ("compat.py", "application.py", "serve.py")
    modules = [path for path in Path(compat.__file__).parent.rglob("*.py") if path.name not in exempt]
    assert [path.name for path in modules if private.search(path.read_text(encoding="utf-8"))] == []


def test_plots_and_workers_use_no_private_name_of_a_library():
    private = re.compile(r"\b(hv|holoviews|bokeh|pn|loky|distributed)(\.\w+)*\._[a-z]|^from [\w.]+ import _[a-z]", re.M)
    modules = [path for path in Path(compat.__file__).parents[1].rglob("*.py") if path.name != "compat.py"]
    assert [path.name for path in modules if private.search(path.read_text(encoding="utf-8"))] == []
