"""When a defect or a decoy strikes, and how hard."""

from dataclasses import dataclass, replace

import numpy as np

from brinell.arrays import Doubles, Floats, Ints
from brinell.simulator import Orders, Part, Rig
from brinell.simulator.defect import Defect
from brinell_training.physical.effects import decibels

_UNUSUAL_LOAD_SHARE = 0.35
_SWAY_DB = 7.0
_GRINDING_SHARE = 0.4
_GRINDING_DB = (-10.0, 6.0)  # over the impacts
_BALL_SCATTER = (0.2, 0.8)
_BALL_FADE_DB = 12.0
_BALL_FADE_TURNS = (1.0, 8.0)

_DECOY_ORDERS = (0.3, 20.0)
_NEAR_MISSES = (0.7, 1.4)  # of a fault order
_SHAFT_ORDERS = (1, 1, 1, 2, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12)  # rubs, then vanes and lobes
_DECOY_DISTANCE = 0.08  # from any fault order, as a share; slip and a wrong speed reach that far
_KNOCK_ORDERS = (0.1, 4.0)
_KNOCK_JITTER = 0.7


@dataclass(frozen=True)
class Impacts:
    """Random trains of forces, `length` samples long, in which the shaft makes `turns` turns."""

    rig: Rig
    length: int
    turns: float
    rng: np.random.Generator

    def of_defect(self, part: Part) -> Floats:
        return self._train(self.rig, part)

    def at_another_pace(self) -> Floats:
        """Like a defect in all but pace: another bearing's, or that of a rub, vanes or lobes."""
        order = self._foreign_order()
        rig = replace(self.rig, orders=Orders(order, order, order / 2))
        return self._train(rig, list(Part)[self.rng.integers(len(Part))])

    def at_no_pace(self) -> Floats:
        orders = Orders(bpfo=log_uniform(_KNOCK_ORDERS, self.rng))
        return self._train(replace(self.rig, orders=orders, jitter=_KNOCK_JITTER), Part.OUTER_RACE)

    def _foreign_order(self) -> float:
        orders, rng = self.rig.orders, self.rng
        taken = np.array([*orders.strikes.values(), *filter(None, [orders.bsf])])
        while True:
            near = rng.choice(taken) * log_uniform(_NEAR_MISSES, rng)
            order = rng.choice([rng.choice(_SHAFT_ORDERS), log_uniform(_DECOY_ORDERS, rng), near])
            if np.abs(order / taken - 1).min() > _DECOY_DISTANCE:
                return float(order)

    def _train(self, rig: Rig, part: Part) -> Floats:
        rng = self.rng
        if part is Part.BALL:
            rig = replace(rig, scatter=rng.uniform(*_BALL_SCATTER))
        turns, strengths = self._defect(rig, part).strike_until(self.turns)
        strengths = strengths * decibels(self._sway(turns))
        if part is Part.BALL:
            strengths *= decibels(self._fades(turns))
        places = (turns * (self.length / self.turns)).astype(np.intp)
        forces = np.bincount(places, strengths, self.length)[: self.length].astype(np.float32)
        if len(places) and rng.random() < _GRINDING_SHARE:
            forces += self._grinding(places, strengths)
        return forces

    def _grinding(self, places: Ints, strengths: Doubles) -> Floats:
        """Between impacts a wide spall is not silent, and its noise follows the same load."""
        loads = np.interp(np.arange(self.length), places, strengths).astype(np.float32)
        level = 10 ** (self.rng.uniform(*_GRINDING_DB) / 20) * (len(places) / self.length) ** 0.5
        return loads * self.rng.standard_normal(self.length, np.float32) * np.float32(level)

    def _defect(self, rig: Rig, part: Part) -> Defect:
        """Under the textbook load, or under one that is even or that turns with the shaft."""
        if self.rng.random() < _UNUSUAL_LOAD_SHARE:
            # The simulator loads an outer race evenly, and an inner race once a turn.
            order = rig.orders.strikes[part]
            rig = replace(rig, orders=Orders(bpfo=order, bpfi=order))
            part = Part.INNER_RACE if part is Part.OUTER_RACE else Part.OUTER_RACE
        return Defect(part, rig, self.rng)

    def _sway(self, turns: Doubles) -> Doubles:
        """In dB. Unbalance and unequal balls go round with the shaft and the cage."""
        cage = self.rig.orders.cage
        orders = [1, cage, 1 - cage]
        depths, phases = self.rng.random((2, len(orders)))
        cycles = np.outer(orders, turns) + phases[:, None]
        return np.asarray(_SWAY_DB * depths**2 @ np.cos(2 * np.pi * cycles))

    def _fades(self, turns: Doubles) -> Doubles:
        """In dB. A ball's axis wanders, so its defect meets the races only at times."""
        rng = self.rng
        spell = log_uniform(_BALL_FADE_TURNS, rng)
        knots = np.arange(-rng.random(), self.turns / spell + 1) * spell
        return np.interp(turns, knots, rng.normal(0, rng.uniform(0, _BALL_FADE_DB), len(knots)))


def log_uniform(bounds: tuple[float, float], rng: np.random.Generator) -> float:
    return float(np.exp(rng.uniform(*np.log(bounds))))
