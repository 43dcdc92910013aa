"""Phenotype files. Start at `records`."""
