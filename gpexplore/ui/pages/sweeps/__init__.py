"""The Sweeps page."""

from gpexplore.ui.pages.sweeps.page import Sweeps

__all__ = ["Sweeps"]
