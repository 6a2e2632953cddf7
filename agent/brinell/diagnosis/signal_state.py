"""Signs that a signal shows the sensor rather than the machine."""

import numpy as np

from brinell.arrays import Floats
from brinell.signal.spectrum import Spectrum

FEWEST_SAMPLES = 64
_COARSE_VALUES = 16  # a still MEMS sensor yields fewer distinct values, and is not broken
_STUCK_SHARE = 1 / 8  # of the record
_CLIPPED_SHARE = 0.002
_FEWEST_CLIPPED = 4
_PILE_UP = 3  # a rounded sine dwells up to 2.4 times longer on its crest than just below it
_SLOPE_TOP = 4.0  # Hz
_SLOPE_SHARE = 0.4  # of all power
_NOISE_FLATNESS = 0.62  # median power over mean power: 0.69 for white noise, less for a machine


def find_flaw(spectrum: Spectrum, rpm: float | None) -> str | None:
    """What makes the record useless, in plain words."""
    if not spectrum.peak:
        return "the signal is a flat line"
    if len(spectrum.samples) < FEWEST_SAMPLES:
        return f"{len(spectrum.samples)} samples are too few to judge"
    if _sticks(spectrum.samples):
        return "the signal is a flat line for part of the measurement"
    if _has_ski_slope(spectrum, rpm):
        return "slow drift rules the signal (ski slope): the sensor is settling, loose or faulty"
    return None


def is_clipped(samples: Floats, rails: tuple[float, float]) -> bool:
    """True if samples pile up at the highest or lowest value."""
    enough = max(_CLIPPED_SHARE * len(samples), _FEWEST_CLIPPED)
    lowest, highest = rails
    if np.count_nonzero(samples == lowest) + np.count_nonzero(samples == highest) < enough:
        return False
    counts = np.unique_counts(samples).counts
    if len(counts) < _COARSE_VALUES:
        return False
    near = _COARSE_VALUES // 4
    piled = sum(end[0] for end in (counts, counts[::-1]) if end[0] > _PILE_UP * end[1:near].max())
    return bool(piled >= enough)


def is_sensor_noise(spectrum: Spectrum) -> bool:
    """True if nothing of a machine shows: the spectrum is flat, or the last bits just flicker."""
    flat = np.median(spectrum.power) > _NOISE_FLATNESS * spectrum.power.mean()
    return bool(flat) or _is_coarse(spectrum.samples)


def _is_coarse(samples: Floats) -> bool:
    return len(np.unique(samples)) < _COARSE_VALUES


def _sticks(samples: Floats) -> bool:
    stretch = max(int(_STUCK_SHARE * len(samples)), FEWEST_SAMPLES)
    probes = samples[:: stretch // 3].tolist()  # any such stretch holds three of them
    if len(set(probes)) > len(probes) - 2:
        return False
    changes = np.flatnonzero(samples[1:] != samples[:-1])
    longest = np.diff(changes, prepend=-1, append=len(samples) - 1).max()
    return bool(longest >= stretch) and not _is_coarse(samples)


def _has_ski_slope(spectrum: Spectrum, rpm: float | None) -> bool:
    top = max(_SLOPE_TOP, spectrum.resolution)
    if rpm:
        top = min(top, rpm / 60 / 2)  # the shaft's own tone is no drift
    low = spectrum.bins[1 : 1 + int(top / spectrum.resolution)]
    total = spectrum.mean_square * len(spectrum.samples) / spectrum.size / 2
    return float(np.vdot(low, low).real) > _SLOPE_SHARE * total
