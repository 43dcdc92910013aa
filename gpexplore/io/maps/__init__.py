"""Marker maps. Start at `positions`."""
