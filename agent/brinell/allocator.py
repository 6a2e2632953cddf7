"""Keeps the C library from handing working memory back to the system after every batch."""

import numpy as np

_WORKING_BYTES = 8 << 20


def keep_working_memory() -> None:
    """Otherwise each batch faults its pages in anew.

    glibc keeps twice the largest block that was ever freed: see M_MMAP_THRESHOLD in mallopt(3).
    """
    np.empty(_WORKING_BYTES, np.uint8)
