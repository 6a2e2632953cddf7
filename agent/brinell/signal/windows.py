"""Cutting a signal into the windows that a model sees."""

from functools import cache, lru_cache

import numpy as np

from brinell.arrays import Floats

_SILENCE = np.float32(1e-30)  # keeps a flat window finite
_LONGEST_CACHED = 1 << 16


def cut_windows(samples: Floats, length: int) -> Floats:
    """Channels x samples to channels x windows x `length`, with no overlap and no remainder."""
    count = samples.shape[1] // length
    return samples[:, : count * length].reshape(len(samples), count, length)


def row_means(values: Floats) -> Floats:
    """Along the last axis, which stays. On short rows, several times faster than `np.mean`."""
    count = values.shape[-1]
    if not 0 < count <= _LONGEST_CACHED:
        return np.asarray(values.mean(axis=-1, keepdims=True))
    return np.asarray(np.vecdot(values, _equal_shares(count))[..., None])


def centred(values: Floats) -> Floats:
    return values - row_means(values)


@lru_cache(maxsize=32)
def _equal_shares(count: int) -> Floats:
    return np.full(count, 1 / count, np.float32)


def standardise(windows: Floats) -> Floats:
    """Zero mean and unit RMS along the last axis, so that offset and gain carry no class."""
    scaled = windows - windows.mean(axis=-1, keepdims=True)
    # Scaling by the peak first keeps the squares inside float32, whatever the unit.
    scaled /= np.abs(scaled).max(axis=-1, keepdims=True) + _SILENCE
    scaled /= np.sqrt(np.square(scaled).mean(axis=-1, keepdims=True)) + _SILENCE
    return np.asarray(scaled, np.float32)


@cache
def tukey(length: int, share: float) -> Floats:
    """A flat window whose ends, together `share` of it, fade as a cosine."""
    from_edge = 0.5 - np.abs(np.linspace(-0.5, 0.5, length))
    return np.asarray(np.sin(np.pi * np.minimum(from_edge / share, 0.5)) ** 2, np.float32)
