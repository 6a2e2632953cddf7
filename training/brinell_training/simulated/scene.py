"""What a bearing defect might sound like on a machine that has never had one.

Only the pace of the impacts is known beforehand. All else is drawn at random, and widely, and
every part's defect is heard in the same scenes, so the pace is all that tells them apart.
"""

import numpy as np
from scipy import fft

from brinell.arrays import Floats
from brinell.signal.fingerprint import USABLE
from brinell.simulator import Orders, Part, Rig
from brinell_training.physical.effects import decibels, white_noise
from brinell_training.simulated.impacts import Impacts, log_uniform

_SPEED_ERROR = 0.025  # of a nameplate speed
_IMPACTS_DB = (-6.0, 30.0)  # over the healthy signal
_ROUGHNESS_DB = (-25.0, 3.0)  # steady noise from the worn surface, over the impacts
_ECHO_SHARE = 0.5
_MAX_ECHO = 0.3  # of the time between impacts
_MAX_RATTLE = 0.15  # likewise
_WHINE_SHARE = 0.15  # of the scenes, so that a whine does not hide a defect
_WHINE_DB = (-5.0, 25.0)  # over the healthy signal
_SIDEBANDS = np.arange(-3, 4)
_SIDEBAND_ORDERS = (0.2, 8.0)


class Scene:
    """A stretch of healthy signal, a structure for impacts to ring, and how loud they are.

    Whatever is laid over the signal, its level stays the same.
    """

    def __init__(
        self, healthy: Floats, rate: float, rpm: float, orders: Orders, rng: np.random.Generator
    ) -> None:
        self._healthy, self._rng, self._length = _unit(healthy), rng, len(healthy)
        self._level = float(healthy.std(dtype=np.float64))
        rpm *= 1 + rng.uniform(-_SPEED_ERROR, _SPEED_ERROR)
        self._turn = rate * 60 / rpm  # samples
        rig = Rig.random(int(rng.integers(2**32)), rate, orders, rpm)
        self._impacts = Impacts(rig, self._length, self._length / self._turn, rng)
        contact = self._contact(self._turn / min(orders.strikes.values()))
        ring = np.convolve(rig.ring(rate), contact).astype(np.float32)
        self._response = fft.rfft(ring, self._length)
        self._loudness = self._gain(_IMPACTS_DB)
        self._backdrop = self._healthy + self._noise() * self._loudness * self._gain(_ROUGHNESS_DB)
        if rng.random() < _WHINE_SHARE:
            self._backdrop += self._whine()

    def with_defect(self, part: Part) -> Floats:
        return self._struck(self._impacts.of_defect(part))

    def with_decoy(self) -> Floats:
        """Trouble that is no bearing defect."""
        kind = self._rng.choice(["pace", "knocks", "whine", "noise"], p=[0.55, 0.15, 0.15, 0.15])
        if kind == "noise":
            return self._levelled(self._backdrop + self._noise() * self._loudness)
        if kind == "whine":
            return self._levelled(self._healthy + self._whine())
        impacts = self._impacts
        return self._struck(impacts.at_no_pace() if kind == "knocks" else impacts.at_another_pace())

    def _struck(self, forces: Floats) -> Floats:
        return self._levelled(self._backdrop + self._ring(fft.rfft(forces)) * self._loudness)

    def _noise(self) -> Floats:
        return self._ring(white_noise((1, len(self._response)), self._rng)[0])

    def _ring(self, spectrum: np.ndarray) -> Floats:
        return _unit(fft.irfft(spectrum * self._response, self._length))

    def _contact(self, spacing: float) -> np.ndarray:
        """The force of one passage over the defect: a rattle, and perhaps a second edge."""
        rng, count = self._rng, int(spacing)
        decay = 1 + spacing * _MAX_RATTLE * rng.random() ** 2
        force = rng.standard_normal(count) * np.exp(-np.arange(count) / decay)
        if rng.random() < _ECHO_SHARE:
            delay = 1 + int(spacing * _MAX_ECHO * rng.random())
            force += rng.uniform(-1, 1) * np.roll(force, delay)
        return force

    def _whine(self) -> Floats:
        """Tones with sidebands, as from gears or an inverter. Their beats can mimic impacts."""
        rng, length = self._rng, self._length
        carriers = rng.uniform(0.01, USABLE, (rng.integers(1, 4), 1, 1))
        orders = np.array([[1.0], [log_uniform(_SIDEBAND_ORDERS, rng)]])
        cycles = np.abs(carriers + orders * _SIDEBANDS / self._turn)  # per sample
        peaks = rng.uniform(0.2, 0.8) ** np.abs(_SIDEBANDS) * rng.random(cycles.shape)
        spectrum = np.zeros_like(self._response)
        bins = np.minimum(np.rint(cycles * length).astype(np.intp), len(spectrum) - 1)
        spectrum[bins] = peaks * np.exp(2j * np.pi * rng.random(cycles.shape))
        return _unit(fft.irfft(spectrum, length)) * self._gain(_WHINE_DB)

    def _levelled(self, samples: Floats) -> Floats:
        return _unit(samples) * np.float32(self._level)

    def _gain(self, range_db: tuple[float, float]) -> np.float32:
        return np.float32(decibels(np.array(self._rng.uniform(*range_db))))


def _unit(samples: np.ndarray) -> Floats:
    return np.asarray(samples / float(samples.std(dtype=np.float64) + 1e-30), np.float32)
