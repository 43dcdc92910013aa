"""A cM column that is in Morgans, or partly a placeholder, shows beside the base pairs."""

from dataclasses import replace

import numpy as np

from gpexplore.genetics.marker_map import MarkerMap
from gpexplore.io.options import ReadOptions
from gpexplore.io.wording import counted
from gpexplore.runtime.arrays import Bools, Floats
from gpexplore.runtime.messages import Message, option

# No chromosome is this long in Morgans, and next to none recombines at fewer cM per Mb.
LONGEST_IN_MORGANS, LOWEST_RATE = 10, 0.05


def with_true_centimorgans(markers: MarkerMap, options: ReadOptions, notes: list[str]) -> MarkerMap:
    if not markers.has_genetic_map:
        return markers
    bp, cm = markers.bp, markers.cm.copy()
    order = np.lexsort((bp, markers.chromosome))
    order = order[np.isfinite(bp[order])]
    chromosomes = np.split(order, np.flatnonzero(np.diff(markers.chromosome[order])) + 1) if len(order) else []
    for rows in chromosomes:
        cm[rows[_is_placeholder(cm[rows], bp[rows])]] = np.nan
    placed = [rows[np.isfinite(cm[rows])] for rows in chromosomes]
    genetic, physical = (sum(np.ptp(values[rows]) for rows in placed if len(rows)) for values in (cm, bp))
    rate = genetic / physical if genetic and physical else 1e-6  # cM per base pair
    looks_like_morgans = rate * 1e6 < LOWEST_RATE and np.nanmax(cm) < LONGEST_IN_MORGANS
    if not len(order):  # without base pairs, only a whole genome can be too short
        looks_like_morgans = (
            len(markers.chromosome_names) > 2 and len(cm) > 30 and np.nanmax(cm) < LONGEST_IN_MORGANS / 2
        )
    if options.map_unit == "M" or (looks_like_morgans and options.map_unit != "cM"):
        cm, rate = 100 * cm, 100 * rate if genetic else rate
        if options.map_unit != "M":
            notes.append(
                Message(
                    "The genetic positions are too small for cM, so they are read as Morgans; "
                    f"{option('map_unit', 'cM')} overrules that."
                )
            )
    if not np.isfinite(cm).any():
        notes.append("The cM column holds no genetic map, so the base pairs are used.")
        return replace(markers, cm=cm)
    for rows, known in zip(chromosomes, placed, strict=True):
        gaps = rows[np.isnan(cm[rows])]
        if len(known):
            beyond = bp[gaps] - bp[gaps].clip(bp[known[0]], bp[known[-1]])
            direction = 1 if cm[known[-1]] >= cm[known[0]] else -1
            cm[gaps] = (np.interp(bp[gaps], bp[known], cm[known]) + direction * rate * beyond).clip(0)
        else:
            cm[gaps] = rate * bp[gaps]
    if filled := len(order) - sum(map(len, placed)):
        notes.append(
            f"The cM of {counted(filled, 'marker')} are absent or placeholders, and are estimated from base pairs."
        )
    return replace(markers, cm=cm)


def _is_placeholder(cm: Floats, bp: Floats) -> Bools:
    """On one chromosome, in the order of base pairs: one value throughout, a copy of them, or a 0 out of place."""
    stated = cm[np.isfinite(cm)]
    if (cm == bp).all() or (len(stated) and not np.ptp(stated) and (len(stated) > 2 or not stated[0]) and np.ptp(bp)):
        return np.ones(len(cm), bool)
    positive = cm[cm > 0]
    step = -1 if len(positive) > 1 and positive[-1] < positive[0] else 1
    return (cm == 0) & np.logical_or.accumulate(cm[::step] > 0)[::step]
