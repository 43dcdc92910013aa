"""Widgets and pages, with no genetics."""
