"""Steady tones that are no bearing defect, though their beats can mimic impacts."""

import numpy as np
from scipy import fft

from brinell.arrays import Floats
from brinell.signal.spectra import USABLE
from brinell_training.simulated.impacts import log_uniform

_HUM_SHARE = 0.4
_MAINS_HZ = (50, 60)
_HUM_HARMONICS = (5, 60)
_CARRIERS = (0.02, USABLE)  # shares of the sample rate
_SIDEBANDS = np.arange(-3, 4)
_SIDEBAND_ORDERS = (0.2, 8.0)


def random_tones(length: int, rate: float, rpm: float, rng: np.random.Generator) -> Floats:
    hertz, peaks = _hum(rng) if rng.random() < _HUM_SHARE else _whine(rate, rpm, rng)
    heard = (hertz > 0) & (hertz < USABLE * rate)
    spectrum = np.zeros(length // 2 + 1, np.complex64)
    bins = np.rint(hertz[heard] * (length / rate)).astype(np.intp)
    spectrum[bins] = peaks[heard] * np.exp(2j * np.pi * rng.random(len(bins)))
    return np.asarray(fft.irfft(spectrum, length))


def _hum(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    harmonics = np.arange(1, rng.integers(*_HUM_HARMONICS))
    return rng.choice(_MAINS_HZ) * harmonics, harmonics ** -rng.uniform(0, 1.5)


def _whine(rate: float, rpm: float, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Harmonics with sidebands of this shaft and another, as from gears or an inverter."""
    carriers = rate * log_uniform(_CARRIERS, rng) * np.arange(1, rng.integers(2, 6))
    offsets = np.outer([1, log_uniform(_SIDEBAND_ORDERS, rng)], _SIDEBANDS) * (rpm / 60)
    hertz = np.add.outer(carriers, offsets)
    return hertz, rng.uniform(0.2, 0.8) ** np.abs(_SIDEBANDS) * rng.uniform(0.2, 1, hertz.shape)
