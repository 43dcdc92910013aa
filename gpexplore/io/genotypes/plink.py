"""The text files that name the individuals and markers of PLINK's sets."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from gpexplore.genetics.marker_map import MarkerMap
from gpexplore.io import limits
from gpexplore.io.families import Pair
from gpexplore.io.genotypes.registry import Candidate
from gpexplore.io.maps.positions import build_map, parse_positions
from gpexplore.io.tables.cells import clean
from gpexplore.runtime.errors import UserError


def read_individuals(file: Candidate, path: Path) -> tuple[Pair, ...]:
    """A .fam or .tfam."""
    records = islice(_records(file, path, range(6, 1000)), limits.INDIVIDUALS + 1)
    return tuple((clean(fields[0]), clean(fields[1])) for fields in records)


def read_markers(file: Candidate, path: Path, widths: range) -> MarkerMap:
    """Chromosome, name, cM (which a .map may leave out), base pairs and, in a .bim, the alleles."""
    records = list(islice(_records(file, path, widths), limits.MARKERS + 1))
    limits.check_size(path, 0, len(records))
    columns = list(zip(*records, strict=True))
    if len(columns) == 3:
        columns.insert(2, ("0",) * len(records))
    return marker_map(path, columns)


def marker_map(path: Path, columns: Sequence[Sequence[str]]) -> MarkerMap:
    if not columns or not columns[0]:
        raise UserError(f"{path.name} holds no markers.")
    chromosomes, names, cm, bp, *alleles = columns
    names = [f"{c}:{p}" if name == "." else clean(name) for c, name, p in zip(chromosomes, names, bp, strict=True)]
    named = (["" if allele in ("0", ".") else allele for allele in side] for side in alleles)
    return build_map(names, chromosomes, parse_positions(path, names, bp), parse_positions(path, names, cm), *named)


def _records(file: Candidate, path: Path, widths: range) -> Iterator[list[str]]:
    width = 0
    for number, line in enumerate(file.lines(path), 1):
        fields = line.split()
        if not fields or fields[0].startswith("#"):
            continue
        if len(fields) > widths[0] and line.strip().count("\t") == widths[0] - 1 == 5:  # names with spaces
            fields = line.strip().split("\t")
        width = width or (len(fields) if len(fields) in widths else widths[0])
        if len(fields) != width:
            raise UserError(
                f"{path.name}, line {number} has {len(fields)} fields, not {width}. It is damaged or incomplete."
            )
        yield fields
