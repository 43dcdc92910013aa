"""The whole app, for `panel serve apps/explorer.py`."""

from gpexplore.ui.app import create_app

create_app().servable()
