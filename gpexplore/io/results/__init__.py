"""Writing results. Start at `destinations`."""
