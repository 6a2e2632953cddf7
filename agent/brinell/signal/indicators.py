"""The overall figures that analysts trend, for each row of some spectra."""

import math
from functools import lru_cache

import numpy as np

from brinell.arrays import Doubles, Floats
from brinell.ingest.frame import Unit
from brinell.ingest.units import STANDARD_GRAVITY
from brinell.signal.fft import Complexes
from brinell.signal.spectrum import HANN_POWER, Spectra, hann

VELOCITY_TOP = 1000.0  # Hz
_VELOCITY_BOTTOM = 10.0
_SLOW_VELOCITY_BOTTOM = 2.0
_SLOW_RPM = 600.0
_FIRST_SOUND_BIN = 2  # below it, the Hann window mixes in the offset, which is not known
_SKIRT = 1.5  # bins over which the window spreads a tone that lies on the edge of the band
_MM_PER_S2 = 1000 * STANDARD_GRAVITY
_TAIL_SHARE = 1 / 8  # of the samples, left out at each extreme
_NOISE_SPREAD = 0.515  # mean magnitude of the rest, in Gaussian noise whose RMS is 1
_LEVEL_SAMPLES = 499


def indicators(spectra: Spectra) -> list[dict[str, float]]:
    """RMS, peak, crest factor and kurtosis (3 for noise). A flat line has only the first two."""
    squares = np.square(spectra.samples)
    fourth_moments = np.vecdot(squares, squares) / squares.shape[1]
    rows = np.array([spectra.peaks, spectra.mean_squares, fourth_moments]).T.tolist()
    return [_indicators(*row) for row in rows]


def _indicators(peak: float, mean_square: float, fourth_moment: float) -> dict[str, float]:
    if not peak:
        return {"rms": 0.0, "peak": 0.0}
    return {
        "rms": peak * math.sqrt(mean_square),
        "peak": peak,
        "crest_factor": 1 / math.sqrt(mean_square),
        "kurtosis": fourth_moment / mean_square**2,
    }


def background_levels(spectra: Spectra) -> Doubles:
    """About the RMS that each signal would have without its knocks and impacts."""
    ordered = np.sort(spectra.samples[:, :: spectra.samples.shape[1] // _LEVEL_SAMPLES + 1])
    spreads: Floats = np.vecdot(ordered, _spread_weights(ordered.shape[1]))
    return spectra.peaks * np.maximum(spreads, 0)


@lru_cache(maxsize=64)
def _spread_weights(count: int) -> Floats:
    """For sorted samples: the upper half less the lower one, which is their spread."""
    tail, half = int(_TAIL_SHARE * count), count // 2
    weights = np.zeros(count, np.float32)
    weights[tail:half], weights[count - half : count - tail] = -1, 1
    return weights / np.float32((count - 2 * tail) * _NOISE_SPREAD)


def velocity_bottom(rpm: float | None) -> float:
    """Where the ISO velocity band starts, in Hz."""
    return _SLOW_VELOCITY_BOTTOM if rpm and rpm < _SLOW_RPM else _VELOCITY_BOTTOM


def velocities_rms(spectra: Spectra, unit: Unit | None, bottom: float) -> Doubles:
    """In mm/s over as much of the ISO band as the records hold. No unit is taken as g."""
    first = max(math.ceil(bottom / spectra.resolution - _SKIRT), _FIRST_SOUND_BIN)
    last = math.floor(VELOCITY_TOP / spectra.resolution + _SKIRT)
    if unit is Unit.MM_PER_S:
        return np.asarray(spectra.peaks * np.sqrt(spectra.power[:, first : last + 1].sum(axis=1)))
    # Integrating before the window keeps tones a few bins up exact.
    bins = spectra.bins[:, first - 1 : last + 2]
    windowed = hann(bins * _integrator(first - 1, bins.shape[1]))[:, 1:-1]
    levels = np.sqrt(np.vecdot(windowed, windowed).real * HANN_POWER)
    return np.asarray(spectra.peaks * levels * (_MM_PER_S2 / (2 * math.pi * spectra.resolution)))


@lru_cache(maxsize=64)
def _integrator(first: int, count: int) -> Complexes:
    return (1 / np.arange(first, first + count)).astype(np.complex64)
