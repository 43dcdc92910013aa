"""Packed genotypes as floats."""

import numpy as np

from gpexplore.compiled.jit import kernel
from gpexplore.runtime.arrays import Floats, Words


@kernel
def unpack_values(bits: Words, values: Floats, calls: Floats) -> None:
    """calls[j, i] = values[j, 1 + the plane in which individual i's bit is set], or values[j, 0] if in none."""
    last, none = bits.shape[1] - 1, np.uint64(0)
    for j in range(bits.shape[0]):
        unset, first, second, third = values[j, 0], values[j, 1], values[j, min(2, last + 1)], values[j, last + 1]
        for w in range(bits.shape[2]):
            a, b, c = bits[j, 0, w], bits[j, min(1, last), w], bits[j, last, w]
            row = calls[j, 64 * w : 64 * w + 64]
            for i in range(row.shape[0]):
                bit = np.uint64(1) << np.uint64(i)
                value = first if a & bit != none else unset
                value = second if b & bit != none else value
                row[i] = third if c & bit != none else value
