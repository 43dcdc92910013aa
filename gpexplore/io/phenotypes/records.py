"""Records of traits and covariates. Cells stay text until a column is asked for."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from gpexplore.io.families import Families, ids_among
from gpexplore.io.options import ReadOptions, listed_codes
from gpexplore.io.phenotypes.layouts import phenotype_table
from gpexplore.io.phenotypes.long_tables import widened
from gpexplore.io.phenotypes.trait_labels import Doubt, heading_of
from gpexplore.io.tables import column_names
from gpexplore.io.tables.cells import MISSING_CODES, MISSING_LABELS, MISSING_NUMBERS, is_number, readings
from gpexplore.io.tables.headers import counts_rows
from gpexplore.io.tables.id_columns import find_id_column
from gpexplore.io.tables.numbers import parse_numbers
from gpexplore.io.tables.table import TextTable
from gpexplore.io.wording import counted, examples
from gpexplore.runtime.arrays import Floats, Ints
from gpexplore.runtime.errors import UserError, did_you_mean
from gpexplore.runtime.messages import Message, option

# Round values that people write for "not recorded", and the fewest other values that show what is usual.
SPIKES = (0, -1, 9, 99, 99.9, 999, 999.9, 9999, 99999)
FEWEST_OTHERS = 8
# Headings under which the ends of the scale are ordinary values, however far from the rest.
_PERCENTAGE = re.compile(r"\b(percent|percentage|pct|perc|incidence|severity|survival|mortality|germination|lodging)\b")
_SCORE = re.compile(r"\b(score|rating)\b")
_AMOUNT = re.compile(r"\b(counts?|number|num|dose|proportion|fraction|share)\b|^n \w")


@dataclass(frozen=True, eq=False)
class Phenotypes:
    """One id per record, in file order; an id may repeat."""

    ids: tuple[str, ...]
    table: TextTable = field(repr=False)
    options: ReadOptions = field(repr=False)
    factors: frozenset[str] = frozenset()  # declared as such by the file's layout
    covariates: frozenset[str] = frozenset()
    # Of a table joined from several files: each of them, and its row for every record here, or -1.
    parts: tuple[tuple["Phenotypes", Ints], ...] = field(default=(), repr=False)
    id_name: str = ""  # the heading of the ids' column
    doubts: tuple[Doubt, ...] = ()

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.table.names))

    def trait_names(self) -> tuple[str, ...]:
        numeric = [name for name in self.columns if self._mostly_numbers(name)]
        traits = [name for name in numeric if name not in self.covariates and not column_names.names_individuals(name)]
        return tuple(traits or numeric)

    def check_one_trait(self, column: str, given_roles: Collection[str]) -> None:
        for table in (self, *(part for part, _ in self.parts)):
            doubts = [doubt for doubt in table.doubts if doubt.values == column]
            if doubts and not any(doubt.labels in given_roles for doubt in doubts):
                raise UserError(doubts[0].message)

    def is_numeric(self, column: str) -> bool:
        """True despite a stray remark, which `numbers` reports: it must not make a slope a factor."""
        self._check_known(column)
        return self._mostly_numbers(column)

    def labels(self, column: str) -> tuple[str | None, ...]:
        missing = MISSING_LABELS | self._own_codes
        return tuple(None if cell.lower() in missing else cell for cell in self._cells(column))

    def numbers(self, column: str, otherwise: str = "") -> tuple[Floats, tuple[str, ...]]:
        """The values, with NaN for missing, and notes on how they were read. `otherwise` adds to a refusal."""
        if holders := [(part, rows) for part, rows in self.parts if column in part.columns]:
            return _numbers_of_parts(holders, column, otherwise)
        codes = self._own_codes
        cells = ["" if cell.lower() in codes else cell for cell in self._cells(column)]
        advice = f" Correct it, or give it to {option('missing')} if it means not measured." + otherwise
        values = parse_numbers(self.table, cells, self.options, lambda row: self._place(column, row), advice)
        own = [value for code in codes if (value := readings(code)[0]) is not None]
        values[np.isin(values, own)] = np.nan
        notes = []
        for row, cell in enumerate(cells):
            if "," in cell and np.isfinite(values[row]):
                notes.append(f'In {column}, "{cell}" is read as {values[row]:.10g}, and the other values likewise.')
                break
        if not own and "none" not in listed_codes(self.options.missing):
            notes += self._blank_missing_codes(column, values)
        if "none" not in listed_codes(self.options.missing):
            notes += self._ask_about_spikes(column, values)
        return values, tuple(notes)

    def _ask_about_spikes(self, column: str, values: Floats) -> list[str]:
        """Several records of one round value, far from a spread of all the others."""
        notes: list[str] = []
        for code in SPIKES:
            rows = np.flatnonzero(values == code)
            others = values[np.isfinite(values) & (values != code)]
            if len(rows) < 2 or len(np.unique(others)) < FEWEST_OTHERS:
                continue
            nearest = np.abs(others - code).min()
            if nearest > 2 * others.std() and abs(others.mean() - code) > 4 * others.std():
                codes, real = (",".join([*sorted(self._own_codes), last]) for last in (f"{code:g}", "none"))
                if code in _ends_of_scale(column, others):
                    notes.append(
                        Message(
                            f"In {column}, {code:g} is taken as a value ({counted(len(rows), 'record')}), though far "
                            f"from the others. Give {option('missing', codes)} if it means not recorded."
                        )
                    )
                    continue
                raise UserError(
                    f"{self._place(column, rows[0])} holds {code:g}, as do {len(rows) - 1:,} more, while the "
                    f"other values run from {others.min():g} to {others.max():g}. Give {option('missing', codes)} "
                    f"if it means not recorded, or {option('missing', real)} if it is a value.",
                    "missing",
                )
        return notes

    @property
    def _own_codes(self) -> set[str]:
        return listed_codes(self.options.missing) - {"none"}

    def _blank_missing_codes(self, column: str, values: Floats) -> list[str]:
        others = values[np.isfinite(values) & ~np.isin(values, MISSING_CODES)]
        # Just below the lowest of several negative values, -9 could as well be the next one.
        lowest = others.min() - np.ptp(others) / 2 if (others < 0).any() else 0
        notes = []
        for code in MISSING_CODES:
            rows = np.flatnonzero(values == code)
            if len(rows) and code >= lowest:
                raise UserError(
                    f"{self._place(column, rows[0])} holds {code}, which may be a value or mean not measured, as "
                    f"the other values run from {others.min():g} to {others.max():g}. Say which with "
                    f"{option('missing', code)} or {option('missing', 'none')}.",
                    "missing",
                )
            if len(rows):
                values[rows] = np.nan
                notes.append(f"In {column}, {code} is taken to mean not measured ({counted(len(rows), 'record')}).")
        return notes

    def _mostly_numbers(self, column: str) -> bool:
        missing = MISSING_NUMBERS | self._own_codes
        cells = [c for c in self.table.columns[self.table.names.index(column)] if c.lower() not in missing]
        numbers = set(filter(is_number, set(cells)))
        return column not in self.factors and 2 * sum(cell in numbers for cell in cells) > len(cells)

    def _check_known(self, column: str) -> None:
        if column not in self.table.names:
            raise UserError(
                f"{self.table.path.name} has no column {column}.{did_you_mean(column, self.columns)} "
                f"Its columns are {examples(self.columns, 20)}."
            )

    def _cells(self, column: str) -> tuple[str, ...]:
        self._check_known(column)
        found = {cells for name, cells in zip(self.table.names, self.table.columns, strict=True) if name == column}
        if len(found) > 1:
            raise UserError(f"{self.table.path.name} has more than one column named {column}. Rename one of them.")
        return found.pop()

    def _place(self, column: str, row: int) -> str:
        return f"{self.table.place(row)}: {column} of {self.ids[row]}"


def _ends_of_scale(column: str, others: Floats) -> tuple[float, ...]:
    """The round values that belong to a column of percentages, scores or counts."""
    words, top = column_names.in_words(column.replace("%", " percent ")), others.max()
    if others.min() < 0:
        return ()
    # Shares pile up at their ceiling, which a measurement would reach only by chance, and once.
    is_capped = top in (1, 100) and np.count_nonzero(others == top) > max(1, len(others) / 50)
    if is_capped or (top <= 100 and _PERCENTAGE.search(words)):
        return (0, 9, 99, 99.9) if top > 1 else (0,)
    if _SCORE.search(words):
        return 0, 9
    return (0,) if _AMOUNT.search(words) else ()


def _numbers_of_parts(
    parts: list[tuple[Phenotypes, Ints]], column: str, otherwise: str
) -> tuple[Floats, tuple[str, ...]]:
    """Each file has its own decimal mark and its own line numbers."""
    values, notes = np.full(len(parts[0][1]), np.nan), list[str]()
    for part, rows in parts:
        own, said = part.numbers(column, otherwise)
        values[rows >= 0] = own[rows[rows >= 0]]
        notes += said
    return values, tuple(dict.fromkeys(notes))


def read_phenotypes(
    source: Path | TextTable,
    options: ReadOptions,
    known: Collection[str],
    notes: list[str],
    families: Families | None = None,
) -> Phenotypes:
    """`known` ids, those of the genotypes and the pedigree, show which column holds the ids."""
    table, types = (source, []) if isinstance(source, TextTable) else phenotype_table(source, options, known, notes)
    path, families = table.path, families or {}
    id_index = find_id_column(table, {*known, *(iid for _, iid in families)}, options.id_column)
    table = _without_units(_rows_with_ids(table, id_index, notes), id_index, known, notes)
    table, doubts = _with_families(table, id_index, families, known, notes), list[Doubt]()
    table, id_index = widened(table, id_index, known, notes, doubts)

    def names_rows(index: int) -> bool:
        name, cells = table.names[index], table.columns[index]
        if name:
            return index == id_index or (name.upper() == "FID" and "IID" in map(str.upper, table.names))
        return index <= id_index or cells == table.columns[id_index] or (index == 0 and counts_rows(list(cells)))

    kept = [index for index in range(len(table.names)) if not names_rows(index)]
    if not kept:
        raise UserError(
            f"{path.name} has only ids and no column of values. Separate its cells with commas, semicolons or tabs."
        )
    names = tuple(heading_of(table, index) for index in kept)
    if not table.has_header:
        notes.append(f"{path.name} has no header, so its columns are named by position: {', '.join(names)}.")
    factors = {name for name, kind in zip(table.names, types, strict=False) if kind == "factor"}
    covariates = {name for name, kind in zip(table.names, types, strict=False) if kind == "covariate"}
    if table.names[1:5] == column_names.PLINK_COLUMNS[1:5]:
        factors |= {"PAT", "MAT", "SEX"}
    elif path.suffix.lower() == ".psam":
        factors |= {"PAT", "MAT", "SEX"}.intersection(table.names)
    values = replace(table, names=names, columns=tuple(table.columns[index] for index in kept))
    return Phenotypes(
        table.columns[id_index],
        values,
        options,
        frozenset(factors),
        frozenset(covariates),
        id_name=table.names[id_index],
        doubts=tuple(doubts),
    )


def _without_units(table: TextTable, id_index: int, known: Collection[str], notes: list[str]) -> TextTable:
    """A first row of nobody's, with words above columns of numbers, gives units or descriptions."""
    first = [cells[0] for cells in table.columns]
    if first[id_index] in known or any(map(is_number, first)):
        return table
    worded = [cells for cells in table.columns if cells[0].lower() not in MISSING_NUMBERS]
    if not any(2 * sum(map(is_number, cells[1:50])) > len(cells[1:50]) for cells in worded):
        return table
    notes.append(f"Skipped the units under the header of {table.path.name} ({examples(filter(None, first))}).")
    return table.take(list(range(1, len(table.lines))))


def _with_families(
    table: TextTable, id_index: int, families: Families, known: Collection[str], notes: list[str]
) -> TextTable:
    family = column_names.find(table.names, {"fid"})
    if (
        not table.has_header
        and id_index == 1
        and any(pair in families for pair in zip(*table.columns[:2], strict=True))
    ):
        family = 0
    if family is None or family == id_index:
        return table
    pairs = list(zip(table.columns[family], table.columns[id_index], strict=True))
    ids = tuple(ids_among(table.path, pairs, families, known, notes))
    return replace(table, columns=(*table.columns[:id_index], ids, *table.columns[id_index + 1 :]))


def _rows_with_ids(table: TextTable, id_index: int, notes: list[str]) -> TextTable:
    """Units under the header and totals under the table have no id. Elsewhere, a record lost its own."""
    ids = table.columns[id_index]
    named = [row for row, name in enumerate(ids) if name]
    if len(named) == len(ids):
        return table
    for row, name in enumerate(ids):
        if not name and (not named or row < named[-1]) and any(is_number(cells[row]) for cells in table.columns):
            raise UserError(f"{table.place(row)} has values but no id. Give every row its id, also in merged cells.")
    if not named:
        raise UserError(
            f"The id column of {table.path.name} is empty. Choose another with {option('id_column')}.", "id_column"
        )
    notes.append(f"Skipped {counted(len(ids) - len(named), 'row')} without an id in {table.path.name}.")
    return table.take(named)
