"""Variational mode decomposition (Dragomiretskiy and Zosso, 2014) of many windows at once.

Without dual ascent, each mode's spectrum is the input's times a real gain. Iterating on the
gains needs no complex arithmetic, and all windows advance together.
"""

import numpy as np

from brinell.arrays import Floats

_BLOCK = 64  # windows whose working arrays fit in cache
_TINY = np.float32(1e-30)


def mode_gains(power: Floats, modes: int, penalty: float, iterations: int) -> Floats:
    """The gains, modes x windows x bins, for power spectra whose bins span 0 to half the rate."""
    blocks = [
        _block_gains(power[start : start + _BLOCK], modes, penalty, iterations)
        for start in range(0, len(power), _BLOCK)
    ]
    return np.concatenate(blocks, axis=1)


def _block_gains(power: Floats, modes: int, penalty: float, iterations: int) -> Floats:
    windows, bins = power.shape
    # Frequencies are scaled so that a mode's filter is 1 / (1 + distance ** 2).
    top = 0.5 * penalty**0.5
    frequency = np.linspace(0, top, bins, endpoint=False, dtype=np.float32)
    # Products with this give each distance, and each mode's power and moment, in one call.
    basis = np.stack([np.ones_like(frequency), frequency])
    offsets = np.ones((modes * windows, 2), np.float32)
    offsets[:, 0] = np.linspace(0, -top, modes, endpoint=False).repeat(windows)
    gains = np.zeros((modes, windows, bins), np.float32)
    unclaimed = np.ones_like(power)
    work = np.empty_like(gains)
    rows = work.reshape(-1, bins)
    pairs = list(zip(gains, work, strict=True))
    for _ in range(iterations):
        np.square(np.matmul(offsets, basis, out=rows), out=rows)
        work += 1
        for gain, attenuation in pairs:
            unclaimed += gain
            np.divide(unclaimed, attenuation, out=gain)
            unclaimed -= gain
        np.square(gains, out=work)
        work *= power
        total, moment = basis @ rows.T
        offsets[:, 0] = -moment / (total + _TINY)
    return gains
