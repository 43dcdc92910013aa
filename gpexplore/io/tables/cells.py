"""What the text of one cell means."""

import re
import unicodedata

MISSING_LABELS = frozenset({"", "na", "nan", ".", "n/a", "#n/a", "<na>"})
# These can name a treatment, but never a number.
MISSING_NUMBERS = MISSING_LABELS | {"null", "none", "-", "--", "–", "—", "?", "n.a.", "#nv"}
MISSING_CODES = (-9, -99, -999, -9999)

_SPACING = str.maketrans("\u00a0\u202f\u2009", "   ", "\ufeff\u200b\u200e\u200f\u2060")
_MINUS = str.maketrans("−–", "--")


def _number_pattern(decimal: str, grouping: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{grouping} '’]\d{{3}})+"
    return re.compile(rf"[+-]?(?:(?:{grouped}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?", re.ASCII)


_WITH_POINT, _WITH_COMMA = _number_pattern(".", ","), _number_pattern(",", ".")
_POINT_TO_PLAIN, _COMMA_TO_PLAIN = str.maketrans("", "", ", '’"), str.maketrans(",", ".", ". '’")


def clean(cell: str) -> str:
    """Trimmed, with one spelling of each accent and space, so that ids that look the same are the same."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell).translate(_SPACING)
    cell = cell.strip()
    # ="0101" is how exports stop a spreadsheet from dropping the zero.
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell


def readings(cell: str) -> tuple[float | None, float | None]:
    """The number if the decimal mark is a point, and if it is a comma; None where it is not one."""
    if not cell.isascii():
        cell = cell.translate(_MINUS)
    elif cell.isdigit():
        return float(cell), float(cell)
    return (
        float(cell.translate(_POINT_TO_PLAIN)) if _WITH_POINT.fullmatch(cell) else None,
        float(cell.translate(_COMMA_TO_PLAIN)) if _WITH_COMMA.fullmatch(cell) else None,
    )


def is_number(cell: str) -> bool:
    cell = cell.removesuffix("%").rstrip()
    if not cell.isascii():
        cell = cell.translate(_MINUS)
    return bool(_WITH_POINT.fullmatch(cell) or _WITH_COMMA.fullmatch(cell))


def is_measurement(cell: str) -> bool:
    """A number, or a mark that stands in for one."""
    return bool(cell) and (cell.lower() in MISSING_NUMBERS or is_number(cell))
