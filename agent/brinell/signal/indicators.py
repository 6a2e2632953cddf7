"""The overall figures that analysts trend."""

import math
from functools import lru_cache

import numpy as np

from brinell.arrays import Floats
from brinell.ingest.frame import Unit
from brinell.ingest.units import STANDARD_GRAVITY
from brinell.signal.fft import Complexes
from brinell.signal.spectrum import HANN_POWER, Spectrum, hann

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


def indicators(spectrum: Spectrum) -> dict[str, float]:
    """RMS, peak, crest factor and kurtosis (3 for noise). A flat line has only the first two."""
    if not spectrum.peak:
        return {"rms": 0.0, "peak": 0.0}
    squares, mean_square = np.square(spectrum.samples), spectrum.mean_square
    return {
        "rms": spectrum.peak * math.sqrt(mean_square),
        "peak": spectrum.peak,
        "crest_factor": 1 / math.sqrt(mean_square),
        "kurtosis": float(squares.dot(squares)) / len(squares) / mean_square**2,
    }


def background_level(spectrum: Spectrum) -> float:
    """About the RMS that the signal would have without its knocks and impacts."""
    ordered = spectrum.samples[:: len(spectrum.samples) // _LEVEL_SAMPLES + 1].copy()
    ordered.sort()
    return spectrum.peak * max(float(ordered.dot(_spread_weights(len(ordered)))), 0)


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


def velocity_rms(spectrum: Spectrum, unit: Unit | None, rpm: float | None) -> float:
    """In mm/s over as much of the ISO band as the record holds. No unit is taken as g."""
    first = max(math.ceil(velocity_bottom(rpm) / spectrum.resolution - _SKIRT), _FIRST_SOUND_BIN)
    last = math.floor(VELOCITY_TOP / spectrum.resolution + _SKIRT)
    if unit is Unit.MM_PER_S:
        return spectrum.peak * math.sqrt(spectrum.power[first : last + 1].sum())
    # Integrating before the window keeps tones a few bins up exact.
    bins = spectrum.bins[first - 1 : last + 2]
    windowed = hann(bins * _integrator(first - 1, len(bins)))[1:-1]
    level = math.sqrt(float(np.vdot(windowed, windowed).real) * HANN_POWER) / spectrum.size
    return spectrum.peak * level * _MM_PER_S2 / (2 * math.pi * spectrum.resolution)


@lru_cache(maxsize=64)
def _integrator(first: int, count: int) -> Complexes:
    return (1 / np.arange(first, first + count)).astype(np.complex64)
