"""The bits that each of some rows shares with each of many others, with a whole-number weight for every word.

Relationship matrices and the pair scan both come down to this product.
"""

from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from gpexplore.compiled.jit import cpu_has, kernel
from gpexplore.compiled.vectors import aligned_zeros, data_of
from gpexplore.runtime.arrays import Array, Ints, Words

# The sums of this many rows with one panel of columns stay in registers.
ROWS_AT_ONCE, PANEL = 4, 32
# A count times such a weight fits the 52 bits that AVX-512 multiplies and adds in one instruction.
WEIGHT_BITS = 46
_WORD = ir.IntType(64)


def in_panels(rows: Words) -> Words:
    """[panel, word, row in panel], for a multiple of PANEL rows."""
    panels = aligned_zeros(len(rows) // PANEL, rows.shape[1], PANEL)
    panels[:] = rows.reshape(-1, PANEL, rows.shape[1]).transpose(0, 2, 1)
    return panels


@intrinsic
def _count_block(
    typing_context: Any, rows: Any, panels: Any, weights: Any, counts: Any, words: Any, width: Any, row: Any, panel: Any
) -> Any:
    """numba's vectoriser would keep the sums in memory, and load each word again for every row."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        own, others, weight_of, out = (data_of(context, builder, signature, arguments, k) for k in range(4))
        words, width, row, panel = arguments[4:]
        lanes = PANEL if cpu_has("avx512f") else 8
        vector = ir.VectorType(_WORD, lanes)
        popcount = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(vector, [vector]), f"llvm.ctpop.v{lanes}i64"
        )

        def element(array: Any, line: Any, length: Any, column: Any) -> Any:
            return builder.gep(array, [builder.add(builder.mul(line, length), column)])

        def in_every_lane(word: Any) -> Any:
            first = builder.insert_element(vector(None), word, ir.IntType(32)(0))
            return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), lanes)(None))

        lines = [builder.add(row, _WORD(k)) for k in range(ROWS_AT_ONCE)]
        for lane in map(_WORD, range(0, PANEL, lanes)):
            sums = [cgutils.alloca_once_value(builder, vector(None)) for _ in lines]
            with cgutils.for_range(builder, words) as loop:
                source = element(others, builder.add(builder.mul(panel, words), loop.index), _WORD(PANEL), lane)
                other = builder.load(builder.bitcast(source, vector.as_pointer()), align=8)
                weight = builder.zext(builder.load(builder.gep(weight_of, [loop.index])), _WORD)
                weight = builder.and_(in_every_lane(weight), vector([2**WEIGHT_BITS - 1] * lanes))
                for line, total in zip(lines, sums, strict=True):
                    word = in_every_lane(builder.load(element(own, line, words, loop.index)))
                    shared = builder.call(popcount, [builder.and_(word, other)])
                    builder.store(builder.add(builder.load(total), builder.mul(shared, weight)), total)
            for line, total in zip(lines, sums, strict=True):
                target = element(out, line, width, builder.add(builder.mul(panel, _WORD(PANEL)), lane))
                builder.store(builder.load(total), builder.bitcast(target, vector.as_pointer()), align=8)

    if all(array.layout == "C" for array in (rows, panels, weights, counts)):
        return numba.void(rows, panels, weights, counts, *[numba.int64] * 4), generate
    return None


@kernel
def count_shared(rows: Words, panels: Words, weights: Array, counts: Ints) -> None:
    """counts[i, j] = Σ weights[w] × the bits that rows[i] and column j of `panels` share in word w.

    There is a multiple of ROWS_AT_ONCE rows. Weights of 32 bits are quicker than those of 64 on older processors.
    """
    for panel in range(panels.shape[0]):
        for row in range(0, rows.shape[0], ROWS_AT_ONCE):
            _count_block(rows, panels, weights, counts, rows.shape[1], counts.shape[1], row, panel)
