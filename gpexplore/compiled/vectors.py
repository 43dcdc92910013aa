"""What kernels that spell out their vector instructions share."""

import math
from typing import Any

import numpy as np

from gpexplore.runtime.arrays import Words


def data_of(context: Any, builder: Any, signature: Any, arguments: Any, index: int, kind: Any = None) -> Any:
    """Inside an intrinsic, the pointer to an argument's elements."""
    pointer = context.make_array(signature.args[index])(context, builder, arguments[index]).data
    return builder.bitcast(pointer, kind.as_pointer()) if kind else pointer


def aligned_zeros(*shape: int) -> Words:
    """Starting on a cache line: a vector that straddles two takes twice as long to load."""
    size = math.prod(shape)
    room = np.zeros(size + 7, np.uint64)
    return room[-room.ctypes.data % 64 // 8 :][:size].reshape(shape)
