"""The impacts of one bearing defect."""

import numpy as np

from brinell.arrays import Doubles
from brinell.diagnosis.bearing import Part
from brinell.simulator.rig import Rig

_UNLOADED_STRENGTH = 0.1  # a defect outside the load zone is still struck, lightly
_BALL_ON_INNER_RACE = 0.6  # such impacts reach the housing through the ball, weakened
_DRAWN_AHEAD = 256  # fixed, so that the random impacts do not depend on block sizes


class Defect:
    """Impacts are scheduled by shaft angle, so they follow any change of speed."""

    def __init__(self, part: Part, rig: Rig, rng: np.random.Generator) -> None:
        self._part, self._rig, self._rng = part, rig, rng
        # A lagging cage meets the outer race less often, and the inner race more often.
        order = rig.orders.strikes[part]
        cage = rig.orders.cage
        lag = -rig.slip * cage / (1 - cage) if part is Part.INNER_RACE else rig.slip
        self.order = order * (1 - lag)
        self._passage = rig.orders.passage(part) * (1 - rig.slip if part is Part.BALL else 1)
        self._position = rng.random() if self._passage else 0.0
        self._turns = rng.random(1) / self.order
        self._strengths = np.zeros(1)
        circle = np.linspace(0, 1, 128 if self._passage else 1, endpoint=False)
        self._loading_rms = np.sqrt(np.mean(self._loading(circle) ** 2))

    def strike_until(self, turns: float) -> tuple[Doubles, Doubles]:
        """Shaft angle in turns and strength (RMS 1) of the impacts not yet taken."""
        if self._turns[-1] < turns:
            drawn = [(self._turns, self._strengths)]
            while drawn[-1][0][-1] < turns:
                drawn.append(self._draw_after(drawn[-1][0][-1]))
            self._turns, self._strengths = map(np.concatenate, zip(*drawn, strict=True))
        due = int(np.searchsorted(self._turns, turns))
        taken = self._turns[:due], self._strengths[:due]
        self._turns, self._strengths = self._turns[due:], self._strengths[due:]
        return taken

    def _draw_after(self, start: float) -> tuple[Doubles, Doubles]:
        rig = self._rig
        spacing, strength = self._rng.standard_normal((2, _DRAWN_AHEAD))
        turns = start + np.cumsum(np.exp(rig.jitter * spacing)) / self.order
        strengths = np.exp(rig.scatter * strength - rig.scatter**2)
        strengths *= self._loading(self._position + self._passage * turns) / self._loading_rms
        if self._part is Part.BALL:
            strengths[::2] *= _BALL_ON_INNER_RACE
            strengths /= np.sqrt((1 + _BALL_ON_INNER_RACE**2) / 2)
        return turns, strengths

    def _loading(self, turns_from_load: Doubles) -> Doubles:
        """Stribeck's load distribution around a ball bearing."""
        edge = np.cos(np.pi * self._rig.load_zone)
        squeeze = (np.cos(2 * np.pi * turns_from_load) - edge) / (1 - edge)
        loading: Doubles = _UNLOADED_STRENGTH + np.maximum(squeeze, 0) ** 1.5
        return loading
