"""The Your data page. Importing it registers it."""

from gpexplore.ui.pages.your_data.page import YourData

__all__ = ["YourData"]
