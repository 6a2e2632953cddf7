"""The figures of a measurement that the baseline learns and watches."""

import math
from collections.abc import Mapping
from functools import lru_cache

import numpy as np
from msgspec import Struct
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


class Features(Struct, frozen=True):
    spectrum: Spectrum
    levels: Doubles  # what is compared with the baseline
    modelled: bool  # a model gave its opinion

    @classmethod
    def of(
        cls,
        spectrum: Spectrum,
        indicators: Mapping[str, float],
        velocity: float,
        opinion: Opinion | None,
    ) -> "Features":
        rms, kurtosis = indicators["rms"], max(indicators["kurtosis"], _NOISE_KURTOSIS)
        strangeness = _STRANGE if opinion and opinion.label == UNKNOWN else _FAMILIAR
        overall = rms, kurtosis, max(velocity, _FAINTEST_SHARE * rms), strangeness
        return cls(spectrum, np.array([*overall, *_band_levels(spectrum, 0)]), opinion is not None)

    @property
    def allowances(self) -> list[float]:
        """What is learned. Its bands are wider, as tones cross their edges when speed drifts."""
        overall: list[float] = self.levels[:FIRST_BAND].tolist()
        if not self.modelled:  # then there is nothing to expect of a later model
            overall[STRANGENESS] = _STRANGE
        return overall + _band_levels(self.spectrum, SPEED_RANGE)


def describe_rise(feature: int, factor: float, rate: float) -> str:
    if feature == STRANGENESS:
        return "the model no longer recognises this machine"
    if feature < FIRST_BAND:
        name = ("the RMS level", "kurtosis (impacts)", "velocity RMS")[feature]
    else:
        low, high = _EDGES[feature - FIRST_BAND :][:2] * rate / 2
        name = f"the level from {low:.0f} to {high:.0f} Hz"
    return f"{name} is {factor:.1f} times its healthy baseline"


def _band_levels(spectrum: Spectrum, widening: float) -> list[float]:
    powers = np.add.reduceat(spectrum.power, _band_bins(len(spectrum.power), widening)).tolist()
    faintest = _FAINTEST_SHARE**2 * spectrum.mean_square
    return [spectrum.peak * math.sqrt(max(power, faintest)) for power in powers[::2]]


@lru_cache(maxsize=64)
def _band_bins(bins: int, widening: float) -> NDArray[np.intp]:
    """Start and end of each band."""
    bands = np.column_stack([_EDGES[:-1] * (1 - widening), _EDGES[1:] * (1 + widening)])
    edges: NDArray[np.intp] = (bands * (bins - 1)).round().astype(np.intp).ravel()
    return edges.clip(_FIRST_BIN, bins - 1)
