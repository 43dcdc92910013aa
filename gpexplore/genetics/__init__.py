"""Genotypes and what follows from them alone: frequencies, LD, relationship matrices, PCA."""
