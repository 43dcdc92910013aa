"""Fitting and testing: REML, BLUP, association scans, marker selection and validation."""
