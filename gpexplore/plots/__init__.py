"""Results as charts. One definition serves the live page, notebooks and exported figures."""

from typing import Any


def page(name: str = "explore", /, **settings: Any) -> dict[str, Any]:
    """A page's plots as HoloViews objects, by name, for the settings and options that its link would hold.

    `model` may be a list, and `pins` a list of dictionaries of settings.
    """
    from gpexplore.plots.notebook import page_plots  # HoloViews loads Panel, which commands can do without

    return page_plots(name, settings)
