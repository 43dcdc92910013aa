"""An id and one unbroken string of calls, as BLUPF90, MiXBLUP and FImpute take them."""

import re

import numpy as np

from gpexplore.io.genotypes.call_codes import INVALID, MISSING, CallCodes
from gpexplore.io.genotypes.genotype_file import GenotypeFile, checked_ids
from gpexplore.io.genotypes.grid import CallGrid
from gpexplore.io.genotypes.registry import BY_LINES, FORMATS, Candidate, Format
from gpexplore.io.maps.positions import build_map, numbered_markers
from gpexplore.runtime.errors import UserError

# FImpute puts the number of the chip between the id and the calls.
_LINE = re.compile(r'"?([^\s,;"]+)"?[\s,;]+(?:(\d{1,2})[\s,;]+)?"?([0-9]{8,}|(?:[0-9]\.[0-9]{2}){3,})"?')
# BLUPF90's missing call is 5 and MiXBLUP's 9. FImpute adds 3 and 4 for phased heterozygotes, and 6 to 9 for half calls.
PLAIN = {"0": 0, "1": 1, "2": 2, "5": MISSING, "9": MISSING}
FIMPUTE = PLAIN | {"3": 1, "4": 1, "6": MISSING, "7": MISSING, "8": MISSING}


def _recognises(file: Candidate) -> bool:
    lines = file.first_lines
    return len(lines) > 1 and all(map(_LINE.fullmatch, lines[1:]))


@FORMATS.register("blupf90", Format(label="BLUPF90 strings", order=BY_LINES, recognises=_recognises))
def read_strings(file: Candidate) -> GenotypeFile:
    """Fractional dosages take four characters each: 0.501.12."""
    _, chip, model = _LINE.fullmatch(file.first_lines[1]).groups()  # type: ignore[union-attr]
    fractional = "." in model
    codes = CallCodes(file.options, None if fractional else FIMPUTE if chip else PLAIN)
    by_byte = np.array([codes[chr(byte)] if chr(byte) in "0123456789" else INVALID for byte in range(128)], np.int8)
    grid = CallGrid(file, numbered_markers(len(model) // (4 if fractional else 1)), codes, False)
    for number, line in enumerate(file.lines(), 1):
        text = line.strip()
        if not (match := _LINE.fullmatch(text)):
            if not text or (text == file.first_lines[0] and not re.search(r"\d{8}", text)):  # a header
                continue
            raise UserError(
                f"{file.place(number)} is not an id and a string of digits. It may be damaged or cut short."
            )
        name, its_chip, string = match.groups()
        if len(string) != len(model) or its_chip != chip:
            raise UserError(
                f"{file.place(number)} ({name}) has a string of {len(string):,} characters, not {len(model):,} of one "
                "chip like the others. The file is incomplete, or mixes chips that need imputing first."
            )
        if fractional:
            grid.add(
                number, name, [string[start : start + 4].replace("5.00", "NA") for start in range(0, len(string), 4)]
            )
        elif (calls := by_byte[np.frombuffer(string.encode(), np.uint8)]).min() == INVALID:
            grid.add(number, name, string)
        else:
            grid.add_codes(number, name, calls)
    return GenotypeFile(checked_ids(file.path, grid.labels), grid.genotypes(build_map(grid.across), are_copies=True))
