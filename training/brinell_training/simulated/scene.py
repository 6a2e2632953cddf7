"""What a bearing defect might sound like on a machine that has never had one.

Only the pace of the impacts is known beforehand. All else is drawn at random, and widely, and
every part's defect is heard in the same scenes, so the pace is all that tells them apart.
"""

import numpy as np
from scipy import fft

from brinell.arrays import Floats
from brinell.simulator import Orders, Part, Rig
from brinell_training.physical.effects import colour, decibels, white_noise
from brinell_training.simulated.impacts import Impacts
from brinell_training.simulated.tones import random_tones

_SPEED_ERROR = 0.025  # of a nameplate speed
_IMPACTS_DB = (-6.0, 30.0)  # over the healthy signal
_ROUGHNESS_DB = (-25.0, 0.0)  # steady noise from the worn surface, over the impacts
_DENT_SHARE = 0.5
_DENT_DB = (-25.0, -10.0)  # from debris rolled into any part, over the impacts
_ECHO_SHARE = 0.5
_MAX_ECHO = 0.3  # of the time between impacts
_MAX_RATTLE = 0.15  # likewise
_TONES_SHARE = 0.15  # of the scenes, so that tones do not hide a defect
_DECOY_SHARES = {"pace": 0.5, "tones": 0.25, "knocks": 0.15, "noise": 0.1}
_MASKING_DB = (-15.0, 10.0)  # of those tones, over the impacts
_TONES_DB = (-5.0, 30.0)  # over the healthy signal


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
        self._rate, self._rpm = rate, rpm
        turn = rate * 60 / rpm  # samples
        rig = Rig.random(int(rng.integers(2**32)), rate, orders, rpm)
        self._impacts = Impacts(rig, self._length, self._length / turn, rng)
        contact = self._contact(turn / min(orders.strikes.values()))
        ring = np.convolve(rig.ring(rate), contact).astype(np.float32)
        self._response = fft.rfft(ring, self._length)
        self._response *= colour((1, len(self._response)), rng)[0]
        self._loudness = self._gain(_IMPACTS_DB)
        self._backdrop = self._healthy + self._noise() * self._loudness * self._gain(_ROUGHNESS_DB)
        if rng.random() < _DENT_SHARE:
            dented = list(orders.strikes)[rng.integers(len(orders.strikes))]
            dents = self._ring(fft.rfft(self._impacts.of_defect(dented)))
            self._backdrop += dents * self._loudness * self._gain(_DENT_DB)
        if rng.random() < _TONES_SHARE:
            self._backdrop += self._tones(self._loudness * self._gain(_MASKING_DB))

    def with_defect(self, part: Part) -> Floats:
        return self._struck(self._impacts.of_defect(part))

    def with_decoy(self) -> Floats:
        """Trouble that is no bearing defect."""
        kind = self._rng.choice(list(_DECOY_SHARES), p=list(_DECOY_SHARES.values()))
        if kind == "noise":
            return self._levelled(self._backdrop + self._noise() * self._loudness)
        if kind == "tones":
            return self._levelled(self._healthy + self._tones(self._gain(_TONES_DB)))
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

    def _tones(self, level: np.float32) -> Floats:
        tones = random_tones(self._length, self._rate, self._rpm, self._rng)
        return _unit(tones) * level

    def _levelled(self, samples: Floats) -> Floats:
        return _unit(samples) * np.float32(self._level)

    def _gain(self, range_db: tuple[float, float]) -> np.float32:
        return np.float32(decibels(np.array(self._rng.uniform(*range_db))))


def _unit(samples: np.ndarray) -> Floats:
    return np.asarray(samples / float(samples.std(dtype=np.float64) + 1e-30), np.float32)
