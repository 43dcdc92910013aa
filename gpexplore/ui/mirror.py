"""Keeps the browser's page equal to a tree of Panel layouts, HTML panes and scripted parts. mirror.js is its other end.

As Bokeh models, these parts would cost a session half a second here and a second in the browser, and each change
would lay the whole page out again. Here a part is a plain element, and is sent only once it is in sight.
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import panel as pn

from gpexplore.ui.scripted import Scripted

# The classes that mirror.css lays out by.
_LAYOUTS = {pn.Column: "as-column", pn.Row: "as-row", pn.FlexBox: "as-row wraps"}
_SIZES = {"stretch_width": "fills-across", "stretch_height": "fills-down", "stretch_both": "fills-across fills-down"}


@dataclass
class _Drawn:
    """A part, and what the browser holds of it."""

    part: Any
    look: dict[str, Any] = field(default_factory=dict)
    properties: dict[str, Any] = field(default_factory=dict)


class Mirror:
    """`roots` are by the id of their element in the frame."""

    def __init__(self, roots: Mapping[str, Any]) -> None:
        self._roots = list(roots)
        self._drawn = {key: _Drawn(part) for key, part in roots.items()}
        self._keys = {id(part): key for key, part in roots.items()}
        self._numbers = count()
        self._sheets: dict[str, int] = {}

    def changes(self) -> str:
        """All that the browser has not been told, as JSON; empty if there is nothing."""
        parts: dict[str, dict[str, Any]] = {}
        known_sheets = len(self._sheets)
        for key in self._roots:
            self._compare(key, parts)
        news = {
            "sheets": list(self._sheets)[known_sheets:],
            "parts": parts,
            "gone": self._forget() if any("children" in change for change in parts.values()) else [],
            "messages": list(self._messages()),
        }
        return _as_json(news) if any(news.values()) else ""

    def deliver(self, letter: Any) -> None:
        """From a browser, so nothing about it is taken on trust."""
        match letter:
            case {"to": str(key)} if (drawn := self._drawn.get(key)) and isinstance(drawn.part, Scripted):
                if "value" in letter:
                    drawn.properties["value"] = letter["value"]  # an echo would pull a moving slider back
                    drawn.part.accept(letter["value"])
                else:
                    drawn.part.heard(letter.get("message"))

    def _compare(self, key: str, parts: dict[str, dict[str, Any]]) -> None:
        drawn = self._drawn[key]
        part = drawn.part
        change = _updated(drawn.look, self._look(part) if part.visible else {"hidden": True})
        if part.visible and isinstance(part, Scripted) and (own := _updated(drawn.properties, part.properties())):
            change["properties"] = own
        if change:
            parts[key] = change
        for child in drawn.look.get("children", ()) if part.visible else ():
            self._compare(child, parts)

    def _look(self, part: Any) -> dict[str, Any]:
        classes = [_LAYOUTS.get(type(part), "as-block"), _SIZES.get(part.sizing_mode, ""), *part.css_classes]
        look = {
            "hidden": False,
            "classes": " ".join(filter(None, classes)),
            "style": _style(part),
            "sheets": [self._sheets.setdefault(css, len(self._sheets)) for css in part.stylesheets],
        }
        if isinstance(part, Scripted):
            return look | {"script": part.script}
        if isinstance(part, pn.pane.HTML):
            return look | {"html": part.object}
        return look | {"children": [self._key(child) for child in part.objects]}

    def _key(self, part: Any) -> str:
        if id(part) not in self._keys:
            key = self._keys[id(part)] = str(next(self._numbers))
            self._drawn[key] = _Drawn(part)
        return self._keys[id(part)]

    def _forget(self) -> list[str]:
        """The parts that no layout holds any more."""
        held = list(self._roots)
        for key in held:
            held.extend(self._drawn[key].look.get("children", ()))
        gone = list(self._drawn.keys() - held)
        for key in gone:
            del self._keys[id(self._drawn.pop(key).part)]
        return gone

    def _messages(self) -> Iterator[tuple[str, Any]]:
        for key, drawn in self._drawn.items():
            if "script" in drawn.look:
                yield from ((key, message) for message in drawn.part.outbox)
                drawn.part.outbox.clear()


def _updated(known: dict[str, Any], now: Mapping[str, Any]) -> dict[str, Any]:
    changed = {
        name: value
        for name, value in now.items()
        if name not in known or not (known[name] is value or known[name] == value)
    }
    known.update(changed)
    return changed


def _style(part: Any) -> str:
    margin = part.margin or 0
    top, right, bottom, left = ((margin if isinstance(margin, tuple) else (margin,)) * 4)[:4]
    rules = {"margin": f"{top}px {right}px {bottom}px {left}px"}
    rules |= {side: f"{size}px" for side, size in (("width", part.width), ("height", part.height)) if size is not None}
    rules |= {"align-self": part.align} if part.align in ("center", "end") else {}
    return "; ".join(f"{name}: {value}" for name, value in (rules | part.styles).items())


def _as_json(news: Mapping[str, Any]) -> str:
    try:
        return json.dumps(news, allow_nan=False, separators=(",", ":"))
    except ValueError:  # JSON has no NaN or infinity
        return json.dumps(json.loads(json.dumps(news), parse_constant=lambda name: None))
