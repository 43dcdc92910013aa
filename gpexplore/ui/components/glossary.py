"""The glossary on the page: behind each underlined term, and whole in the header."""

from collections.abc import Callable, Iterable
from html import escape

from gpexplore.lessons.glossary import GLOSSARY, pieces, terms_in
from gpexplore.ui.components import markup


def glossing(names: Iterable[str] = ()) -> Callable[[str], str]:
    """Stands in for `escape` over one passage, in which it underlines each term once.

    A term in one of the user's `names` is left alone, since "seed weight" is about no random seed.
    """
    seen = terms_in("\n".join(names))
    return lambda text: "".join(_term(*piece) for piece in pieces(text, seen))


def glossed(text: str) -> str:
    return glossing()(text)


def glossary_button() -> str:
    entries = "".join(f"<dt>{escape(term)}</dt><dd>{escape(meaning)}</dd>" for term, meaning in GLOSSARY.items())
    return (
        markup.icon_button("Glossary", 'popovertarget="glossary"', "book")
        + '<section id="glossary" class="glossary" aria-label="Glossary" tabindex="0" autofocus popover>'
        + markup.icon_button("Close", 'popovertarget="glossary" popovertargetaction="hide"', "close")
        + f"<h2>Glossary</h2><dl>{entries}</dl></section>"
    )


def _term(text: str, meaning: str) -> str:
    if not meaning:
        return escape(text)
    return f'<span class="term" tabindex="0" aria-description="{escape(meaning)}">{escape(text)}</span>'
