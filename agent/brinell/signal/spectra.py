"""The spectrum of each window, from which the default method takes all of its features."""

import numpy as np

from brinell.arrays import Floats
from brinell.signal import fft
from brinell.signal.windows import centred, row_means, tukey

USABLE = 0.45  # of the sample rate; above it lies the recorder's anti-alias filter
FLOOR = 1e-6  # of the mean power
SILENCE = np.float32(1e-12)

_BANDS = 360
_MIN_BAND_BINS = 3
_TAPER = 0.1  # of the window; a full taper would throw away the impacts near its ends


class Spectra:
    """A row per window, by bin and by band. The powers are scaled to a peak of 1."""

    def __init__(self, windows: Floats) -> None:
        count, length = windows.shape
        bands, self.band_bins = band_count(length), band_bins(length)
        tapered = centred(windows)
        tapered *= tukey(length, _TAPER)
        self.bins = fft.rfft(tapered)[:, : bands * self.band_bins]
        amplitudes = np.abs(self.bins)
        # Scaling by the peak keeps the squares inside float32, whatever the unit.
        self.scale = 1 / (amplitudes.max(axis=1, keepdims=True) + np.float32(1e-30))
        amplitudes *= self.scale
        self.bin_power = np.square(amplitudes, out=amplitudes)
        power = self.bin_power.reshape(-1, self.band_bins).dot(np.ones(self.band_bins, np.float32))
        self.band_power = power.reshape(count, bands)
        self.band_power += FLOOR * row_means(self.band_power) + SILENCE
        self.band_levels = np.log(self.band_power)


def band_count(window: int) -> int:
    return int(window * USABLE) // band_bins(window)


def band_bins(window: int) -> int:
    return max(_MIN_BAND_BINS, int(window * USABLE) // _BANDS)
