"""Crops of a recording as they would be at another shaft speed."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from brinell.arrays import Floats
from brinell.signal.fft import Complexes
from brinell.signal.spectra import USABLE
from brinell_training.dataset import Segment

_RING_SAMPLES = 60  # the cepstrum up to here is the structure; beyond it, what strikes it
_FLOOR = 1e-4  # of the mean magnitude
ROWS_PER_SPEED = 8  # rows at one speed share their transforms


def crop_spectra(
    segments: Sequence[Segment],
    length: int,
    speeds: NDArray[np.floating],
    keep_resonances: bool,
    rng: np.random.Generator,
) -> tuple[Complexes, Floats]:
    """The spectrum and the rpm of a random crop of each segment, played faster by `speeds`.

    Neighbouring rows share the first one's speed. Plain playback moves the resonances too,
    which a real change of speed does not.
    """
    spectra = np.empty((len(segments), length // 2 + 1), np.complex64)
    rpm = np.array([segment.rpm or np.nan for segment in segments], np.float32)
    shift = _restrike if keep_resonances else _replay
    for start in range(0, len(segments), ROWS_PER_SPEED):
        rows = slice(start, start + ROWS_PER_SPEED)
        taken = fft.next_fast_len(round(length * speeds[start]))
        crops = np.stack([_crop(each.samples, taken, rng) for each in segments[rows]])
        source = np.asarray(fft.rfft(crops), np.complex64)
        spectra[rows] = shift(source, spectra.shape[1])
        rpm[rows] *= taken / length
    return spectra, rpm


def structure(spectra: Complexes) -> Complexes:
    """The resonances that shaped each spectrum, as a minimum-phase filter."""
    magnitude = np.abs(spectra)
    top = int(2 * USABLE * spectra.shape[1])
    magnitude[:, top:] = magnitude[:, top - max(1, top // 25) : top].mean(axis=1, keepdims=True)
    floor = _FLOOR * magnitude.mean(axis=1, keepdims=True) + np.float32(1e-20)
    cepstrum = fft.irfft(np.log(magnitude + floor))
    kept = min(_RING_SAMPLES, cepstrum.shape[1] // 4)
    lifter = 1 + np.cos(np.linspace(0, np.pi, kept, endpoint=False, dtype=np.float32))
    lifter[0] = 1
    return np.asarray(np.exp(fft.rfft(cepstrum[:, :kept] * lifter, cepstrum.shape[1])))


def _crop(samples: Floats, length: int, rng: np.random.Generator) -> Floats:
    if len(samples) < length:
        return np.resize(samples, length)
    start = rng.integers(len(samples) - length + 1)
    return samples[start : start + length]


def _replay(source: Complexes, bins: int) -> Complexes:
    return np.pad(source[:, :bins], ((0, 0), (0, max(0, bins - source.shape[1]))))


def _restrike(source: Complexes, bins: int) -> Complexes:
    """Change the pace of the excitation alone, and let it ring the same structure."""
    response = structure(source)
    # Slowing down leaves the top of the band empty. An impact is broadband, so lower bins fill it.
    top = min(int(2 * USABLE * source.shape[1]), bins)
    picks = np.arange(bins)
    picks[top:] = picks[top:] % (top // 2) + top // 2
    same_frequency = np.linspace(0.5, source.shape[1] - 0.5, bins).astype(np.intp)
    return np.asarray((source / response)[:, picks] * response[:, same_frequency])
