"""The design that a phenotype table shows, and the columns' roles that would fit it. No trait's values are read."""

import re
from dataclasses import dataclass, field, replace

import numpy as np

from gpexplore.io.dataset import Dataset
from gpexplore.io.phenotypes.records import Phenotypes
from gpexplore.io.tables import column_names
from gpexplore.io.wording import listed, shortened
from gpexplore.pipeline.columns import Columns
from gpexplore.pipeline.hybrids import second_parent
from gpexplore.pipeline.nesting import NESTED, with_nested
from gpexplore.pipeline.observations import level_codes
from gpexplore.runtime.arrays import Ints
from gpexplore.runtime.messages import Message, option

_NUMBERED = r"( ?(id|no|nr|num|number|name|code))?$"
ENVIRONMENTS = re.compile(rf"\b(env|environment|site|loc|location|trial|field|station|study|year|season){_NUMBERED}")
REPLICATES = re.compile(rf"\b(rep|replicate|replication){_NUMBERED}")
BLOCKS = re.compile(rf"\b(block|blk|iblock|subblock){_NUMBERED}")
HOUSING = re.compile(rf"\b(cage|pen|litter|tank|plate|batch|herd|flock|tray){_NUMBERED}")
LAYOUT = re.compile(rf"\b(plot|row|col|column|range|fold|sex|gender|generation|family|treatment|check){_NUMBERED}")
# A variance cannot be estimated from fewer levels, which are better fitted as fixed.
FEWEST_RANDOM = 5


@dataclass(frozen=True)
class Design:
    """Each mapping gives columns with their numbers of levels."""

    records_each: float = 1.0
    parents: tuple[str, ...] = ()
    environment: dict[str, int] = field(default_factory=dict)
    blocks: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Proposal:
    finding: str
    columns: Columns  # those given, with the proposed roles added
    options: tuple[tuple[str, str], ...]

    @property
    def note(self) -> Message:
        return Message(f"{self.finding} To fit that, add {' '.join(option(*each) for each in self.options)}.")


def design_of(dataset: Dataset) -> Design:
    table = dataset.phenotypes
    if table is None:
        return Design()
    names = [name for name in table.columns if table.table.names.count(name) == 1]
    parents = _parents(table, set(dataset.ids))
    who = level_codes(tuple(map(str, zip(table.ids, *map(table.labels, parents[1:]), strict=True))))[0]
    labelled = [name for name in names if name not in parents and not _is_measured(table, name)]

    def called(pattern: re.Pattern[str]) -> list[str]:
        return [name for name in labelled if pattern.search(column_names.in_words(name).strip())]

    places = _finest(table, [name for name in called(ENVIRONMENTS) if _crosses(who, _codes(table, name))])
    blocks, outer = {}, places
    for name in (*called(REPLICATES)[:1], *called(BLOCKS)[:1]):
        # Block 1 of one site has nothing to do with block 1 of another.
        outer = _finest(table, [*outer, name])
        if outer != places:
            blocks[NESTED.join(outer)] = _count(_codes(table, NESTED.join(outer)))
    blocks |= {name: _count(_codes(table, name)) for name in called(HOUSING)}
    environment = {NESTED.join(places): _count(_codes(table, NESTED.join(places)))} if places else {}
    shared = {name: count for name, count in blocks.items() if 1 < count <= len(who) / 2}
    return Design(len(who) / _count(who), parents, environment, shared)


def propose(design: Design, columns: Columns) -> Proposal | None:
    """What the design has and `columns` leaves out. An environment that is only a fixed effect is offered G×E."""
    found, options, fitted = [], [], columns

    def is_free(name: str, *roles: str | None) -> bool:
        return (
            name not in roles and name.split(NESTED)[-1] not in roles and not {*name.split(NESTED)} & {*columns.traits}
        )

    if design.parents and not columns.parents:
        found.append(f"hybrids of {listed([*map(shortened, design.parents)])}")
        options.append(("parents", ",".join(design.parents)))
        fitted = replace(fitted, parents=design.parents)
    for name, count in design.environment.items():
        if not columns.environment and is_free(name, *columns.random):
            found.append(f"{count:,} environments ({shortened(name)})")
            options.append(("environment", name))
            fitted = replace(fitted, environment=name)
    for name, count in design.blocks.items():
        if is_free(name, *columns.fixed, *columns.random):
            role = "random" if count >= FEWEST_RANDOM else "factors"
            found.append(
                f"{count:,} {'groups' if HOUSING.search(column_names.in_words(name)) else 'blocks'} ({shortened(name)})"
            )
            options.append((role, name))
            fitted = replace(fitted, **{role: (*getattr(fitted, role), name)})  # type: ignore[arg-type]
    if not options:
        return None
    if design.records_each >= 1.5:
        found.insert(
            0, f"{round(design.records_each, 1):g} records of each {'cross' if design.parents else 'individual'}"
        )
    return Proposal(f"This looks like a trial with {listed(found)}.", fitted, tuple(options))


def describes_design(table: Phenotypes, name: str) -> bool:
    """By its name and its whole numbers, such a column is the last guess at a trait."""
    words = column_names.in_words(name).strip()
    named = any(pattern.match(words) for pattern in (ENVIRONMENTS, REPLICATES, BLOCKS, HOUSING, LAYOUT))
    return named and table.table.names.count(name) == 1 and not _is_measured(table, name)


def _parents(table: Phenotypes, genotyped: set[str]) -> tuple[str, ...]:
    other = second_parent(table, genotyped)
    return (table.id_name, other) if other and table.id_name else ()


def _is_measured(table: Phenotypes, name: str) -> bool:
    return table.is_numeric(name) and any("." in label.rstrip("0").rstrip(".") for label in table.labels(name) if label)


def _codes(table: Phenotypes, name: str) -> Ints:
    return level_codes(with_nested(table, [name]).labels(name))[0]


def _count(*codes: Ints) -> int:
    """How many combinations occur."""
    return np.unique(np.array(codes), axis=1).shape[1]


def _crosses(who: Ints, levels: Ints) -> bool:
    """Whether a good share of the individuals meet several levels, each of which holds many records."""
    return _count(who, levels) >= 1.2 * _count(who) and _count(levels) <= len(who) / 10


def _finest(table: Phenotypes, names: list[str]) -> list[str]:
    """The fewest of these columns that tell all their combinations apart."""
    codes, kept = {name: _codes(table, name) for name in names}, list(names)
    for name in reversed(names):
        rest = [other for other in kept if other != name]
        if rest and _count(*(codes[other] for other in rest)) == _count(*codes.values()):
            kept = rest
    return kept
