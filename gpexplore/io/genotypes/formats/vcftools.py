"""The matrix that vcftools writes as .012, with its individuals in .012.indv and its sites in .012.pos."""

from gpexplore.io.files import companion
from gpexplore.io.genotypes.call_codes import MISSING, CallCodes
from gpexplore.io.genotypes.genotype_file import GenotypeFile, checked_ids
from gpexplore.io.genotypes.grid import CallGrid
from gpexplore.io.genotypes.registry import BY_BYTES, FORMATS, Candidate, Format
from gpexplore.io.maps.positions import build_map, parse_positions
from gpexplore.io.tables.cells import clean
from gpexplore.runtime.errors import UserError


@FORMATS.register("012", Format(label="vcftools 012", order=BY_BYTES, recognises=lambda file: file.extension == ".012"))
def read_012(file: Candidate) -> GenotypeFile:
    """Counts the ALT allele. The first column numbers the rows from 0, and is no id."""
    indv, pos = companion(file.path, ".012.indv"), companion(file.path, ".012.pos")
    ids = checked_ids(indv, [name for line in file.lines(indv) if (name := clean(line))])
    sites = [fields for line in file.lines(pos) if (fields := line.split())]
    if not sites or any(len(site) != 2 for site in sites):
        raise UserError(f"{pos.name} is damaged: each line needs a chromosome and a position.")
    names, (chromosomes, positions) = [":".join(site) for site in sites], zip(*sites, strict=True)
    grid = CallGrid(file, names, CallCodes(file.options, {"0": 0, "1": 1, "2": 2, "-1": MISSING}), False)
    mismatch = UserError(
        f"{file.path.name} does not hold the {len(ids):,} individuals of {indv.name} and the {len(names):,} sites of "
        f"{pos.name}. One of the three files is incomplete or from another set."
    )
    for number, line in enumerate(file.lines(), 1):
        if fields := line.split():
            row = len(grid.rows)
            if len(fields) != len(names) + 1 or fields[0] != str(row) or row == len(ids):
                raise mismatch
            grid.add(number, ids[row], fields[1:])
    if len(grid.rows) < len(ids):
        raise mismatch
    return GenotypeFile(ids, grid.genotypes(build_map(names, chromosomes, parse_positions(pos, names, positions))))
