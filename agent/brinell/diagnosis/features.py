"""The figures of a measurement that the baseline learns and watches."""

from functools import lru_cache

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from brinell.arrays import Doubles, Floats
from brinell.diagnosis.verdict import UNKNOWN, Opinion
from brinell.signal.spectrum import Spectra, Spectrum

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
    def of(cls, spectrum: Spectrum, levels: Doubles, opinion: Opinion | None) -> "Features":
        if opinion and opinion.label == UNKNOWN:
            levels = levels.copy()
            levels[STRANGENESS] = _STRANGE
        return cls(spectrum, levels, opinion is not None)

    @property
    def allowances(self) -> list[float]:
        """What is learned. Its bands are wider, as tones cross their edges when speed drifts."""
        overall: list[float] = self.levels[:FIRST_BAND].tolist()
        if not self.modelled:  # then there is nothing to expect of a later model
            overall[STRANGENESS] = _STRANGE
        spectrum = self.spectrum
        bands = spectrum.peak * _band_levels(spectrum.power, spectrum.mean_square, SPEED_RANGE)
        return [*overall, *bands.tolist()]


def feature_levels(
    spectra: Spectra, indicators: list[dict[str, float]], velocities: Doubles
) -> Doubles:
    """A row of features for each spectrum, as if a model knew them all."""
    levels = np.empty((len(indicators), FEATURES))
    levels[:, RMS] = [figures["rms"] for figures in indicators]
    levels[:, KURTOSIS] = [max(each.get("kurtosis", 0), _NOISE_KURTOSIS) for each in indicators]
    levels[:, VELOCITY] = np.maximum(velocities, _FAINTEST_SHARE * levels[:, RMS])
    levels[:, STRANGENESS] = _FAMILIAR
    bands = _band_levels(spectra.power, spectra.mean_squares[:, None], 0)
    levels[:, FIRST_BAND:] = spectra.peaks[:, None] * bands
    return levels


def describe_rise(feature: int, factor: float, rate: float) -> str:
    if feature == STRANGENESS:
        return "the model no longer recognises this machine"
    if feature < FIRST_BAND:
        name = ("the RMS level", "kurtosis (impacts)", "velocity RMS")[feature]
    else:
        low, high = _EDGES[feature - FIRST_BAND :][:2] * rate / 2
        name = f"the level from {low:.0f} to {high:.0f} Hz"
    return f"{name} is {factor:.1f} times its healthy baseline"


def _band_levels(power: Floats, mean_squares: Doubles | float, widening: float) -> Doubles:
    """Relative to the peak, of one spectrum or of a row of bands for each of many."""
    powers = np.add.reduceat(power, _band_bins(power.shape[-1], widening), axis=-1)[..., ::2]
    return np.sqrt(np.maximum(powers, _FAINTEST_SHARE**2 * mean_squares, dtype=np.float64))


@lru_cache(maxsize=64)
def _band_bins(bins: int, widening: float) -> NDArray[np.intp]:
    """Start and end of each band."""
    bands = np.column_stack([_EDGES[:-1] * (1 - widening), _EDGES[1:] * (1 + widening)])
    edges: NDArray[np.intp] = (bands * (bins - 1)).round().astype(np.intp).ravel()
    return edges.clip(_FIRST_BIN, bins - 1)
