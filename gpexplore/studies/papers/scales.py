"""The sizes that figures are computed at. The defaults are the papers' own."""

from dataclasses import dataclass, field, replace
from typing import Any

from gpexplore.runtime.registry import Settings


@dataclass(frozen=True)
class Scale:
    name: str = "paper"
    reduced: bool = False

    # Morgante, with the causal loci known
    sizes: tuple[int, ...] = (205, 1000, 2500, 5000)
    mixture_sizes: tuple[int, ...] = (205, 1000, 2500)
    known_qtl: tuple[int, ...] = (1, 20, 100, 1000)
    known_pairs: tuple[int, int] = (50, 500)
    known_replicates: int = 30
    known_repeats: int = 10

    # Morgante, on whole genomes
    lines: int = 10_000
    length_mb: float = 5
    qtl: tuple[int, ...] = (1, 20, 100, 1000)
    pairs: tuple[int, int] = (50, 500)
    top_t: tuple[int, ...] = (100, 1000, 10_000, 100_000)
    top_q: tuple[int, ...] = (50, 100, 500)
    genome_replicates: int = 30
    # Of the slow bars: those from thousands of selected markers, or from pairs of rarer loci.
    slow_replicates: int = 30

    # Carré. The paper has one QTLMAS sample; several look-alikes give its standard error.
    densities: tuple[int, int] = (200, 2000)
    pedigree_replicates: int = 200
    look_alike: Settings = field(default_factory=dict)
    look_alike_replicates: int = 10

    # Mathew
    most_individuals: int | None = None
    most_markers: int | None = None
    trait_replicates: int = 100
    partitions: int = 500
    admixed_partitions: int = 100

    def capped(self, replicates: int | None = None, repeats: int | None = None, slow: int | None = None) -> "Scale":
        """The same sizes with at most this many replicates, repeats of a cross-validation, and slow replicates."""
        caps = {name: replicates for name in vars(self) if name.endswith("_replicates")}
        caps |= dict.fromkeys(("known_repeats", "partitions", "admixed_partitions"), repeats)
        caps["slow_replicates"] = min(filter(None, (replicates, slow)), default=None)
        fewer: dict[str, Any] = {name: min(cap, getattr(self, name)) for name, cap in caps.items() if cap}
        return replace(self, **fewer)


PAPER = Scale()
# A tenth of the lines can map about a tenth of the loci, so the counts shrink with them.
QUICK = Scale(
    "quick", reduced=True,
    sizes=(205, 450, 1000), mixture_sizes=(205, 450, 1000), known_replicates=8, known_repeats=1,
    lines=1000, length_mb=0.2, qtl=(1, 5, 20, 100), pairs=(5, 50), top_t=(10, 100, 1000, 3000), top_q=(5, 10, 50),
    genome_replicates=6, slow_replicates=6,
    pedigree_replicates=60, look_alike={"founders": 33, "offspring": 300, "sires": 3, "dams": 30},
    look_alike_replicates=8,
    most_individuals=600, most_markers=2000, trait_replicates=100, partitions=5, admixed_partitions=5,
)  # fmt: skip
SCALES = {scale.name: scale for scale in (QUICK, PAPER)}
