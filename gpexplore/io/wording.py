"""Pieces of messages and notes."""

from collections.abc import Iterable, Sequence
from itertools import islice


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shortened(text: str) -> str:
    return text if len(text) <= 60 else text[:59] + "…"


def examples(names: Iterable[str], limit: int = 3) -> str:
    first = [shortened(name) for name in islice(names, limit + 1)]
    return ", ".join(first[:limit] + ["…"] * (len(first) > limit))


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
