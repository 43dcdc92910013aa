"""The HTML document that a session's page lives in: the header's bar, the drawer and the main area."""

from typing import Any

import bokeh
import panel as pn
from bokeh.document import Document
from bokeh.models import Spacer
from jinja2 import Template

from gpexplore.plots.chart.palette import Look
from gpexplore.ui.assets import FONT_FACES, SCRIPTS, stylesheet
from gpexplore.ui.components.theme import page_style
from gpexplore.ui.session import STATIC

FRAME = Template((STATIC.parent / "frame.html.jinja").read_text(encoding="utf-8"), autoescape=True)
_FOR_ALL = {
    "bokeh_version": bokeh.__version__,
    "scripts": SCRIPTS,
    "modules": sorted(path.name for path in STATIC.glob("*.js")),
    "font_faces": FONT_FACES,
    "page_css": stylesheet("page.css"),
    "mirror_css": stylesheet("mirror.css"),
}


class Shell(pn.viewable.Viewable):
    """What Panel serves. The session's mirror fills it."""

    def __init__(self, look: Look) -> None:
        super().__init__()
        self._look = look

    def server_doc(self, doc: Document | None = None, title: Any = None, location: Any = None) -> Document:
        document = doc or pn.state.curdoc
        on_a_phone = "Mobi" in pn.state.headers.get("User-Agent", "")
        document.template = FRAME
        document.template_variables.update(
            _FOR_ALL, page_style=page_style(self._look), drawer_open=not on_a_phone, server_root=_server_root(document)
        )
        document.config.update(reconnect_session=False, notify_connection_status=False, notifications=None)
        document.add_root(Spacer(visible=False))  # Panel takes a document without a root for a mistake
        return document


def _server_root(document: Any) -> str:
    """Relative to the page. `panel serve` answers at /explorer/ as well as at /explorer."""
    path = document.session_context.request.path
    return "../" if path != "/" and path.endswith("/") else "./"
