"""Explore genomic prediction."""
