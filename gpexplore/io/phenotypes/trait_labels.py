"""Whether a column's labels name traits or the occasions of one trait, where its heading does not say."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from gpexplore.io.tables import column_names
from gpexplore.io.tables.cells import MISSING_CODES, MISSING_LABELS, is_number, readings
from gpexplore.io.tables.table import TextTable
from gpexplore.io.wording import examples


def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"[^\W\d]+", column_names.in_words(text)))


TRAIT_WORDS = _words(
    "trait yield yld gy height ht ph pht weight wt bw bwt wwt tkw tgw length width depth diameter dbh girth area "
    "volume density size biomass protein oil starch sugar brix amylose moisture fat backfat milk scs scc flowering "
    "heading anthesis silking maturity ft dtf dth dtm lodging gain adg growth intake fcr fertility survival "
    "resistance severity firmness hardness colour color bmi hdl ldl glucose ertrag höhe gewicht rendement hauteur "
    "poids rendimiento altura peso"
)
OCCASION_WORDS = _words(
    "environment environments env envt site loc location locality place station farm field trial experiment exp "
    "study nursery region country year yr season date day week month time timepoint age stage period visit session "
    "occasion cycle harvest cut parity lactation block blk rep replicate replication repeat record plot row col "
    "column range pen cage litter herd flock tank batch group treatment trt condition management regime diet "
    "irrigated rainfed drought control stress dry wet north south east west spring summer autumn fall winter "
    "tester parent male female sire dam observer rater judge ort standort umwelt jahr lieu année annee bloc "
    "ambiente localidad local año ano bloque bloco"
)
# Headings that say no more than that the column holds values.
BARE_VALUE = (column_names.VALUE - {"score"}) | {"measurement", "measure", "reading", "obs", "data", "valore"}
_YEAR = re.compile(r"(?<!\d)(19|20)\d\d(?!\d)")
# E1, L2, R3, B4; and blocks as letters or Roman numerals.
_NUMBERED_OCCASION = re.compile(r"[elsrb][\W_]?\d+|[a-f]|[ivx]+", re.IGNORECASE)
# The ratio of SDs, and the gap between means in SDs: up to which values look like one trait's; and past which they
# look like several, even under a heading that may name one.
ALIKE, FAR_APART = (2, 1), (4, 10)
FEWEST_VALUES = 3


class Doubt(NamedTuple):
    """The column `values` may hold several traits, unless the user says what the column `labels` is."""

    values: str
    labels: str
    message: str


def heading_of(table: TextTable, index: int) -> str:
    return " ".join(table.names[index].split()) or f"column {index + 1}"


def numeric_columns(table: TextTable, id_index: int) -> list[int]:
    tops = (cells[:200] for cells in table.columns)
    return [index for index, top in enumerate(tops) if index != id_index and 2 * sum(map(is_number, top)) > len(top)]


def traits_by_content(
    table: TextTable, id_index: int, known: Collection[str], doubts: list[Doubt]
) -> tuple[int, int] | None:
    """The columns of trait names and of values, or None for records of one trait. What may be either adds a doubt."""
    ids = table.columns[id_index]
    individuals = len(set(ids))
    if individuals == len(ids):
        return None
    numeric, doubted = numeric_columns(table, id_index), []
    measured = [index for index in numeric if not _is_about_occasions(table, index)]
    for index, cells in enumerate(table.columns):
        value = _sole_value_column(table, [each for each in measured if each != index], index)
        if value is None or _words(table.names[index]) & OCCASION_WORDS or _words(table.names[value]) & TRAIT_WORDS:
            continue
        labels = [label for label in dict.fromkeys(cells) if label.lower() not in MISSING_LABELS]
        pairs = len(set(zip(ids, cells, strict=True)))
        # Each label must serve several individuals, and an individual have several. A second parent is no label.
        are_parents = index not in numeric and _most(label in known for label in labels)
        if len(labels) < 2 or pairs == individuals or pairs < 2 * len(labels) or are_parents:
            continue
        is_bare = not table.names[value] or column_names.plain(table.names[value]) in BARE_VALUE
        traits = [_words(label) & TRAIT_WORDS for label in labels]
        # Under a heading of its own, "low protein" and "high protein" are treatments.
        if _most(map(bool, traits)) and (is_bare or len(set(filter(None, traits))) > 1):
            return index, value
        if _most(map(_names_occasion, labels)) or (index in numeric and not is_bare):
            continue
        if _scales_differ(cells, table.columns[value], *(ALIKE if is_bare and index not in numeric else FAR_APART)):
            doubted.append((index, value, labels))
    for index, value, labels in doubted:
        message = (
            f"In {table.path.name}, the values in {heading_of(table, value)} differ in scale between the labels in "
            f"{heading_of(table, index)} ({examples(labels)}), which may name different traits. "
            f"{'Head' if table.has_header else 'Add a header, and head'} that column trait if they do, or "
            "environment if all are records of one trait."
        )
        doubts.append(Doubt(heading_of(table, value), heading_of(table, index), message))
    return None


def _most(flags: Iterable[bool]) -> bool:
    """At least half, and at least one."""
    found = list(flags)
    return any(found) and 2 * sum(found) >= len(found)


def _names_occasion(label: str) -> bool:
    return bool(_words(label) & OCCASION_WORDS or _YEAR.search(label) or _NUMBERED_OCCASION.fullmatch(label))


def _is_about_occasions(table: TextTable, index: int) -> bool:
    words = _words(table.names[index])
    return bool(words and words <= OCCASION_WORDS) or all(map(_YEAR.fullmatch, table.columns[index]))


def _sole_value_column(table: TextTable, measured: list[int], labels: int) -> int | None:
    """A table with several columns of measurements already has one to each trait."""
    if (plain := column_names.find(table.names, column_names.PLAIN_VALUE)) in measured:
        return plain
    later = [index for index in measured if index > labels] or measured
    return later[0] if len(later) == 1 else None


def _scales_differ(labels: Iterable[str], cells: Iterable[str], ratio: float, gap: float) -> bool:
    """By more than chance: each label's mean and SD are given the benefit of two standard errors."""
    groups = defaultdict(list)
    for label, cell in zip(labels, cells, strict=True):
        value = next((each for each in readings(cell.removesuffix("%").rstrip()) if each is not None), None)
        if value is not None and value not in MISSING_CODES:
            groups[label].append(value)
    found = [(len(each), np.mean(each), np.std(each, ddof=1)) for each in groups.values() if len(each) >= FEWEST_VALUES]
    if len(found) < 2:
        return False
    counts, means, sds = np.array(found).T
    margins, factors = 2 * sds / np.sqrt(counts), np.exp(np.sqrt(2 / (counts - 1)))
    apart = (means - margins).max() - (means + margins).min() > gap * np.sqrt(np.mean(sds**2))
    # A site where everything failed, or scored alike, has no spread to compare.
    return bool(apart or (sds / factors).max() > ratio * (sds * factors)[sds > 0].min(initial=np.inf))
