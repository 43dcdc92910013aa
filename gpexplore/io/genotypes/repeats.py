"""Samples that a laboratory typed more than once, as it does with checks and with those that did poorly."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from gpexplore.io.genotypes.call_codes import MISSING
from gpexplore.io.genotypes.genotype_file import MOST_ERRORS, checked_ids
from gpexplore.io.genotypes.grid import CallGrid
from gpexplore.io.genotypes.registry import Candidate
from gpexplore.io.wording import counted, examples
from gpexplore.runtime.errors import UserError


def merge_repeats(grid: CallGrid) -> CallGrid:
    """Of a grid with a column to each sample: one column to each name, missing where its calls disagree."""
    columns = defaultdict(list)
    for column, name in enumerate(grid.across):
        columns[name].append(column)
    if len(ids := checked_ids(grid.file.path, list(columns))) == len(grid.across) or not grid.rows:
        return grid
    calls, repeats, disputes = np.stack(grid.rows), Counter[str](), Counter[str]()
    for name, own in columns.items():
        if len(own) > 1:
            typed = calls[:, own]
            is_called, highest = typed != MISSING, typed.max(axis=1)
            is_disputed = (is_called & (typed != highest[:, None])).any(axis=1)
            calls[:, own[0]] = np.where(is_disputed, MISSING, highest)
            repeats[name], disputes[name] = int((is_called.sum(axis=1) > 1).sum()), int(is_disputed.sum())
    report_repeats(grid.file, repeats, disputes)
    return replace(grid, across=ids, rows=list(calls[:, [own[0] for own in columns.values()]]))


def report_repeats(file: Candidate, repeats: Counter[str], disputes: Counter[str]) -> None:
    """By sample, the calls that were made again, and those of them that disagree."""
    if strangers := [name for name, count in disputes.items() if count > max(MOST_ERRORS * repeats[name], 2)]:
        raise UserError(
            f"{file.path.name} has duplicate ids whose calls disagree ({examples(strangers)}). Keep one set of calls "
            "for each individual, or give each its own id."
        )
    if repeats:
        file.notes.append(
            f"Merged the calls of {counted(len(repeats), 'sample')} typed more than once ({examples(repeats)}); "
            f"the {disputes.total():,} that disagree are missing."
        )
