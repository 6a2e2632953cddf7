"""What a bearing defect might sound like on a machine that has never had one.

Only the pace of the impacts is known beforehand. All else is drawn at random, and widely, so
that the pace is the one thing that a classifier can learn. Decoys differ in nothing else.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import fft

from brinell.arrays import Floats
from brinell.signal.fingerprint import USABLE
from brinell.simulator import Orders, Part, Rig, fault_signal
from brinell_training.physical.effects import decibels

_SPEED_ERROR = 0.015  # of a nameplate speed
_IMPACTS_DB = (-6.0, 30.0)  # over the healthy signal
_ROUGHNESS_DB = (-25.0, 3.0)  # steady noise from the worn surface, over the impacts
_UNZONED_SHARE = 0.5  # of the defects, which are loaded all round, as under a thrust or preload
_ECHO_SHARE = 0.5
_MAX_ECHO = 0.3  # of the time between impacts
_MAX_RATTLE = 0.15  # likewise
_BALL_SCATTER = (0.2, 0.8)
_BALL_FADE_DB = 8.0
_FADES_PER_TURN = 0.7

_DECOY_ORDERS = (0.7, 20.0)
_DECOY_SHAFT_ORDERS = (1, 1, 1, 2, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12)  # rubs, then vanes and lobes
_DECOY_DISTANCE = 0.04  # from any fault order, as a share; slip and a wrong speed reach that far
_KNOCK_ORDERS = (0.7, 4.0)
_KNOCK_JITTER = 0.7
_WHINE_SHARE = 0.15  # of the impacts, so that a whine does not hide a defect
_WHINE_DB = (-5.0, 25.0)  # over the healthy signal
_SIDEBANDS = np.arange(-3, 4)
_SIDEBAND_ORDERS = (0.2, 8.0)


@dataclass(frozen=True)
class Host:
    """A stretch of healthy signal. Whatever is laid over it, its level stays the same."""

    samples: Floats
    rate: float
    rpm: float
    orders: Orders
    rng: np.random.Generator

    def with_defect(self, part: Part) -> Floats:
        return self._struck(self._rig(self.orders), part)

    def with_decoy(self) -> Floats:
        """Trouble that is no bearing defect: impacts at another pace, knocks, or a whine."""
        kind = self.rng.choice(["pace", "shaft", "knocks", "whine"], p=[0.35, 0.25, 0.2, 0.2])
        if kind == "whine":
            return self._under(self._whine())
        if kind == "knocks":
            rig = self._rig(Orders(bpfo=self._log_uniform(_KNOCK_ORDERS)))
            return self._struck(replace(rig, jitter=_KNOCK_JITTER), Part.OUTER_RACE)
        order = self._foreign_order(of_shaft=kind == "shaft")
        rig = self._rig(Orders(order, order, order / 2))
        return self._struck(rig, list(Part)[self.rng.integers(len(Part))])

    def _foreign_order(self, of_shaft: bool) -> float:
        taken = np.array([*self.orders.strikes.values(), self.orders.bsf or np.inf])
        while True:
            order = (
                float(self.rng.choice(_DECOY_SHAFT_ORDERS))
                if of_shaft
                else self._log_uniform(_DECOY_ORDERS)
            )
            if np.abs(order / taken - 1).min() > _DECOY_DISTANCE:
                return order

    def _rig(self, orders: Orders) -> Rig:
        rpm = self.rpm * (1 + self.rng.uniform(-_SPEED_ERROR, _SPEED_ERROR))
        return Rig.random(int(self.rng.integers(2**32)), self.rate, orders, rpm)

    def _struck(self, rig: Rig, part: Part) -> Floats:
        spacing = self.rate * 60 / rig.rpm / rig.orders.strikes[part]
        spectrum = fft.rfft(self._impacts(rig, part)) * fft.rfft(self._contact(spacing))
        phases = np.exp(2j * np.pi * self.rng.random(len(spectrum)))
        spectrum *= 1 + phases * self._level(_ROUGHNESS_DB)
        added = _unit(fft.irfft(spectrum, len(self.samples))) * self._level(_IMPACTS_DB)
        return self._under(added + self._whine() if self.rng.random() < _WHINE_SHARE else added)

    def _impacts(self, rig: Rig, part: Part) -> Floats:
        """The defect ringing the rig's structure, as it moves into and out of the load."""
        rng, count = self.rng, len(self.samples)
        turns = np.arange(count) * (rig.rpm / 60 / self.rate)
        gain = np.ones(count)
        if part is Part.BALL:  # a ball's axis wanders, so its defect meets the races only at times
            rig = replace(rig, scatter=rng.uniform(*_BALL_SCATTER))
            knots = np.arange(-rng.random(), turns[-1] * _FADES_PER_TURN + 1)
            fades = rng.normal(0, rng.uniform(0, _BALL_FADE_DB), len(knots))
            gain *= decibels(np.interp(turns * _FADES_PER_TURN, knots, fades))
        if rng.random() < _UNZONED_SHARE:
            passage = rig.orders.passage(part) or 1.0  # unbalance sways even a standing defect
            gain *= 1 + rng.random() * np.cos(2 * np.pi * (passage * turns + rng.random()))
            # The simulator's outer race is the one defect whose load never changes.
            rig, part = replace(rig, orders=Orders(rig.orders.strikes[part])), Part.OUTER_RACE
        seed = int(rng.integers(2**32))
        return np.asarray(fault_signal(rig, self.rate, count, {part: 1.0}, seed) * gain)

    def _contact(self, spacing: float) -> np.ndarray:
        """The force of one passage over the defect: a rattle, and perhaps a second edge."""
        rng, count = self.rng, len(self.samples)
        decay = 1 + spacing * _MAX_RATTLE * rng.random() ** 2
        force = rng.standard_normal(count) * np.exp(-np.arange(count) / decay)
        if rng.random() < _ECHO_SHARE:
            delay = 1 + int(spacing * _MAX_ECHO * rng.random())
            force += rng.uniform(-1, 1) * np.roll(force, delay)
        return force

    def _whine(self) -> np.ndarray:
        """Tones with sidebands, as from gears or an inverter. Their beats can mimic impacts."""
        rng = self.rng
        carriers = rng.uniform(0.01, USABLE, (rng.integers(1, 4), 1, 1))
        orders = np.array([[1.0], [self._log_uniform(_SIDEBAND_ORDERS)]])
        cycles = carriers + orders * _SIDEBANDS * (self.rpm / 60 / self.rate)  # per sample
        peaks = rng.uniform(0.2, 0.8) ** np.abs(_SIDEBANDS) * rng.random(cycles.shape)
        angles = cycles.reshape(-1, 1) * np.arange(len(self.samples)) + rng.random((cycles.size, 1))
        tones = peaks.ravel() @ np.sin((2 * np.pi * angles).astype(np.float32))
        return _unit(tones) * self._level(_WHINE_DB)

    def _under(self, added: np.ndarray) -> Floats:
        level = self.samples.std(dtype=np.float64)
        return np.asarray(_unit(_unit(self.samples) + added) * level, np.float32)

    def _level(self, range_db: tuple[float, float]) -> float:
        return float(decibels(np.array(self.rng.uniform(*range_db))))

    def _log_uniform(self, bounds: tuple[float, float]) -> float:
        return float(np.exp(self.rng.uniform(*np.log(bounds))))


def _unit(samples: np.ndarray) -> np.ndarray:
    return np.asarray(samples / (samples.std(dtype=np.float64) + 1e-30))
