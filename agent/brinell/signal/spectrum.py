"""The one FFT of a measurement that indicators, baseline and envelope all share."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct

from brinell.arrays import Doubles, Floats
from brinell.signal import fft
from brinell.signal.fft import Complexes
from brinell.signal.windows import row_means

HANN_POWER = 2 / (4**2 * 3 / 8)  # turns a squared bin from `hann` into a mean square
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
    bins: Complexes  # with no window, over the size
    power: Floats  # through a Hann window; sums to the mean square

    @staticmethod
    def of(samples: Floats, rate: float) -> "Spectrum":
        (spectrum,) = Spectra.of([samples], rate)
        return spectrum


class Spectra(Struct, frozen=True):
    """A `Spectrum` in each row, for channels of one length and rate."""

    samples: Floats
    rate: float
    peaks: Doubles
    rails: tuple[Doubles, Doubles]
    mean_squares: Doubles
    size: int
    resolution: float
    bins: Complexes
    power: Floats

    @classmethod
    def of(cls, channels: Sequence[Floats], rate: float) -> "Spectra":
        count, length = len(channels), len(channels[0])
        size = 2 * fft.fast_size((length + 1) // 2)
        padded = np.empty((fft.fast_rows(count), size), np.float32)
        padded[count:] = padded[:, length:] = 0
        scaled = padded[:count, :length]
        for row, samples in zip(scaled, channels, strict=True):
            row[:] = samples
        rails = scaled.min(axis=1).astype(np.float64), scaled.max(axis=1).astype(np.float64)
        peaks = _centre_and_scale(scaled, *rails)
        mean_squares = np.vecdot(scaled, scaled).astype(np.float64) / length
        bins = fft.rfft(padded)[:count]
        power = np.abs(hann(bins))
        power *= power
        power *= HANN_POWER
        return cls(scaled, rate, peaks, rails, mean_squares, size, rate / size, bins, power)

    def __iter__(self) -> Iterator[Spectrum]:
        rate, size, resolution = self.rate, self.size, self.resolution
        figures = np.array([self.peaks, self.mean_squares, *self.rails]).T.tolist()
        for row, (peak, mean_square, lowest, highest) in enumerate(figures):
            samples, bins, power = self.samples[row], self.bins[row], self.power[row]
            rails = lowest, highest
            yield Spectrum(samples, rate, peak, rails, mean_square, size, resolution, bins, power)


def hann(bins: Complexes) -> Complexes:
    """Four times what the bins would be, had a Hann window been applied before the FFT."""
    windowed = bins + bins
    windowed[:, 1:] -= bins[:, :-1]
    windowed[:, :-1] -= bins[:, 1:]
    return windowed


def _centre_and_scale(samples: Floats, lowest: Doubles, highest: Doubles) -> Doubles:
    """In place. Gives each row's peak; a flat row gets 0, and so do its samples."""
    # The middle goes first, so that a large offset costs the mean no precision.
    samples -= ((lowest + highest) / 2).astype(np.float32)[:, None]
    means = row_means(samples)
    samples -= means
    reach = (highest - lowest) / 2
    moving = reach >= _TINY
    peaks: Doubles = (reach + np.abs(means[:, 0])) * moving
    samples *= (moving / np.maximum(peaks, _TINY)).astype(np.float32)[:, None]
    return peaks
