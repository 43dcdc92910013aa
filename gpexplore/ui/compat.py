"""Every use of a name that Panel or Bokeh keeps private. tests/ui/test_compat.py fails when one of them changes.

static/compat.js does the same for BokehJS.
"""

from pathlib import Path
from typing import Any

from bokeh.document import Document
from bokeh.document.events import MessageSentEvent
from bokeh.embed.bundle import extension_dirs

# What Bokeh calls the messages between a session and its page.
CHANNEL = "gpexplore"


def send(document: Document, text: str) -> None:
    document.callbacks.trigger_on_change(MessageSentEvent(document, CHANNEL, text))


def publish(name: str, folder: Path) -> str:
    """Have every Bokeh server in this process serve a folder. Returns its address, relative to the app's."""
    extension_dirs[name] = folder
    return f"static/extensions/{name}"


def web_application(server: Any) -> Any:
    """The Tornado application that routes a Bokeh server's requests."""
    return server._tornado


def event_loop(document: Any) -> Any:
    """Newer Bokehs build sessions on threads that have no loop of their own."""
    return document.session_context.server_context.application_context.io_loop


def expire(document: Any) -> None:
    """Have the server destroy this session at its next check, and not only after a minute unused."""
    if document.session_context and (session := document.session_context.session):
        session.request_expiration()
