"""The pedigrees of the BLUPF90 programs, which number animals from 1 and groups of unknown parents after them."""

from collections.abc import Collection
from dataclasses import replace

from gpexplore.io.tables.table import TextTable

# RENUMF90's renaddNN.ped: the animal, its parents, six codes and counts, and the original id.
RENADD_COLUMNS = 10


def without_renumbering(table: TextTable, known: Collection[str], notes: list[str]) -> TextTable:
    """Any other table comes back as it is."""
    width = len(table.columns)
    if table.has_header or width not in (4, RENADD_COLUMNS):
        return table
    if not all(cell.isdecimal() and len(cell) < 12 for column in table.columns[: min(width, 9)] for cell in column):
        return table
    numbers, sires, dams, codes = table.columns[:4]
    if sorted(map(int, numbers)) != list(range(1, len(numbers) + 1)):
        return table
    animals = set(numbers)
    # The fourth column is 3 less the number of known parents, or a code for inbreeding from 1000 up.
    unknown = (1 + (sire not in animals) + (dam not in animals) for sire, dam in zip(sires, dams, strict=True))
    if not all(
        int(code) == count or int(code) >= 1000 * (width == RENADD_COLUMNS) > 0
        for code, count in zip(codes, unknown, strict=True)
    ):
        return table
    names = dict(zip(numbers, numbers, strict=True))
    if width == RENADD_COLUMNS and (any(name in known for name in table.columns[-1]) or animals.isdisjoint(known)):
        names = dict(zip(numbers, table.columns[-1], strict=True))
        notes.append(f"{table.path.name} was renumbered by RENUMF90; the original ids in its last column are used.")
    if groups := {*sires, *dams} - animals - {"0"}:
        notes.append(
            f"The {len(groups):,} numbers beyond the last animal are groups of unknown parents, and count as unknown."
        )
    columns = tuple(tuple(names.get(cell, "0") for cell in column) for column in (numbers, sires, dams))
    return replace(table, names=("id", "sire", "dam"), columns=columns)
