"""Windows of the training data as other days, loads and sensors would give them."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from brinell.arrays import Floats, Ints
from brinell.diagnosis.verdict import NORMAL
from brinell.signal.fft import Complexes
from brinell_training.dataset import Dataset, Windows
from brinell_training.physical import effects
from brinell_training.physical.effects import decibels, unit_power
from brinell_training.physical.speed import ROWS_PER_SPEED, crop_spectra

_COLOURED_NOISE_SHARE = 0.25
_COLOURED_NOISE_DB = -6.0  # it piles up in a few bands, so it is kept weaker than white noise
_GAIN_DB = 12.0


@dataclass(frozen=True)
class Variation:
    """How far each thing may change. A share is the part of the windows that it happens to."""

    jitter: float = 0.04  # of speed and resonances together, as a sensor's clock error gives
    speed_share: float = 0.35
    max_speed_ratio: float = 1.7
    drift_db: float = 0.0  # of the spectrum, at the largest change of speed
    overlay_share: float = 0.3
    overlay_db: tuple[float, float] = (-25.0, -3.0)  # of a healthy recording laid under another
    load_db: float = 5.0
    mounting_db: float = 5.0
    chain_share: float = 0.3
    swell_db: float = 8.0
    noise_share: float = 0.75
    snr_db: tuple[float, float] = (-4.0, 12.0)
    rpm_error: float = 0.008  # standard deviation of the reported speed, as a share
    no_rpm_share: float = 0.25

    def __call__(
        self, data: Dataset, labels: Ints, length: int, rng: np.random.Generator
    ) -> Windows:
        spectra, rpm = self.running(data, labels, length, rng)
        return self.sensed(spectra, rpm, labels, length, rng)

    def running(
        self, data: Dataset, labels: Ints, length: int, rng: np.random.Generator
    ) -> tuple[Complexes, Floats]:
        """The machine's side: spectra of unit power at changed speeds, and their rpm."""
        spectra = np.empty((len(labels), length // 2 + 1), np.complex64)
        rpm = np.empty(len(labels), np.float32)
        changed = rng.random(len(labels)) < self.speed_share
        for rows, ratio, keep in (
            (changed, self.max_speed_ratio, True),
            (~changed, 1 + self.jitter, False),
        ):
            segments = data.pick(labels[rows], rng)
            speeds = ratio ** rng.uniform(-1, 1, len(segments))
            spectra[rows], rpm[rows] = crop_spectra(segments, length, speeds, keep, rng)
            if keep and self.drift_db:
                played = speeds[::ROWS_PER_SPEED].repeat(ROWS_PER_SPEED)[: len(speeds)]
                depths = self.drift_db * np.abs(np.log(played)) / np.log(ratio)
                spectra[rows] *= effects.drift(spectra[rows].shape, depths, rng)
        spectra = unit_power(spectra)
        if NORMAL in data.labels:
            rows = rng.random(len(labels)) < self.overlay_share
            healthy = data.pick(np.full(rows.sum(), data.labels.index(NORMAL)), rng)
            under, _ = crop_spectra(healthy, length, np.ones(len(healthy)), False, rng)
            spectra[rows] += unit_power(under) * _levels(self.overlay_db, len(healthy), rng)
        return unit_power(spectra * effects.load(spectra.shape, self.load_db, rng)), rpm

    def sensed(
        self, spectra: Complexes, rpm: Floats, labels: Ints, length: int, rng: np.random.Generator
    ) -> Windows:
        """The sensor's side: mounting, recorder, noise, gain, and a speed that is off or absent."""
        count = len(spectra)
        spectra = spectra * effects.mounting(spectra.shape, self.mounting_db, rng)
        spectra = unit_power(effects.swell(spectra, length, self.swell_db, rng))
        rows = rng.random(count) < self.noise_share
        spectra[rows] += self._noise(spectra[rows].shape, rng)
        rows = rng.random(count) < self.chain_share
        spectra[rows] *= effects.recording_chain(spectra[rows].shape, rng)
        samples = fft.irfft(spectra, length, norm="ortho")
        samples *= _levels((-_GAIN_DB, _GAIN_DB), count, rng)
        reported = rpm * rng.normal(1, self.rpm_error, count).astype(np.float32)
        reported[rng.random(count) < self.no_rpm_share] = np.nan
        return Windows(samples, labels, reported)

    def _noise(self, shape: tuple[int, ...], rng: np.random.Generator) -> Complexes:
        noise = effects.white_noise(shape, rng)
        rows = rng.random(shape[0]) < _COLOURED_NOISE_SHARE
        coloured = unit_power(noise[rows] * effects.colour(noise[rows].shape, rng))
        noise[rows] = coloured * decibels(np.array(_COLOURED_NOISE_DB))
        return np.asarray(noise * (1 / _levels(self.snr_db, shape[0], rng)))


# A moment of a fault shows its spectral lines in one set of places, so the speed nearly always
# changes. The shape of the spectrum, which tells like faults apart, is spared.
SCARCE = Variation(
    speed_share=0.85,
    drift_db=4.0,
    overlay_share=0.15,
    overlay_db=(-30.0, -10.0),
    load_db=1.0,
    mounting_db=2.0,
    swell_db=3.0,
    noise_share=0.6,
    snr_db=(-4.0, 8.0),
    no_rpm_share=0.4,
)
# Plenty of recordings, or of simulated scenes, include faint faults. Heavy noise would make
# those look healthy, and so teach the network to doubt a healthy machine.
AMPLE = Variation(noise_share=0.6, snr_db=(-3.0, 20.0))
# For the papers' methods, whose short windows cannot be told apart under much change.
GENTLE = Variation(
    jitter=0.01,
    speed_share=0.1,
    max_speed_ratio=1.2,
    load_db=0.0,
    mounting_db=2.0,
    chain_share=0.1,
    swell_db=1.0,
    noise_share=0.3,
    snr_db=(10.0, 30.0),
)


def _levels(range_db: tuple[float, float], count: int, rng: np.random.Generator) -> Floats:
    return decibels(rng.uniform(*range_db, (count, 1)))
