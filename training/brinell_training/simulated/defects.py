"""What a bearing defect might sound like on a machine that has never had one.

Only the pace of the impacts is known beforehand. All else is drawn at random, and widely, so
that the pace is the one thing that a classifier can learn.
"""

from dataclasses import replace

import numpy as np
from scipy import fft

from brinell.arrays import Floats
from brinell.simulator import Orders, Part, Rig, fault_signal
from brinell_training.physical.effects import decibels

_SPEED_ERROR = 0.015  # of a nameplate speed
_FAULT_DB = (-6.0, 30.0)  # over the healthy signal
_ROUGHNESS_DB = (-25.0, 3.0)  # steady noise from the worn surface, over the impacts
_UNZONED_SHARE = 0.5  # of the defects, which are loaded all round, as under a thrust or preload
_ECHO_SHARE = 0.5
_MAX_ECHO = 0.3  # of the time between impacts
_MAX_RATTLE = 0.15  # likewise
_BALL_SCATTER = (0.2, 0.8)
_BALL_FADE_DB = 8.0
_FADES_PER_TURN = 0.7


def lay_defect(
    healthy: Floats, part: Part, orders: Orders, rpm: float, rate: float, rng: np.random.Generator
) -> Floats:
    """`healthy` with a random defect on `part`. The result has the healthy signal's level."""
    rpm *= 1 + rng.uniform(-_SPEED_ERROR, _SPEED_ERROR)
    turn = rate * 60 / rpm  # samples
    impacts = _impacts(len(healthy), part, orders, rpm, rate, rng)
    spectrum = fft.rfft(impacts) * _contact(len(healthy), turn / orders.strikes[part], rng)
    phases = np.exp(2j * np.pi * rng.random(len(spectrum)))
    spectrum *= 1 + phases * _level(_ROUGHNESS_DB, rng)
    faulty = _unit(healthy) + _unit(fft.irfft(spectrum, len(healthy))) * _level(_FAULT_DB, rng)
    return np.asarray(_unit(faulty) * healthy.std(dtype=np.float64), np.float32)


def _impacts(
    count: int, part: Part, orders: Orders, rpm: float, rate: float, rng: np.random.Generator
) -> Floats:
    """The defect ringing a random structure, as it moves into and out of the load."""
    seed = int(rng.integers(2**32))
    rig = Rig.random(seed, rate, orders, rpm)
    turns = np.arange(count) * (rpm / 60 / rate)
    gain = np.ones(count)
    if part is Part.BALL:  # a ball's axis wanders, so its defect meets the races only at times
        rig = replace(rig, scatter=rng.uniform(*_BALL_SCATTER))
        knots = np.arange(-rng.random(), turns[-1] * _FADES_PER_TURN + 1)
        fades = rng.normal(0, rng.uniform(0, _BALL_FADE_DB), len(knots))
        gain *= decibels(np.interp(turns * _FADES_PER_TURN, knots, fades))
    if rng.random() < _UNZONED_SHARE:
        passage = orders.passage(part) or 1.0  # unbalance sways even a defect that stands still
        gain *= 1 + rng.random() * np.cos(2 * np.pi * (passage * turns + rng.random()))
        # The simulator's outer race is the one defect whose load never changes.
        rig, part = replace(rig, orders=Orders(bpfo=orders.strikes[part])), Part.OUTER_RACE
    return np.asarray(fault_signal(rig, rate, count, {part: 1.0}, seed) * gain)


def _contact(count: int, spacing: float, rng: np.random.Generator) -> np.ndarray:
    """The spectrum of one passage over the defect: a rattle, and perhaps a second edge."""
    decay = 1 + spacing * _MAX_RATTLE * rng.random() ** 2
    force = rng.standard_normal(count) * np.exp(-np.arange(count) / decay)
    if rng.random() < _ECHO_SHARE:
        force += rng.uniform(-1, 1) * np.roll(force, 1 + int(spacing * _MAX_ECHO * rng.random()))
    return fft.rfft(force)


def _level(range_db: tuple[float, float], rng: np.random.Generator) -> float:
    return float(decibels(np.array(rng.uniform(*range_db))))


def _unit(samples: np.ndarray) -> np.ndarray:
    return np.asarray(samples / (samples.std(dtype=np.float64) + 1e-30))
