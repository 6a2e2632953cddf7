"""The figures of a measurement that the baseline learns and watches."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from brinell.diagnosis.verdict import UNKNOWN, Opinion
from brinell.signal.spectrum import Spectrum

Doubles = NDArray[np.float64]

# Positions in a feature vector. The RMS of each frequency band follows.
RMS, KURTOSIS, VELOCITY, STRANGENESS, FIRST_BAND = range(5)

# As shares of half the sample rate: octaves, split where bearings ring.
_EDGES = np.array([0, 1 / 64, 1 / 32, 1 / 16, 1 / 8, 1 / 4, 3 / 8, 1 / 2, 3 / 4, 1])
FEATURES = FIRST_BAND + len(_EDGES) - 1
UPPER_HALF = FIRST_BAND + int(np.searchsorted(_EDGES, 1 / 2))  # its first band
SPEED_RANGE = 0.05  # to each side of a baseline's speed
_FIRST_BIN = 2  # lower ones hold drift
_NOISE_KURTOSIS = 3.0  # less than this means tones, not health
_FAINTEST_SHARE = 1e-4  # of the RMS; a band below it holds only leakage and rounding
_FAMILIAR, _STRANGE = 1.0, 10.0  # to a model


@dataclass(frozen=True, slots=True)
class Features:
    levels: Doubles  # what is compared with the baseline
    # What is learned. Its bands are wider, since tones cross band edges as the speed drifts.
    allowances: Doubles

    @classmethod
    def of(
        cls,
        spectrum: Spectrum,
        indicators: Mapping[str, float],
        velocity: float,
        opinion: Opinion | None,
    ) -> "Features":
        rms = indicators["rms"]
        values = np.empty((2, FEATURES))
        powers = np.add.reduceat(spectrum.power, _band_bins(len(spectrum.power)))[::2]
        bands = spectrum.peak * np.sqrt(powers.reshape(2, -1), dtype=np.float64)
        values[:, FIRST_BAND:] = np.maximum(bands, _FAINTEST_SHARE * rms)
        values[:, :STRANGENESS] = (
            rms,
            max(indicators["kurtosis"], _NOISE_KURTOSIS),
            max(velocity, _FAINTEST_SHARE * rms),
        )
        # With no model there is nothing to compare, and nothing to expect of a later one.
        values[:, STRANGENESS] = _FAMILIAR, _STRANGE
        if opinion:
            values[:, STRANGENESS] = _STRANGE if opinion.label == UNKNOWN else _FAMILIAR
        return cls(*values)


def describe_rise(feature: int, factor: float, rate: float) -> str:
    if feature == STRANGENESS:
        return "the model no longer recognises this machine"
    if feature < FIRST_BAND:
        name = ("the RMS level", "kurtosis (impacts)", "velocity RMS")[feature]
    else:
        low, high = _EDGES[feature - FIRST_BAND :][:2] * rate / 2
        name = f"the level from {low:.0f} to {high:.0f} Hz"
    return f"{name} is {factor:.1f} times its healthy baseline"


@lru_cache(maxsize=64)
def _band_bins(bins: int) -> NDArray[np.intp]:
    """Start and end of each band, then of each widened band."""
    bands = np.column_stack([_EDGES[:-1], _EDGES[1:]]) * (bins - 1)
    widened = bands * (1 - SPEED_RANGE, 1 + SPEED_RANGE)
    edges = np.concatenate([bands, widened]).round().astype(np.intp).ravel()
    return np.clip(edges, _FIRST_BIN, bins - 1)
