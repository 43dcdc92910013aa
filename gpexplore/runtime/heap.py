"""Give freed memory back to the system, in a process that runs for hours."""

import ctypes
import platform
import time

PAUSE_SECONDS = 2


def keep_trimming() -> None:
    """glibc holds on to each thread's freed matrices, which under a class's load is a third of the server's memory."""
    if platform.libc_ver()[0] != "glibc":
        return
    trim = ctypes.CDLL(None).malloc_trim
    while True:
        time.sleep(PAUSE_SECONDS)
        trim(0)
