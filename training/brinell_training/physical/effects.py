"""Random changes to spectra and waveforms, a row per window."""

from functools import cache

import numpy as np
from scipy import fft

from brinell.arrays import Floats
from brinell.signal.fft import Complexes

_NEPERS_PER_DB = float(np.log(10) / 20)
_LOAD_RIPPLES = 120
_MOUNTING_RIPPLES = 24
_COLOUR_RIPPLES = (4, 12, 40)
_MAX_COLOUR_DB = 13.0
_SWELL_RIPPLES = 12
_FINE_DRIFT = 0.7
# Recorders differ at both ends of their band. Corners are shares of the Nyquist frequency.
_LOW_CORNER = 0.025
_HIGH_CORNER = 0.88
_CHAIN_DB = (-25.0, 15.0)


def decibels(levels: np.ndarray) -> Floats:
    """Amplitude factors."""
    return np.asarray(np.exp(levels.astype(np.float32) * _NEPERS_PER_DB))


def unit_power(spectra: Complexes) -> Complexes:
    magnitude = np.abs(spectra).astype(np.float64)  # squares of raw counts can overflow float32
    level = np.sqrt(np.square(magnitude).mean(axis=1, keepdims=True)) + 1e-20
    return np.asarray(spectra * (1 / level).astype(np.float32))


def white_noise(shape: tuple[int, ...], rng: np.random.Generator) -> Complexes:
    """Spectra of unit power."""
    pairs = rng.standard_normal((shape[0], 2 * shape[1]), np.float32)
    return (pairs * np.float32(0.5**0.5)).view(np.complex64)


def load(shape: tuple[int, ...], max_db: float, rng: np.random.Generator) -> Floats:
    """The gain of another load, which swells some lines and quiets their neighbours."""
    return _wavering(shape, _LOAD_RIPPLES, 0.0, max_db, rng)


def mounting(shape: tuple[int, ...], max_db: float, rng: np.random.Generator) -> Floats:
    """The gain of a sensor moved or remounted: a smooth ripple of up to `max_db` RMS."""
    return _wavering(shape, _MOUNTING_RIPPLES, 0.5, max_db, rng)


def colour(shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
    """The spectral shape of some other machine, from flat to deeply rippled."""
    curves = np.empty(shape, np.float32)
    kinds = rng.integers(len(_COLOUR_RIPPLES), size=shape[0])
    for kind, count in enumerate(_COLOUR_RIPPLES):
        rows = kinds == kind
        curves[rows] = _ripples((rows.sum(), shape[1]), count, 0.8, rng)
    return decibels(curves * rng.uniform(0, _MAX_COLOUR_DB, (shape[0], 1)).astype(np.float32))


def recording_chain(shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
    """The gain of another recorder's coupling and anti-alias filters."""
    frequency = np.linspace(0, 1, shape[1], dtype=np.float32)
    low, high = rng.uniform(*_CHAIN_DB, (2, shape[0], 1)).astype(np.float32)
    below = np.clip(1 - frequency / _LOW_CORNER, 0, None)
    above = np.clip((frequency - _HIGH_CORNER) / (1 - _HIGH_CORNER), 0, None)
    return decibels(low * below + 2 * high * above)


def swell(spectra: Complexes, length: int, max_db: float, rng: np.random.Generator) -> Complexes:
    """Let the level wander within the window, as it does under a wavering load."""
    gain = _wavering((len(spectra), length), _SWELL_RIPPLES, 0.0, max_db, rng)
    return np.asarray(fft.rfft(fft.irfft(spectra, length) * gain))


def drift(shape: tuple[int, ...], db: Floats, rng: np.random.Generator) -> Floats:
    """The gain of another speed, which excites the structure in other ways, by `db` in each row."""
    broad = _ripples(shape, _MOUNTING_RIPPLES, 0.5, rng)
    return decibels((broad + _FINE_DRIFT * _ripples(shape, _LOAD_RIPPLES, 0.0, rng)) * db[:, None])


def _wavering(
    shape: tuple[int, ...], count: int, decay: float, max_db: float, rng: np.random.Generator
) -> Floats:
    depth = rng.uniform(0, max_db, (shape[0], 1)).astype(np.float32)
    return decibels(_ripples(shape, count, decay, rng) * depth)


def _ripples(shape: tuple[int, ...], count: int, decay: float, rng: np.random.Generator) -> Floats:
    """Smooth random curves with an RMS of about 1."""
    return rng.standard_normal((shape[0], count), np.float32) @ _cosines(count, shape[1], decay)


@cache
def _cosines(count: int, points: int, decay: float) -> Floats:
    numbers = np.arange(1, count + 1)[:, None]
    basis = np.cos(np.pi * numbers * np.linspace(0, 1, points)) / numbers**decay
    return np.asarray(basis / np.sqrt(np.square(basis).sum(axis=0).mean()), np.float32)
