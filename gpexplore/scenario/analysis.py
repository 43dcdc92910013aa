"""The settings of a fit and its validation, which simulations and real data share."""

import numpy as np

from gpexplore.genetics.grm import GRMS
from gpexplore.genetics.marker_map import MarkerMap
from gpexplore.models.association import SCANS
from gpexplore.models.selection import RULES
from gpexplore.models.terms import MODELS
from gpexplore.models.validation import SCHEMES
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.messages import setting
from gpexplore.runtime.registry import Settings
from gpexplore.scenario.base import SettingSet
from gpexplore.scenario.declare import (
    MODEL,
    VALIDATION,
    Condition,
    always,
    choice,
    numbered,
    real,
    registered,
    switch,
    twentieths,
    whole,
)

COUNTS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)
FREQUENCIES = (0, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4)
R2_LIMITS = (0.02, 0.05, 0.1, 0.2, 0.5, 0.8, 1)


def uses_markers(settings: Settings) -> bool:
    return MODELS[settings["model"]].uses_markers


def uses_matrix(settings: Settings) -> bool:
    return uses_markers(settings) and MODELS[settings["model"]].uses_matrix


def uses_panel(settings: Settings) -> bool:
    return uses_markers(settings) and not RULES[settings["markers"]].needs_truth


def scans_pairs(settings: Settings) -> bool:
    return MODELS[settings["model"]].uses_pairs and RULES[settings["markers"]].selects


def uses_single_markers(settings: Settings) -> bool:
    """An epistatic model on selected pairs reads no scan of single markers."""
    model = MODELS[settings["model"]]
    return model.uses_markers and not (scans_pairs(settings) and all(term.of_pairs for term in model.terms))


def _selects_by(name: str) -> Condition:
    return lambda settings: uses_single_markers(settings) and name in RULES[settings["markers"]].settings


def _uses_pruned(settings: Settings) -> bool:
    return scans_pairs(settings) or (uses_markers(settings) and "scan_r2" in RULES[settings["markers"]].settings)


def map_notes(settings: Settings, marker_map: MarkerMap) -> list[str]:
    """What the chosen matrix must assume about these markers' positions; refuses if it cannot do without them."""
    grm = GRMS[settings["grm"]]
    if not uses_markers(settings) or not grm.needs_order:
        return []
    if not np.isfinite(marker_map.morgans()).any():
        if grm.needs_positions:
            raise UserError(
                f"{setting('grm', grm.name)} needs marker positions, and these genotypes have none. Give a map, or "
                "choose another matrix, such as mahalanobis.",
                "grm",
            )
        return ["The markers have no positions, so their order in the file is taken as their order on the genome."]
    if grm.needs_positions and not marker_map.has_genetic_map:
        return ["The map has no cM, so base pairs are taken at 1 cM per Mb."]
    return []


class Analysis(SettingSet):
    model = registered(
        "add", MODELS, "Model", "Which kinds of genetic variance are fitted.", MODEL, main=True, when=always
    )
    markers = registered(
        "all",
        RULES,
        "Markers used",
        "What the relationship matrix is built from.",
        MODEL,
        main=True,
        when=uses_markers,
    )
    top_t = whole(
        100, (1, 10_000_000), "Markers selected", "How many of the markers with the smallest P-values are kept.",
        MODEL, main=True, live=True, when=_selects_by("top_t"), stops=(*COUNTS, 2000, 5000, 10_000, 100_000),
    )  # fmt: skip
    p_threshold = real(
        1e-3, (1e-300, 1), "Selection threshold (P)", "Markers below this P-value in the training set are kept.",
        MODEL, main=True, live=True, short="P <", when=_selects_by("p_threshold"),
        stops=(*(float(f"1e-{power}") for power in range(12, 1, -1)), 0.05, 0.1, 0.5, 1),
    )  # fmt: skip
    scan = registered(
        "simple", SCANS, "Test of each marker", "A mixed model keeps population structure from passing for QTL.",
        MODEL, main=True, when=lambda s: uses_single_markers(s) and RULES[s["markers"]].selects,
    )  # fmt: skip
    top_q = whole(
        50, (1, 100_000), "Pairs selected", "How many of the pairs with the strongest interaction are kept.",
        MODEL, main=True, live=True, stops=COUNTS, when=scans_pairs,
    )  # fmt: skip
    prior_share = real(
        0, (0, 1), "Markers with an effect", "The share that the prior expects; 0 chooses one that suits the data.",
        MODEL, main=True, live=True, short="π₀ =", zero="automatic",
        stops=(0, 0.0002, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1),
    )  # fmt: skip
    iterations = whole(
        0, (0, 1_000_000), "Length of the chain", "Sweeps of the markers; 0 is 60 if simulated, else until settled.",
        MODEL, zero="automatic", stops=(0, 20, 60, 100, 200, 500, 1000, 2000, 5000),
    )  # fmt: skip
    grm = registered(
        "vanraden", GRMS, "Relationship matrix", "How markers are weighed into relationships.",
        MODEL, main=True, when=uses_matrix,
    )  # fmt: skip
    decay_rate = real(
        26, (0.01, 1e9), "LD decay rate λ", "Markers d Morgans apart are taken to correlate by exp(−λd).",
        MODEL, stops=(1, 2, 5, 10, 26, 50, 100, 1000, 10_000, 100_000),
    )  # fmt: skip
    fit_decay = switch(False, "Fit λ to the observed LD", "Use the λ that best fits the markers' decay of r².", MODEL)
    maf = real(
        0.05, (0, 0.5), "Rarest marker (MAF)", "Markers with a minor allele frequency below this are dropped.",
        MODEL, stops=FREQUENCIES, when=uses_panel,
    )  # fmt: skip
    drop_duplicates = switch(
        False, "Drop duplicate markers", "Drop a marker with r beyond ±0.99 to one of the 50 kept before it.",
        MODEL, when=uses_panel,
    )  # fmt: skip
    thin_to = whole(
        0, (0, 10_000_000), "Thin markers to", "Keep this many markers, evenly spread; 0 keeps them all.",
        MODEL, stops=(0, 50, 100, 200, 500, 1000, 2000, 5000, 10_000), when=uses_panel, zero="all",
    )  # fmt: skip
    scan_maf = real(
        0.05, (0, 0.49), "Rarest pruned marker (MAF)", "The pruned markers, which the pair scan tests, are commoner.",
        MODEL, stops=FREQUENCIES, when=_uses_pruned, suits=lambda s: s.get("causal_maf", 0.05),
    )  # fmt: skip
    scan_r2 = real(
        0.2, (0.001, 1), "Most LD after pruning", "The pruned markers, which the pair scan tests, have no higher r².",
        MODEL, stops=R2_LIMITS, when=_uses_pruned, suits=lambda s: s.get("causal_r2", 0.2),
    )  # fmt: skip
    variances = choice(
        "estimated", {"estimated": "Estimated by REML", "known": "Known (as simulated)"},
        "Variances", "Whether each fold estimates the variances or is told the simulated ones.", MODEL, when=always,
    )  # fmt: skip
    pcs = whole(
        0, (0, 50), "Principal components", "Leading components of the VanRaden matrix, fitted as fixed effects.",
        MODEL, stops=range(11), when=always,
    )  # fmt: skip

    validation = registered(
        "kfold",
        SCHEMES,
        "Who is tested",
        "How individuals are split into training and test sets.",
        VALIDATION,
        when=always,
    )
    folds = whole(5, (2, 100), "Folds", "Each is predicted from all the others.", VALIDATION, stops=range(2, 11))
    test_share = real(
        0.2, (0.01, 0.95), "Share held out", "The share of individuals that is tested.",
        VALIDATION, stops=twentieths(1, 10), percent=True,
    )  # fmt: skip
    clusters = whole(
        3, (2, 30), "Clusters", "How many groups k-means finds among the leading principal components.",
        VALIDATION, stops=range(2, 11),
    )  # fmt: skip
    test_set = numbered("Test individuals", "Their numbers, counted from 1, such as 1-20,35.", VALIDATION)
    repeats = whole(
        1, (1, 1000), "Repeats", "How many times the individuals are split afresh.",
        VALIDATION, stops=(1, 2, 3, 5, 10), when=lambda s: SCHEMES[s["validation"]].random,
    )  # fmt: skip
    seed = whole(1, (0, 2**32 - 1), "Random seed", "The same seed gives the same numbers.", VALIDATION, when=always)

    @classmethod
    def derived(cls) -> Settings:
        return {"simulated": False}

    @classmethod
    def unknown(cls, name: str) -> UserError:
        if any(name in kind.declared() for kind in cls.__subclasses__()):
            return UserError(
                f"{setting(name)} is a setting of simulations; it does not apply to real phenotypes.", name
            )
        return super().unknown(name)

    def check(self) -> None:
        if RULES[self.markers].needs_truth:
            raise UserError(
                f"The causal loci of a real trait are not known: use {setting('markers', 'all')}, or select them.",
                "markers",
            )
        if self.variances == "known":
            raise UserError(
                f"The variances of a real trait are not known: use {setting('variances', 'estimated')}.", "variances"
            )
        MODELS[self.model].check(self.settings)

    def check_size(self, n: int) -> None:
        """Refuse what n genotyped individuals are too few for."""
        if self.pcs > n // 4:
            raise UserError(f"{self.pcs} principal components are too many for {n} individuals.", "pcs")
        if self.clusters > n // 3 and "clusters" in SCHEMES[self.validation].settings:
            raise UserError(f"{self.clusters} clusters are too many for {n} individuals.", "clusters")
