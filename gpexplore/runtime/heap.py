"""When freed memory goes back to the system, where the C library is glibc."""

import ctypes
import platform
import time

PAUSE_SECONDS = 2
# mallopt's M_MMAP_THRESHOLD and M_TRIM_THRESHOLD, each at the most that glibc would itself raise it to.
_THRESHOLDS = {-3: 2**25, -1: 2**26}


def reuse_freed_matrices() -> None:
    """Memory that comes afresh from the system takes longer to touch than a matrix takes to fill."""
    if platform.libc_ver()[0] == "glibc":
        for parameter, size in _THRESHOLDS.items():
            ctypes.CDLL(None).mallopt(parameter, size)


def keep_trimming() -> None:
    """glibc holds on to each thread's freed matrices, which under a class's load is a third of the server's memory."""
    if platform.libc_ver()[0] != "glibc":
        return
    trim = ctypes.CDLL(None).malloc_trim
    while True:
        time.sleep(PAUSE_SECONDS)
        trim(0)
