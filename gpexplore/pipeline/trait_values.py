"""A trait's column as numbers: two words become 0 and 1, and values that would decide the fit alone are asked about."""

import numpy as np

from gpexplore.io.options import listed_codes
from gpexplore.io.phenotypes.records import Phenotypes
from gpexplore.io.tables.cells import MISSING_NUMBERS, is_number
from gpexplore.io.wording import counted, examples
from gpexplore.runtime.arrays import Floats, Ints
from gpexplore.runtime.errors import UserError
from gpexplore.runtime.messages import Message, option

YES = frozenset({"yes", "y", "true", "t", "present", "positive", "pos", "case", "affected", "+"})
NO = frozenset({"no", "n", "false", "f", "absent", "negative", "neg", "control", "unaffected", "none", "-"})
# In interquartile ranges from the median: eight standard deviations of a normal trait.
GROSS = 6
# A few slips of the same size hide each other, as none holds most of the variance alone.
MOST_LONE = 3


def trait_candidates(table: Phenotypes) -> tuple[str, ...]:
    """The columns that could be traits unasked: those of numbers, and those of yes and no."""
    numeric = table.trait_names()
    return tuple(name for name in table.columns if name in numeric or _is_yes_or_no(table, name))


def trait_values(table: Phenotypes, trait: str) -> tuple[Floats, tuple[str, ...]]:
    """One value for each row of the table, with NaN for missing, and notes on how they were read."""
    words = {} if table.is_numeric(trait) else _words(table, trait)
    if not words or any(map(is_number, words)):
        return table.numbers(trait)
    if not (ones := _words_for_one(table, trait)):
        raise UserError(
            f"In {table.table.path.name}, {trait} holds {examples(sorted(words.values()), 8)}. A trait takes numbers, "
            f"or two words such as yes and no. If one means not measured, give it to {option('missing')}.",
            "trait",
        )
    labels = table.labels(trait)
    values = np.array(
        [label.lower() in ones if label and label.lower() in words else np.nan for label in labels], float
    )
    one, zero = (
        " or ".join(sorted(spelt for word, spelt in words.items() if (word in ones) == side)) for side in (1, 0)
    )
    return values, (f"{trait} has two values: {one} counts as 1 and {zero} as 0.",)


def far_value_notes(table: Phenotypes, trait: str, known: Floats, ids: list[str]) -> list[str]:
    """Refuses values that hold most of the variance, unless the user has said that they are real."""
    if len(np.unique(known)) <= 2:
        return []
    low, middle, high = np.quantile(known, [0.25, 0.5, 0.75])
    distance = np.abs(known - middle)
    order = np.argsort(-distance, kind="stable")

    def named(places: Ints) -> str:
        return examples(f"{ids[place]}: {known[place]:.10g}" for place in places)

    for count in range(1, min(MOST_LONE, max(1, len(known) // 20)) + 1):
        lone, rest = order[:count], known[order[count:]]
        share = 1 - rest.var() * len(rest) / (known.var() * len(known))
        apart = distance[lone[-1]] > max(2 * distance[order[count]], GROSS * (high - low), 8 * rest.std())
        if share > 0.5 and apart and "none" not in listed_codes(table.options.missing):
            own = sorted(listed_codes(table.options.missing))
            codes = dict.fromkeys(f"{value:.10g}" for value in known[lone])
            raise UserError(
                f"In {table.table.path.name}, {trait} runs from {rest.min():g} to {rest.max():g} but for "
                f"{named(lone)}, which would hold {share:.0%} of its variance and decide the ranking. Correct the "
                f"file, leave {'it' if count == 1 else 'them'} out with {option('missing', ','.join([*own, *codes]))}, "
                f"or say that all values are real with {option('missing', ','.join([*own, 'none']))}.",
                "missing",
            )
    far = order[distance[order] > GROSS * (high - low)] if high > low else order[:0]
    note = Message(
        f"{trait} has {counted(len(far), 'value')} far from its median of {middle:g} ({named(far)}). One such value "
        f"can hide all genetic variance; correct it, or give it to {option('missing')} if it means not measured."
    )
    return [note] * bool(len(far))


def _words(table: Phenotypes, column: str) -> dict[str, str]:
    """The column's values in lower case, each with its first spelling."""
    words = {label.lower(): label for label in reversed(dict.fromkeys(table.labels(column))) if label}
    measured = {word: spelt for word, spelt in words.items() if word not in MISSING_NUMBERS}
    # Beside one other word, as in + and -, a dash or "none" is the second value and not a gap.
    return measured if len(measured) != 1 else {w: spelt for w, spelt in words.items() if w in measured or w in NO}


def _is_yes_or_no(table: Phenotypes, column: str) -> bool:
    if table.table.names.count(column) > 1:
        return False
    words = _words(table, column).keys()
    return bool(words <= YES | NO and words & YES and words & NO)


def _words_for_one(table: Phenotypes, column: str) -> set[str]:
    """Empty unless the column has two values. Of two words that mean neither yes nor no, the later is 1."""
    words = set(_words(table, column))
    if _is_yes_or_no(table, column):
        return words & YES
    if len(words) != 2:
        return set()
    return {max(words, key=lambda word: (word in YES, word not in NO, word))}
