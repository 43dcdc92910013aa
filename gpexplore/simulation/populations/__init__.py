"""Where genotypes come from. Each module here registers its own population."""

from gpexplore.runtime.registry import load_pieces
from gpexplore.simulation.populations.registry import POPULATIONS, Population, PopulationEntry

load_pieces(__name__, __path__)

__all__ = ["POPULATIONS", "Population", "PopulationEntry"]
