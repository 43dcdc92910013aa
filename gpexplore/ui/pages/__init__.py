"""The app's pages. Each module here registers its own, and is built on its first visit."""

from gpexplore.runtime.registry import load_pieces
from gpexplore.ui.page import Page

load_pieces(__name__, __path__)

PAGES = {page.key: page for page in sorted(Page.registered, key=lambda page: page.order)}
