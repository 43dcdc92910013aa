"""A large symmetric matrix to tridiagonal form in two stages: to a band, and down from there (Bischof, Lang and Sun).

LAPACK's sytrd reads the whole matrix once for every column, so beyond the processor's cache it waits for memory.
"""

import math
from functools import partial

import numpy as np

from gpexplore.compiled.jit import summing_kernel
from gpexplore.compiled.lapack import reflect_rows
from gpexplore.runtime.arrays import Floats, blocks
from gpexplore.runtime.threads import spread

BAND = 64
_PANEL = 4 * BAND


def tridiagonalise_by_bands(matrix: Floats) -> tuple[Floats, Floats, Floats]:
    """As `tridiagonalise`. The first stage leaves its reflectors beyond the band, the second in the lower triangle."""
    n = len(matrix)
    scales = np.zeros(n)
    for start in range(BAND, n - 1, BAND):
        rows = matrix[start - BAND : start, start:]
        triangle = reflect_rows(rows)
        scales[start - BAND :][: len(triangle)] = triangle.diagonal()
        vectors = np.triu(rows[: len(triangle)], 1).T + np.eye(n - start, len(triangle))
        _reflect_both_sides(matrix, start, vectors, triangle)
    band = np.zeros((n, 2 * BAND))
    for distance in range(min(n, BAND + 1)):
        band[: n - distance, distance] = matrix.diagonal(distance)
    _chase_bulges(band.ravel(), matrix)
    return band[:, 0].copy(), band[:, 1].copy(), scales


def _reflect_both_sides(matrix: Floats, start: int, vectors: Floats, triangle: Floats) -> None:
    """Q′AQ with Q = I − VTV′, in the upper triangle from `start` on. Panels keep their place from step to step."""
    rest = matrix[start:, start:]
    panels = [slice(max(0, each.start - start), each.stop - start) for each in blocks(len(matrix), _PANEL)]
    panels = [panel for panel in panels if panel.stop > 0]

    def times(panel: slice) -> Floats:
        before = panel.start
        return rest[panel, before:] @ vectors[before:] + (vectors[:before].T @ rest[:before, panel]).T

    pulled = np.concatenate(spread(times, panels)) @ triangle
    pulled -= vectors @ (triangle.T @ (vectors.T @ pulled) / 2)
    spread(partial(_subtract, rest, np.hstack([vectors, pulled]), np.hstack([pulled, vectors])), panels)


def _subtract(rest: Floats, left: Floats, right: Floats, panel: slice) -> None:
    for columns in blocks(len(rest) - panel.start, 2 * _PANEL):  # each product stays in the cache
        rest[panel, panel.start :][:, columns] -= left[panel] @ right[panel.start :][columns].T


@summing_kernel
def _reflector(column: Floats, vector: Floats) -> float:
    """Turn `column` into a multiple of its first axis by I − scale·vv′, with v in `vector`; return the scale."""
    head, squares = column[0], 0.0
    for i in range(1, column.shape[0]):
        squares += column[i] * column[i]
    length = -math.copysign(math.sqrt(head * head + squares), head) if squares > 1e-290 else head
    shrink = 1 / (head - length) if length != head else 0.0
    vector[0], column[0] = 1.0, length
    for i in range(1, column.shape[0]):
        vector[i], column[i] = column[i] * shrink, 0.0
    return (length - head) / length if length != head else 0.0


@summing_kernel
def _chase_bulges(band: Floats, kept: Floats) -> None:
    """Element (i, j) below the diagonal is band[j·(2·BAND − 1) + i].

    Row n − 1 − j of `kept` takes the reflectors that clear column j, end to end, each with its scale for its leading 1.
    """
    n, stride = kept.shape[0], 2 * BAND - 1
    vector, following, image = np.zeros(BAND), np.zeros(BAND), np.zeros(BAND)
    for sweep in range(n - 1):
        scale = _reflector(band[sweep * stride + sweep + 1 :][: min(BAND, n - sweep - 1)], vector)
        for start in range(sweep + 1, n, BAND):
            size, corner = min(BAND, n - start), start * stride + start
            record = kept[n - 1 - sweep, start - sweep - 1 :]
            for i in range(size):
                record[i], image[i] = vector[i], 0.0
            record[0] = scale

            for j in range(size):  # the block on the diagonal, from both sides
                column, of_vector, of_image = band[corner + j * stride + j :], vector[j:], image[j:]
                own, dot = vector[j], 0.0
                for i in range(size - j):
                    dot += column[i] * of_vector[i]
                    of_image[i] += column[i] * own
                image[j] += dot - column[0] * own
            dot = 0.0
            for i in range(size):
                dot += image[i] * vector[i]
            for i in range(size):
                image[i] = scale * (image[i] - 0.5 * scale * dot * vector[i])
            for j in range(size):
                column, of_vector, of_image = band[corner + j * stride + j :], vector[j:], image[j:]
                own, own_image = vector[j], image[j]
                for i in range(size - j):
                    column[i] -= of_vector[i] * own_image + of_image[i] * own

            below = min(BAND, n - start - size)
            if below == 0:
                break
            image[:] = 0.0
            for j in range(size):  # the block beneath it, from the right; then from the left, to clear its first column
                column, own = band[corner + j * stride + size :], scale * vector[j]
                for i in range(below):
                    image[i] += column[i] * own
            for j in range(size):
                column, own, dot = band[corner + j * stride + size :], vector[j], 0.0
                for i in range(below):
                    column[i] -= image[i] * own
                    dot += column[i] * following[i]
                if j == 0:
                    scale = _reflector(column[:below], following)
                    continue
                for i in range(below):
                    column[i] -= scale * dot * following[i]
            vector, following = following, vector


@summing_kernel
def rotate_within_band(kept: Floats, rows: Floats, back: bool) -> None:
    """As `rotate`, for the second stage's reflectors."""
    n = rows.shape[1]
    for first in range(0, rows.shape[0], 8):
        for step in range(n - 1):
            sweep = n - 2 - step if back else step
            for start in range(sweep + 1, n, BAND):
                record = kept[n - 1 - sweep, start - sweep - 1 :]
                tail = record[1 : min(BAND, n - start)]
                for k in range(first, min(first + 8, rows.shape[0])):
                    part, dot = rows[k, start + 1 :], rows[k, start]
                    for i in range(tail.shape[0]):
                        dot += tail[i] * part[i]
                    dot *= record[0]
                    rows[k, start] -= dot
                    for i in range(tail.shape[0]):
                        part[i] -= dot * tail[i]
