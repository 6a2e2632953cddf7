"""The one FFT of a measurement that indicators, baseline and envelope all share."""

from functools import lru_cache

import numpy as np
from msgspec import Struct

from brinell.arrays import Floats
from brinell.signal import fft
from brinell.signal.fft import Complexes

# Turns a squared bin from `hann`, over the transform's size squared, into a mean square.
HANN_POWER = 2 / (4**2 * 3 / 8)
_TINY = float(np.finfo(np.float32).tiny)


class Spectrum(Struct, frozen=True):
    """One channel without its offset, scaled to a peak of 1 so that float32 never overflows."""

    samples: Floats
    rate: float
    peak: float  # what the samples were divided by
    rails: tuple[float, float]  # the lowest and the highest sample, before that
    mean_square: float
    size: int  # of the transform: the samples, padded to a fast length
    resolution: float  # Hz between bins
    bins: Complexes  # with no window
    power: Floats  # through a Hann window; sums to the mean square

    @classmethod
    def of(cls, samples: Floats, rate: float) -> "Spectrum":
        length = len(samples)
        size = 2 * fft.fast_size((length + 1) // 2)
        padded = np.zeros(size, np.float32)
        scaled, peak = padded[:length], 0.0
        # On arrays of this size, `min`, `max` and `sum` take twice as long.
        rails = lowest, highest = samples.item(samples.argmin()), samples.item(samples.argmax())
        if (reach := (highest - lowest) / 2) >= _TINY:
            np.subtract(samples, (lowest + highest) / 2, out=scaled)
            scaled *= 1 / reach
            offset = float(np.einsum("i->", scaled)) / length
            scaled -= offset
            scaled *= 1 / (1 + abs(offset))
            peak = reach * (1 + abs(offset))
        mean_square = float(scaled.dot(scaled)) / length
        bins = _real_fft(padded)
        power = np.abs(hann(bins))
        power *= power
        power *= HANN_POWER / size**2
        return cls(scaled, rate, peak, rails, mean_square, size, rate / size, bins, power)


def hann(bins: Complexes) -> Complexes:
    """Four times what the bins would be, had a Hann window been applied before the FFT."""
    windowed = bins + bins
    windowed[1:] -= bins[:-1]
    windowed[:-1] -= bins[1:]
    return windowed


def _real_fft(samples: Floats) -> Complexes:
    """As `rfft`, by a complex transform of half the length, which takes a third less time."""
    packed = fft.fft(samples.view(np.complex64))
    packed *= len(packed)
    bins = np.empty(len(packed) + 1, np.complex64)
    np.conjugate(packed[::-1], out=bins[1:])
    first = packed.item(0)
    bins[0], bins[-1] = first.real + first.imag, first.real - first.imag
    inner, mirrored = packed[1:], bins[1:-1]
    inner -= mirrored
    inner *= _twiddles(len(packed))
    mirrored += inner
    return bins


@lru_cache(maxsize=16)
def _twiddles(half: int) -> Complexes:
    turns = np.exp(-1j * np.pi / half * np.arange(1, half))
    return np.asarray((1 - 1j * turns) / 2, np.complex64)
