"""Genomic relationship matrices. Each module here registers its own."""

from gpexplore.genetics.grm.registry import GRMS, GrmEntry, Metric, relationship_kernel
from gpexplore.runtime.registry import load_pieces

load_pieces(__name__, __path__)

__all__ = ["GRMS", "GrmEntry", "Metric", "relationship_kernel"]
