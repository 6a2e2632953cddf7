"""Measuring a tone's frequency more finely than the bins of a spectrum lie."""

import math

import numpy as np
from msgspec import Struct

from brinell.signal.spectrum import Spectrum

_SURROUNDINGS = 12  # bins to each side, whose median is the noise floor
_PROMINENCE = 20.0  # power over that floor; noise reaches it in one bin of a million
_FIRST_BIN = 4  # lower ones mix with drift
_SPREAD = 0.7  # of the estimate in bins, for a tone that were as strong as the floor


class Tone(Struct, frozen=True):
    frequency: float  # Hz
    error: float  # one standard deviation


def find_tone(spectrum: Spectrum, near: float, tolerance: float) -> Tone | None:
    """The strongest clear tone within a share of `tolerance` of a frequency."""
    power, centre = spectrum.power, near / spectrum.resolution
    first, last = round(centre * (1 - tolerance)), round(centre * (1 + tolerance))
    if first < _FIRST_BIN or last + 1 >= len(power):
        return None
    top = first + int(power[first : last + 1].argmax())
    around = np.sort(power[max(top - _SURROUNDINGS, 0) : top + _SURROUNDINGS + 1])
    floor = float(around[len(around) // 2])
    if power[top] <= _PROMINENCE * floor:
        return None
    below, peak, above = np.sqrt(power[top - 1 : top + 2]).tolist()
    position = top + 2 * (above - below) / (below + 2 * peak + above)  # exact for a Hann window
    if abs(position / centre - 1) > tolerance:
        return None
    error = _SPREAD * math.sqrt(floor) / peak
    return Tone(position * spectrum.resolution, error * spectrum.resolution)
