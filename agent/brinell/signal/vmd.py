"""Variational mode decomposition (Dragomiretskiy and Zosso, 2014) of many windows at once.

Without dual ascent, each mode's spectrum keeps the input's phase. Iterating on the amplitudes
needs no complex arithmetic, and all windows advance together.
"""

import numpy as np

from brinell.arrays import Floats

_BLOCK = 96  # windows whose working arrays fit in cache
_TINY = np.float32(1e-30)


def mode_amplitudes(amplitudes: Floats, modes: int, penalty: float, iterations: int) -> Floats:
    """Modes x windows x bins, for amplitude spectra whose bins span 0 to half the rate."""
    blocks = np.array_split(amplitudes, -(-len(amplitudes) // _BLOCK))
    return np.concatenate([_decompose(each, modes, penalty, iterations) for each in blocks], axis=1)


def _decompose(amplitudes: Floats, modes: int, penalty: float, iterations: int) -> Floats:
    windows, bins = amplitudes.shape
    # Frequencies are scaled so that a mode's filter is 1 / (1 + distance ** 2), and count from
    # the middle, which keeps their squares small.
    reach = 0.25 * penalty**0.5
    frequency = np.linspace(-reach, reach, bins, endpoint=False, dtype=np.float32)
    ones = np.ones_like(frequency)
    powers = np.stack([ones, frequency, frequency**2])  # one product with these gives every filter
    centres = np.linspace(-reach, reach, modes, endpoint=False, dtype=np.float32).repeat(windows)
    polynomials = np.ones((3, modes * windows), np.float32)
    result = np.zeros((modes, windows, bins), np.float32)
    unclaimed = amplitudes.copy()
    work = np.empty_like(result)
    rows = work.reshape(-1, bins)
    pairs = list(zip(result, work, strict=True))
    for _ in range(iterations):
        polynomials[0], polynomials[1] = 1 + centres * centres, -2 * centres
        np.matmul(polynomials.T, powers, out=rows)
        for mode, attenuation in pairs:
            unclaimed += mode
            np.divide(unclaimed, attenuation, out=mode)
            unclaimed -= mode
        np.square(result, out=work)
        centres = rows.dot(frequency) / (rows.dot(ones) + _TINY)
    return result
