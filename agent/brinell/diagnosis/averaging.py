"""A running average of envelope spectra, in orders so that it outlasts a change of speed."""

from functools import lru_cache

import numpy as np

from brinell.arrays import Floats

_MEMORY = 4  # spectra
_DUST = 1e-30


class RunningAverage:
    def __init__(self, like: Floats) -> None:
        self.power = np.zeros_like(like)
        self._count = 0
        self._noise_squares = np.zeros(len(like), np.float32)

    def add(self, power: Floats, independent: float) -> None:
        """Take in the mean of this many spectra that were not seen before."""
        self._count = min(self._count + 1, _MEMORY)
        share = 1 / self._count
        self.power -= power
        self.power *= 1 - share
        self.power += power
        noise = power.dot(_ones(power.shape[1]))  # far faster than `sum`
        self._noise_squares *= (1 - share) ** 2
        self._noise_squares += noise * noise * (share**2 / independent)

    @property
    def worth(self) -> Floats:
        """How many independent spectra each band is worth.

        One loud spectrum among quiet ones is worth one, so knocks gain nothing from being averaged.
        """
        worth: Floats = self.power.sum(axis=1) ** 2 / (self._noise_squares + _DUST)
        return np.maximum(worth, 1)


@lru_cache(maxsize=256)
def _ones(count: int) -> Floats:
    return np.ones(count, np.float32)
