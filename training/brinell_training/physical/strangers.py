"""Signals that belong to none of the classes, from which a model learns to say `unknown`."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from scipy import fft

from brinell.arrays import Floats, Ints
from brinell.diagnosis.verdict import NORMAL
from brinell.signal.fft import Complexes
from brinell_training.dataset import Dataset, Windows
from brinell_training.physical import effects
from brinell_training.physical.effects import decibels, unit_power
from brinell_training.physical.speed import structure
from brinell_training.physical.variation import Variation

_IMPACTS_PER_SECOND = (10.0, 400.0)
_FAULT_DB = (-3.0, 20.0)  # over the healthy signal
_MAX_TONES = 12
_HISS_SHARE = 0.1  # a dead sensor's white noise, which a noisy healthy window comes close to


class _Kind(IntEnum):
    NEW_FAULT = 0  # this machine, with a fault that no class shows
    OTHER_STRUCTURE = 1  # the same impacts, ringing another structure
    OTHER_MACHINE = 2  # with impacts of any strength
    NOISE = 3  # with or without tones


@dataclass(frozen=True)
class Strangers:
    """Other machines, other faults and plain noise, sensed as the real signal is."""

    variation: Variation

    def __call__(
        self, data: Dataset, labels: Ints, length: int, rng: np.random.Generator
    ) -> Windows:
        kinds = rng.integers(len(_Kind), size=len(labels))
        hosts = rng.integers(len(data.labels), size=len(labels))
        if NORMAL in data.labels:
            hosts[kinds == _Kind.NEW_FAULT] = data.labels.index(NORMAL)
        spectra, rpm = self.variation.running(data, hosts, length, rng)
        colours = effects.colour(spectra.shape, rng)

        rows = kinds == _Kind.NEW_FAULT
        fault = unit_power(_impacts(rows.sum(), length, data.rate, rng) * colours[rows])
        spectra[rows] += fault * decibels(rng.uniform(*_FAULT_DB, (rows.sum(), 1)))
        rows = kinds == _Kind.OTHER_STRUCTURE
        spectra[rows] *= colours[rows] / structure(spectra[rows])
        rows = kinds == _Kind.OTHER_MACHINE
        fault = unit_power(_impacts(rows.sum(), length, data.rate, rng))
        noise = effects.white_noise(fault.shape, rng) * decibels(
            rng.uniform(-30, 0, (len(fault), 1))
        )
        spectra[rows] = (fault + noise) * colours[rows]
        rows = kinds == _Kind.NOISE
        noise = effects.white_noise(spectra[rows].shape, rng)
        spectra[rows] = unit_power(noise * colours[rows]) + _tones(rows.sum(), length, rng)
        windows = self.variation.sensed(unit_power(spectra), rpm, labels, length, rng)
        rows = rng.random(len(labels)) < _HISS_SHARE
        windows.samples[rows] = rng.standard_normal((rows.sum(), length), np.float32)
        return windows


def _impacts(count: int, length: int, rate: float, rng: np.random.Generator) -> Complexes:
    """Short bursts of noise at a random pace."""
    low, high = np.log(_IMPACTS_PER_SECOND)
    period = (rate / np.exp(rng.uniform(low, high, (count, 1)))).astype(np.float32)
    phase = np.arange(length, dtype=np.float32) / period + rng.random((count, 1), np.float32)
    sharpness = np.exp(rng.uniform(1, 4, (count, 1))).astype(np.float32)
    envelope: Floats = np.exp((np.floor(phase) - phase) * sharpness)
    return np.asarray(fft.rfft(envelope * rng.standard_normal((count, length), np.float32)))


def _tones(count: int, length: int, rng: np.random.Generator) -> Complexes:
    spectra = np.zeros((count, length // 2 + 1), np.complex64)
    bins = (rng.random((count, _MAX_TONES)) ** 2 * spectra.shape[1]).astype(np.intp)
    np.put_along_axis(spectra, bins, decibels(rng.normal(0, 10, bins.shape)), axis=1)
    return np.asarray(unit_power(spectra) * decibels(rng.uniform(-40, 20, (count, 1))))
