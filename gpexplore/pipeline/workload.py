"""How much memory and time a job will take, known before it starts."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from gpexplore.genetics.genotypes import BLOCK_CELLS
from gpexplore.genetics.grm import GRMS
from gpexplore.models.cost import FLOAT_PRODUCT, Size, kernel_cost
from gpexplore.models.methods import METHODS
from gpexplore.models.scans.pairs import ROWS
from gpexplore.models.selection import RULES, SCANS
from gpexplore.models.terms import MODELS
from gpexplore.models.validation import SCHEMES
from gpexplore.runtime import threads
from gpexplore.runtime.cache import ByteCache
from gpexplore.runtime.registry import Settings
from gpexplore.runtime.steps import SHARED_CACHE
from gpexplore.scenario import Scenario, trial_design
from gpexplore.scenario.analysis import scans_pairs
from gpexplore.scenario.programme import breeds, candidates_per_cycle, individuals_held, optimises, ranks_by_markers
from gpexplore.simulation.architectures import loci_needed
from gpexplore.simulation.breeding.criteria import CRITERIA
from gpexplore.simulation.populations import POPULATIONS

# From this size one fold keeps a core busy; below it, whole replicates share out the cores better.
LARGE = 1500
# Position, frequency and the like, in the few views of the genome that a job holds.
BYTES_PER_MARKER = 200
# A block of markers, unpacked to floats, and the copies that centring and weighing it make.
BYTES_PER_UNPACKED_CALL = 28
# Seconds of one core of a recent machine for each operation.
GENOTYPE = 3e-9
MISCALL = 2e-8
SCANNED_GENOTYPE = 4e-10
SCANNED_PAIR, SCANNED_PAIR_PER_INDIVIDUAL = 1e-8, 6e-12
FIXED_EFFECTS = 4e-10


class Seconds(NamedTuple):
    """Of one core: for the population, for the matrices that its replicates share, and for each replicate."""

    population: float = 0
    matrices: float = 0
    replicate: float = 0


@dataclass(frozen=True)
class Workload:
    """`shared` bytes are worth keeping between fits, `genome` among them; `per_fit` are needed while one runs.

    A study that does more than fit its folds once says so with `with_more`.
    """

    individuals: int
    shared: float
    per_fit: float = 0
    fits: int = 0  # in one replicate
    replicates: int = 1
    replicates_overlap: bool = False  # whether they run side by side
    genome: float = 0
    drawing: float = 0  # the bytes needed while the genome is simulated, before any fit
    times: Seconds = Seconds()  # noqa: RUF009
    # How many individuals a pair scan takes, and its part of a replicate's time.
    scanned: int = 0
    scan_seconds: float = 0

    @property
    def peak(self) -> float:
        return self.peak_on(threads.CORES)

    def peak_on(self, cores: int) -> float:
        at_once = min(cores, max(1, self.fits * (self.replicates if self.replicates_overlap else 1)))
        return max(self.drawing, self.shared + at_once * self.per_fit)

    @property
    def seconds(self) -> float:
        return self.times.population + self.times.matrices + self.replicates * self.times.replicate

    def with_more(self, *, shared: float = 0, per_fit: float = 0, seconds: float = 0) -> Self:
        """`seconds` are for each replicate."""
        times = self.times._replace(replicate=self.times.replicate + seconds)
        return replace(self, shared=self.shared + shared, per_fit=self.per_fit + per_fit, times=times)


def fitting_workload(
    settings: Settings,
    n: int,
    markers: float,
    genome: float = 0,
    *,
    folds: int | None = None,
    pool: float | None = None,
    known: tuple[float, int] | None = None,
    relatives: bool = False,
    **sizes: Any,
) -> Workload:
    """One validation of the model, on n individuals whose genotypes at `markers` take `genome` bytes.

    `folds` is for where the settings do not tell, `pool` the markers left for a pair scan, `known` the numbers of
    causal loci and pairs, and `relatives` whether some of the n have no genotypes. `sizes` are those of `Size`.
    """
    model, rule, scheme = MODELS[settings["model"]], RULES[settings["markers"]], SCHEMES[settings["validation"]]
    panel = min(markers, settings["thin_to"] or markers)
    pool = min(panel, pool or panel)
    used, pairs = _selected(settings, panel, known)
    full_rank = model.full_rank or (model.uses_pairs and not pairs)
    grm = GRMS[settings["grm"]]
    dense = full_rank or model.needs_pedigree or relatives or settings["variances"] == "known"
    size = Size(
        n,
        used,
        pairs,
        terms=len(model.terms),
        dense=dense or not grm.has_marker_effects,
        extra_matrices=full_rank + 5 * (model.needs_pedigree or relatives),
        call_bytes=min(4, max(0.25, genome / max(1, n * markers) - BYTES_PER_MARKER / n)),
        **sizes,
    )
    size = replace(size, fixed=size.fixed + settings["pcs"])
    method = METHODS[model.method]
    cost = method.cost(size, settings)
    if not method.fits_designs and size.levels:  # REML takes the design out first
        cost += kernel_cost(replace(size, terms=1), settings)
    fits = folds or _folds(settings)

    records = max(n, size.records)
    design = 8.0 * records * (size.fixed + 4 + size.traits)
    unpacked = BYTES_PER_UNPACKED_CALL * min(BLOCK_CELLS, n * max(used, pairs)) + grm.more_bytes(n, used)
    structure = 24.0 * n * n * bool(settings["pcs"] or scheme.labels in ("clusters", "admixed"))
    scan_bytes, scan_seconds = _pair_scan(n, pool) if scans_pairs(settings) else (0, 0)
    shared = genome + structure + design * (1 + min(fits, 10)) + unpacked
    per_fit = cost.fit + 4 * design
    each = cost.fit_seconds + FIXED_EFFECTS * records * size.fixed**2
    if rule.selects:  # every fold has matrices of its own
        shared += cost.matrices + cost.setup
        per_fit += cost.matrices + cost.setup + unpacked + scan_bytes + 100 * panel
        each += cost.matrices_seconds + cost.setup_seconds + SCANNED_GENOTYPE * n * panel + scan_seconds
        if SCANS[settings["scan"]].fits_relationships:  # a fit of all markers, and then P as a matrix
            null = kernel_cost(replace(size, markers=panel, pairs=0, terms=1), settings)
            shared, per_fit = shared + null.matrices + null.setup, per_fit + null.fit + 40.0 * n * n
            shared += grm.more_bytes(n, panel)
            each += null.setup_seconds + FLOAT_PRODUCT * n * n * (2 * n + panel / 2)
        matrices = 0.0
    else:
        shared += cost.matrices + cost.setup * min(fits, 10)
        per_fit += cost.setup
        matrices = cost.matrices_seconds + fits * cost.setup_seconds
    return Workload(
        n,
        shared,
        per_fit,
        fits,
        genome=genome,
        times=Seconds(0, matrices, fits * each),
        scanned=n * scans_pairs(settings),
        scan_seconds=fits * scan_seconds,
    )


def workload_of(settings: Settings) -> Workload:
    """Of a scenario, given its settings."""
    entry, n = POPULATIONS[settings["population"]], settings["n"]
    loci, base, ploidy = entry.loci(settings), entry.base_size(settings), 1 if settings["inbred"] else 2
    genome = loci * ((base + n * (n < base)) * ploidy / 8 + BYTES_PER_MARKER)
    drawing = loci * base * ploidy / 8 + 12 * min(BLOCK_CELLS, loci * base) + entry.more_bytes(settings)
    if "ne" in entry.settings:
        drawing += (ploidy * base) ** 2 / 4  # the genealogy's table of descendants
    causal = loci_needed(settings) + settings["qtl_fraction"] * loci
    known = causal, settings["n_pairs"] * ("n_pairs" in Scenario.applicable(settings))
    if breeds(settings):
        work = _programme(settings, loci, genome, known)
    else:
        pool = entry.pool({**settings, "causal_maf": settings["scan_maf"], "causal_r2": settings["scan_r2"]})
        pool = pool and pool * entry.pool_margin**0.5
        work = fitting_workload(settings, n, loci, genome, pool=pool, known=known, **_design_sizes(settings))
        miscalled = trial_design.miscalls(settings)
        work = work.with_more(
            shared=2 * genome * miscalled + 24.0 * n * n * trial_design.pens_relatives(settings),
            seconds=MISCALL * loci * base * miscalled / (1 if entry.redrawn else settings["replicates"]),
        )
    times = work.times._replace(population=GENOTYPE * loci * base)
    if entry.redrawn:
        times = Seconds(replicate=sum(times))
    elif RULES[settings["markers"]].needs_truth or settings["hide_causal"]:
        times = Seconds(times.population, 0, times.matrices + times.replicate)
    return replace(
        work.with_more(per_fit=BYTES_PER_UNPACKED_CALL * min(BLOCK_CELLS, n * causal)),  # a trait's loci
        replicates=settings["replicates"],
        replicates_overlap=n < LARGE or breeds(settings),
        drawing=genome + drawing,
        times=times,
    )


def _design_sizes(settings: Settings) -> dict[str, Any]:
    n, environments, repeats = settings["n"], settings["environments"], trial_design.repeats_individuals(settings)
    sizes = {"records": n * trial_design.records_per_individual(settings) * repeats, "fixed": environments}
    if settings["fit_design"] and (repeats or trial_design.has_pens(settings)):
        # Pens unbalance a trial, so that its environments can no longer be solved one at a time.
        sizes["levels"] = (n * (environments - 1) * trial_design.has_pens(settings),)
    return {**sizes, "traits": 1 + trial_design.fits_second_trait(settings)}


def _selected(settings: Settings, panel: float, known: tuple[float, int] | None) -> tuple[float, int]:
    """The numbers of markers and of pairs that a fold's model is built from."""
    rule, of_pairs = RULES[settings["markers"]], MODELS[settings["model"]].uses_pairs
    if rule.needs_truth and known:
        return known[0], known[1] * of_pairs
    if not rule.selects:
        return panel, 0
    # Beside those that pass by chance, markers in LD with a QTL do.
    passing = settings["top_t"] if "top_t" in rule.settings else 500 + (0.003 + 2 * settings["p_threshold"]) * panel
    return min(panel, passing), settings["top_q"] * of_pairs


def _folds(settings: Settings) -> int:
    scheme = SCHEMES[settings["validation"]]
    count = settings["folds" if "folds" in scheme.settings else "clusters"] if scheme.labels == "clusters" else 1
    return (settings["folds"] if "folds" in scheme.settings else count) * (settings["repeats"] if scheme.random else 1)


def _pair_scan(n: int, markers: float) -> tuple[float, float]:
    """Bytes, for three copies of the bits and a block's candidates, and seconds."""
    seconds = markers**2 / 2 * (SCANNED_PAIR + SCANNED_PAIR_PER_INDIVIDUAL * n)
    return markers * (3 * 2 * 8 * (n / 64 + 50) + 2 * 40 * ROWS), seconds


def _programme(settings: Settings, loci: float, genome: float, known: tuple[float, int]) -> Workload:
    """Replicates share the founders. Each holds its training sets, and one cycle's fit and coancestries."""
    size, held = max(settings["n"], candidates_per_cycle(settings)), individuals_held(settings)
    own = loci * (held + BYTES_PER_MARKER) + 12.0 * size * known[0] + 32.0 * size**2 * optimises(settings)
    cycle = GENOTYPE * loci * size / 8 + FIXED_EFFECTS * size**3 * optimises(settings)
    if CRITERIA[settings["select_on"]].fits_model:
        model = settings if ranks_by_markers(settings) else {**settings, "model": "pedigree"}
        fit = fitting_workload(model, held, loci, folds=1, known=known)
        own, cycle = own + fit.peak_on(1), cycle + fit.seconds
    times = Seconds(replicate=settings["cycles"] * cycle)
    return Workload(held, genome + loci * settings["n"] / 2, own, fits=1, genome=genome, times=times)


@contextmanager
def working_on(work: Workload, cache: ByteCache = SHARED_CACHE) -> Iterator[None]:
    """Keep what a job's folds and replicates share, and fix the order of sums so that results repeat exactly."""
    with cache.room_for(int(1.15 * work.shared)), threads.serial_blas():
        yield


def working_on_scenario(scenario: Scenario) -> AbstractContextManager[None]:
    cache = scenario.genotypes.step.cache if scenario.genotypes else SHARED_CACHE
    return working_on(workload_of(scenario.settings), cache)
