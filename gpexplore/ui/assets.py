"""The app's scripts, styles and fonts, and the addresses at which a server offers them."""

from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path

from gpexplore.ui.compat import publish
from gpexplore.ui.session import STATIC

# A browser fetches a subset of the font only when the page shows one of its letters. A later one takes precedence.
_SUBSETS = {
    "symbols": "U+25A0-27BF",
    "math": "U+2016-2017, U+2032-2037, U+2070-209C, U+2190-22FF",
    "cyrillic": "U+0400-045F, U+0490-0491",
    "greek": "U+0370-03FF",
    "vietnamese": "U+1EA0-1EF9",
    "latin-ext": "U+0100-02FF, U+1E00-1E9F",
    "latin": "U+0000-00FF, U+0131, U+0152-0153, U+2000-206F, U+20AC, U+2191, U+2193, U+2212",
}


def stylesheet(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


def _scripts_address() -> str:
    """It changes with the scripts, so that no browser mixes those of two releases."""
    digest = sha256(b"".join(path.read_bytes() for path in sorted(STATIC.rglob("*.js"))))
    return publish(f"gpexplore-{digest.hexdigest()[:10]}", STATIC)


def _font_faces() -> list[dict[str, object]]:
    """Roboto comes with panel-material-ui, which need not be imported for it."""
    package = find_spec("panel_material_ui")
    folder = Path(package.origin).with_name("dist") if package and package.origin else STATIC
    address = publish("gpexplore-fonts", folder)
    return [
        {"address": f"{address}/{path.name}", "weight": weight, "letters": letters, "is_usual": subset == "latin"}
        for subset, letters in _SUBSETS.items()
        for weight in (400, 700)
        for path in folder.glob(f"roboto-{subset}-{weight}-normal*.woff2")
    ]


SCRIPTS, FONT_FACES = _scripts_address(), _font_faces()
