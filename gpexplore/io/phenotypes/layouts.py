"""Phenotype files whose layout a program defines, brought to a row for each record."""

from collections.abc import Collection
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from gpexplore.io.files import split_name
from gpexplore.io.options import ReadOptions
from gpexplore.io.tables import column_names
from gpexplore.io.tables.cells import MISSING_NUMBERS, is_number
from gpexplore.io.tables.crosses import is_cross, read_cross
from gpexplore.io.tables.rows import Rows, cleaned, read_rows
from gpexplore.io.tables.table import TextTable, read_table
from gpexplore.io.tables.text import first_text_bytes
from gpexplore.io.wording import counted
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.messages import option

TASSEL_TYPES = {"taxa", "data", "covariate", "factor"}
GENOTYPE_STARTS = (
    b"##fileformat=VCF",
    b"#CHROM\tPOS",
    b"BCF\x02",
    b"\x6c\x1b",
    b"rs#\t",
    b"[Header]",
    b"probeset_id",
    b"AlleleID,",
)


def phenotype_table(
    path: Path, options: ReadOptions, known: Collection[str], notes: list[str]
) -> tuple[TextTable, list[str]]:
    """The table, and the types of its columns where TASSEL declares them."""
    if first_text_bytes(path, 32).removeprefix(b"\xef\xbb\xbf").startswith(GENOTYPE_STARTS):
        raise UserError(f"{path.name} holds genotypes, not phenotypes. Give it to {option('genotypes')}.", "phenotypes")
    is_plinks = split_name(path)[1] in (".fam", ".tfam", ".ped")  # which have no header
    with closing(read_rows(path, options, known, notes)) as rows:
        if is_cross(rows):
            return _traits_of_cross(rows), []
        types = _take_tassel_types(rows)
        _check_upright(rows, known)
        table = read_table(rows, known, (lambda cells: cells[:1] != ["FID"]) if is_plinks else None)
    if not table.has_header and is_plinks and len(table.names) >= 6:
        extra = table.names[6:] if split_name(path)[1] != ".ped" else ()
        table = replace(table, names=(*column_names.PLINK_COLUMNS, *extra), columns=table.columns[: 6 + len(extra)])
    if table.names[:6] == column_names.PLINK_COLUMNS or split_name(path)[1] == ".psam":
        table = _with_case_control(table, options, notes)
    return table, types


def _traits_of_cross(rows: Rows) -> TextTable:
    cross = read_cross(rows)
    records = [cleaned(row._replace(cells=row.cells[: cross.traits])) for row in cross.records]
    if not records:
        raise UserError(f"{rows.path.name} has no individuals below the rows that describe its markers.")
    columns = tuple(zip(*(row.cells for row in records), strict=True))
    return TextTable(
        rows.path, rows.separator, tuple(cross.names[: cross.traits]), columns, tuple(r.line for r in records)
    )


def _with_case_control(table: TextTable, options: ReadOptions, notes: list[str]) -> TextTable:
    """To PLINK, a phenotype of only 0, 1 and 2 is not measured, a control and a case."""
    columns = list(table.columns)
    for index, name in enumerate(table.names):
        stated = {cell.lower() for cell in columns[index]} - MISSING_NUMBERS - {"-9"}
        if name.upper().startswith("PHENO") and stated == {"0", "1", "2"} and options.missing != "none":
            notes.append(
                f"In {table.path.name}, 1 is a control, 2 a case, and 0 not measured, as in PLINK "
                f"({counted(columns[index].count('0'), 'record')})."
            )
            columns[index] = tuple("" if cell == "0" else cell for cell in columns[index])
    return replace(table, columns=tuple(columns))


def _check_upright(rows: Rows, known: Collection[str]) -> None:
    across = {cell for cell in rows.sample[0].cells if cell in known}
    below = {cell for row in rows.sample[1:] for cell in row.cells[:3] if cell in known and not is_number(cell)}
    starts_known = any(row.cells[0] in known for row in rows.sample[1:])
    if len(across) > 5 and 2 * len(across) > len(rows.sample[0].cells) and not below and not starts_known:
        raise UserError(f"{rows.path.name} has its individuals in columns. Transpose it, so that each row is a record.")


def _take_tassel_types(rows: Rows) -> list[str]:
    """Remove TASSEL's tag and the row of column types below it from the sample, and return the types."""
    sample = rows.sample
    if len(sample) > 2 and sample[0].cells[0].lower() == "<phenotype>":
        types = [cell.lower() for cell in sample[1].cells if cell]
        if TASSEL_TYPES.issuperset(types):
            del sample[:2]
            return types
    return []
