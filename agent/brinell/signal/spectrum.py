"""The one FFT of a measurement that indicators, baseline and envelope all share."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from brinell.arrays import Floats

Complexes = NDArray[np.complex64]

_HANN_POWER = 3 / 8  # mean square of the window


@dataclass(frozen=True, slots=True)
class Spectrum:
    """One channel without its offset, scaled to a peak of 1 so that float32 never overflows."""

    samples: Floats
    rate: float
    peak: float  # what the samples were divided by
    size: int  # of the transform: the samples, padded to a fast length
    bins: Complexes  # with no window
    power: Floats  # through a Hann window; sums to the mean square

    @classmethod
    def of(cls, samples: Floats, rate: float) -> "Spectrum":
        lowest, highest = float(samples.min()), float(samples.max())
        reach = (highest - lowest) / 2
        if reach < np.finfo(np.float32).tiny:
            scaled, peak = np.zeros_like(samples), 0.0
        else:
            scaled = samples - np.float32((lowest + highest) / 2)
            scaled /= np.float32(reach)
            offset = float(scaled.sum()) / len(scaled)
            scaled -= np.float32(offset)
            scaled /= np.float32(1 + abs(offset))
            peak = reach * (1 + abs(offset))
        size = fft.next_fast_len(len(samples), real=True)
        bins = fft.rfft(scaled, size)
        return cls(scaled, rate, peak, size, bins, hann_power(bins, size))

    @property
    def resolution(self) -> float:
        """Hz between bins."""
        return self.rate / self.size

    @property
    def duration(self) -> float:
        return len(self.samples) / self.rate


def hann_power(bins: Complexes, size: int) -> Floats:
    """Each bin's share of the mean square, had a Hann window been applied before the FFT."""
    windowed = bins + bins
    windowed[1:] -= bins[:-1]
    windowed[:-1] -= bins[1:]
    power: Floats = np.abs(windowed)
    power *= power
    power *= np.float32(2 / (16 * _HANN_POWER * size**2))
    return power
