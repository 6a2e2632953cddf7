"""NumPy's FFTs along the last axis, called in the one way that is fast for float32.

Unscaled, NumPy 2 computes in double precision, and when it pads it takes one row at a time. So
each of these divides by its size, and pads beforehand. SciPy has neither catch, but would add
140 MB to the agent.
"""

from bisect import bisect_left
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brinell.arrays import Floats

Complexes = NDArray[np.complex64]

_ROWS_AT_ONCE = 4
_FAST_SIZES = sorted(2**a * 3**b * 5**c for a, b, c in product(range(33), range(21), range(14)))


def fast_size(least: int) -> int:
    return int(_FAST_SIZES[bisect_left(_FAST_SIZES, least)])


def fast_rows(count: int) -> int:
    """Four rows are transformed in about the time of one that is left over."""
    return count if count == 1 else -(-count // _ROWS_AT_ONCE) * _ROWS_AT_ONCE


def rfft(values: Floats, size: int = 0) -> Complexes:
    return np.asarray(np.fft.rfft(_padded(values, size), norm="forward"), np.complex64)


def fft(values: Floats | Complexes, size: int = 0) -> Complexes:
    padded = _padded(np.asarray(values, np.complex64), size)
    return np.asarray(np.fft.fft(padded, norm="forward"), np.complex64)


def ifft(values: Complexes, size: int = 0) -> Complexes:
    return np.asarray(np.fft.ifft(_padded(values, size)), np.complex64)


def _padded(values: NDArray[Any], size: int) -> NDArray[Any]:
    *rows, length = values.shape
    if size <= length:
        return values
    padded = np.zeros((*rows, size), values.dtype)
    padded[..., :length] = values
    return padded
