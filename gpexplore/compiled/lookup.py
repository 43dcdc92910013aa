"""Shared bits counted by table look-up (the method of the Four Russians).

For 64 individuals and 8 markers, a table of 256 rows holds what each shares with every possible byte. Any other
individual then needs one 64-byte addition for 512 pairs of bits, which beats a popcount that is not a vector
instruction.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from gpexplore.compiled.jit import kernel
from gpexplore.compiled.vectors import data_of
from gpexplore.runtime.arrays import Array, Floats, Words

# The tables of this many bytes of markers fill half of a second-level cache, and their sum fits a byte.
GROUPS = 16
_BYTES, _SHORTS, _INDEX = ir.VectorType(ir.IntType(8), 64), ir.VectorType(ir.IntType(16), 64), ir.IntType(64)
# Each bit of a byte, in a byte of its own.
_SPREAD = np.unpackbits(np.arange(256, dtype=np.uint8), bitorder="little").view(np.uint64)


@intrinsic
def _add_rows(typing_context: Any, tables: Any, target: Any, first: Any, second: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        rows = data_of(context, builder, signature, arguments, 0, _BYTES)
        into, *parts = (builder.gep(rows, [row]) for row in arguments[1:])
        builder.store(builder.add(*(builder.load(part, align=1) for part in parts)), into, align=1)

    return numba.void(tables, numba.int64, numba.int64, numba.int64), generate


@intrinsic
def _add_picked(typing_context: Any, tables: Any, picks: Any, counts: Any) -> Any:
    """counts += the row of each table that `picks` names. numba's vectoriser would keep the sum in memory."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        rows, picked, out = (
            data_of(context, builder, signature, arguments, *each) for each in ((0, _BYTES), (1,), (2, _SHORTS))
        )
        total = ir.Constant(_BYTES, None)
        for group in range(GROUPS):
            row = builder.add(
                builder.zext(builder.load(builder.gep(picked, [_INDEX(group)])), _INDEX), _INDEX(256 * group)
            )
            total = builder.add(total, builder.load(builder.gep(rows, [row]), align=1))
        builder.store(builder.add(builder.load(out, align=1), builder.zext(total, _SHORTS)), out, align=1)

    return numba.void(tables, picks, counts), generate


@kernel
def add_shared_by_lookup(column: Words, picks: Array, start: int, weight: float, tables: Words, total: Floats) -> None:
    """total[j, i] += weight × markers shared, for the 64 individuals j from `start` and all i ≥ start.

    `column[marker]` holds those 64, for fewer than 65,536 markers, and `picks[block, individual]` holds GROUPS bytes
    of markers. `tables` is zeroed room for 256 × GROUPS rows of eight words.
    """
    n = total.shape[0]
    counts = np.zeros((n - start, 64), np.uint16)
    for block in range(picks.shape[0]):
        for group in range(GROUPS):
            for bit in range(8):
                marker, row = 8 * (GROUPS * block + group) + bit, 256 * group + (1 << bit)
                word = column[marker] if marker < column.shape[0] else np.uint64(0)
                for byte in range(8):
                    tables[row, byte] = _SPREAD[(word >> np.uint64(8 * byte)) & np.uint64(255)]
                for lower in range(1, 1 << bit):
                    _add_rows(tables, row + lower, row, 256 * group + lower)
        for i in range(start, n):
            _add_picked(tables, picks[block, i], counts[i - start])
    for first in range(start, n, 64):
        for j in range(min(64, n - start)):
            for i in range(first, min(first + 64, n)):
                total[start + j, i] += weight * counts[i - start, j]
