"""Pedigree files. Start at `parents`."""
