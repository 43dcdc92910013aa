"""Calls that arrive one at a time, each with its sample and marker, in any order and perhaps more than once."""

from array import array
from collections import Counter
from collections.abc import Iterable

import numpy as np

from gpexplore.io import limits
from gpexplore.io.genotypes.call_codes import FIRST_LETTERS, INVALID, MISSING, CallCodes
from gpexplore.io.genotypes.genotype_file import checked_ids
from gpexplore.io.genotypes.grid import CallGrid
from gpexplore.io.genotypes.registry import Candidate
from gpexplore.io.genotypes.repeats import report_repeats
from gpexplore.io.tables.cells import clean
from gpexplore.io.wording import shortened
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.messages import option

ABSENT, DISPUTED = -10, -11
Call = tuple[int, str, str, str]  # line, sample, marker, spelling


def gather(file: Candidate, calls: Iterable[Call], codes: CallCodes, is_complete: bool = False) -> CallGrid:
    """A row to a sample. With `is_complete`, every sample must have a line for every marker."""
    markers: dict[str, int] = {}
    samples: dict[str, array[int]] = {}
    lines, repeats, disputes = [], Counter[str](), Counter[str]()
    for line, sample, marker, cell in calls:
        code = codes[cell]
        if code == INVALID or code % 1 or code > 127:
            raise UserError(
                f'{file.place(line)}: the call of {sample} at {marker} is "{shortened(cell)}", which is not a '
                f"genotype. Correct it, or give it to {option('missing_call')} if it means no call.",
                "missing_call",
            )
        column = markers.setdefault(marker, len(markers))
        if (row := samples.get(sample)) is None:
            row = samples[sample] = array("b")
            lines.append(line)
        if column >= len(row):
            limits.check_size(file.path, len(samples), len(markers))
            limits.check_table_calls(file.path, len(samples) * len(markers))
            row.extend(array("b", [ABSENT]) * (len(markers) - len(row)))
        earlier = row[column]
        if earlier in (ABSENT, MISSING):
            row[column] = int(code)
        elif code != MISSING:
            repeats[sample] += 1
            if earlier not in (code, DISPUTED):
                row[column] = DISPUTED
                disputes[sample] += 1
    ids = checked_ids(file.path, list(map(clean, samples)))
    report_repeats(file, repeats, disputes)
    grid = CallGrid(file, list(map(clean, markers)), codes, False, is_long=True)
    for name, line, row in zip(ids, lines, samples.values(), strict=True):
        values = np.pad(np.frombuffer(row, np.int8), (0, len(markers) - len(row)), constant_values=ABSENT)
        if is_complete and (absent := np.count_nonzero(values == ABSENT)):
            raise UserError(f"{file.path.name} is incomplete: {name} lacks {absent:,} of its {len(markers):,} markers.")
        grid.add_codes(line, name, np.maximum(values, MISSING))
    grid.letters = any(row.max() >= FIRST_LETTERS for row in grid.rows)
    if grid.letters and any(((row > MISSING) & (row < FIRST_LETTERS)).any() for row in grid.rows):
        raise UserError(f"{file.path.name} has some calls in letters and others in numbers. Write them all alike.")
    return grid
