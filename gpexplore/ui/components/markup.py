"""Small pieces of HTML. Every text that goes in is escaped, so users' text stays text."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from typing import Any

import panel as pn

from gpexplore.plots.chart import Sentence, Span, plain_text
from gpexplore.plots.chart.palette import Look
from gpexplore.ui.assets import stylesheet

PARTS_CSS = stylesheet("parts.css")

# A number, a range, or an estimate with its error.
_VALUE = re.compile(r"[-+−<>≈]? ?[\d.,]+%?( ?(±|–|to) ?[-+−]?[\d.,]+%?)?")

_ICONS = {
    "pin": "M8 3h8v2h-1v5l3 3v2h-5v6l-1 1-1-1v-6H6v-2l3-3V5H8z",
    "link": "M7 7h4v2H7a3 3 0 0 0 0 6h4v2H7A5 5 0 0 1 7 7zm6 0h4a5 5 0 0 1 0 10h-4v-2h4a3 3 0 0 0 0-6h-4zm-5 4h8v2H8z",
    "download": "M11 4h2v8l3-3 1.4 1.4L12 16l-5.4-5.6L8 9l3 3zM5 18h14v2H5z",
    "info": "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zm0 2a7 7 0 1 1 0 14 7 7 0 0 1 0-14zm-1 6v6h2v-6zm0-4v2h2V7z",
    "qr": "M3 3h8v8H3zm2 2v4h4V5zm8-2h8v8h-8zm2 2v4h4V5zM3 13h8v8H3zm2 2v4h4v-4zm8-2h3v3h-3zm5 0h3v3h-3zm-5 5h3v3h-3z"
    "m5 0h3v3h-3z",
    "projector": "M2 4h13v3h-5v13H7V7H2zm11 6h9v3h-3v7h-3v-7h-3z",
    "dark": "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zm0 2v14a7 7 0 0 1 0-14z",
    "book": "M6 2h14v20H6a2 2 0 0 1-2-2V4a2 2 0 0 1 2-2zm0 2v12h12V4zm0 14v2h12v-2zM8 6h8v2H8zm0 4h6v2H8z",
    "close": "M6.4 5 19 17.6 17.6 19 5 6.4zM17.6 5 19 6.4 13.4 12 12 10.6zM10.6 12 12 13.4 6.4 19 5 17.6z",
}


def html(content: str = "", **params: Any) -> pn.pane.HTML:
    """A pane styled by parts.css. `content` must come from this module's functions, or be escaped."""
    return pn.pane.HTML(content, stylesheets=[PARTS_CSS], **{"margin": 0, "sizing_mode": "stretch_width", **params})


def fade(part: Any, faded: bool) -> None:
    opacity, transition = ("0.35", "opacity 0.2s 0.25s") if faded else ("inherit", "inherit")
    part.styles = {**part.styles, "--faded": opacity, "--fading": transition}


def icon(name: str) -> str:
    return f'<svg viewBox="0 0 24 24" aria-hidden="true"><path fill-rule="evenodd" d="{_ICONS[name]}"/></svg>'


def button(label: str, attribute: str, icon_name: str = "", kind: str = "") -> str:
    """`attribute` says what a click does: a session's action, `copies(text)` or a popover's target."""
    return f'<button class="button {kind}" {attribute}>{icon(icon_name) if icon_name else ""}{escape(label)}</button>'


def icon_button(label: str, attribute: str, icon_name: str) -> str:
    name = escape(label)
    return f'<button class="icon" aria-label="{name}" title="{name}" {attribute}>{icon(icon_name)}</button>'


def copies(text: str = "") -> str:
    """With no text, the link to the present view."""
    return f'data-copy="{escape(text)}"'


def menu(name: str, items: Mapping[str, str]) -> str:
    """A list of buttons, opened by one with `popovertarget="name"`."""
    buttons = "".join(f"<button {attribute}>{escape(label)}</button>" for label, attribute in items.items())
    return f'<div id="{name}" class="menu" popover>{buttons}</div>'


def note(text: str, error: bool = False) -> str:
    return f'<p class="note{" error" * error}" role="{"alert" if error else "status"}">{escape(text)}</p>'


def rich(sentence: Sentence | str | Span, look: Look, escaped: Callable[[str], str] = escape) -> str:
    if isinstance(sentence, str):
        return escaped(sentence)
    if isinstance(sentence, Span):
        color = f' style="color: {look.text_color(sentence.color)}"' if sentence.color else ""
        return f"<b{color}>{escape(sentence.text)}</b>"
    return "".join(rich(part, look, escaped) for part in sentence)


def table(headings: Sequence[str], rows: Iterable[Sequence[Sentence | str | Span]], look: Look) -> str:
    head = "".join(f"<th>{escape(heading)}</th>" for heading in headings)
    body = "".join("<tr>" + "".join(_cell(cell, look) for cell in row) + "</tr>" for row in rows)
    return f'<div class="table" tabindex="0"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>'


def _cell(content: Sentence | str | Span, look: Look) -> str:
    is_value = _VALUE.fullmatch(plain_text(content))
    return ('<td class="value">' if is_value else "<td>") + f"{rich(content, look)}</td>"
