"""Impacts that repeat at a bearing's fault frequency, and have another cause."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from brinell.arrays import Floats
from brinell.diagnosis.bearing import Part
from brinell.signal.envelope import Band
from brinell.signal.spectrum import Spectrum
from brinell.signal.tones import find_tone

# Hz: the two grids, their magnetic forces at twice and four times that, and rectifiers' pulses.
_MAINS = (50, 60, 100, 120, 200, 240, 300, 360)
_MOST_POLES = 8
_MOTOR_SLIP = 0.05
_LOCKED = 0.002  # two rates this near to each other are one for all we know
_BLUR = 1 / 8  # of the resolution: how well the middle of a line is known
_SPEED_ERROR = 0.03  # of a nameplate
_NEAR_WHOLE = 0.07  # only such an order can be locked to the shaft
_SHAFT_HARMONICS = 4
_USEFUL_ERROR = 0.004  # of a measured speed; a worse one is no better than the given one
_MOST_BLOWS = 48  # of a slower train, that fit a fault order's period
_SAMPLED_LINES = 12
_EVEN_SHARE = 0.7  # of the fault order's lines, which three in four of a slower train's reach


@dataclass(frozen=True)
class Shaft:
    given: float  # Hz
    spectrum: Spectrum

    @cached_property
    def measured(self) -> tuple[float, float] | None:
        """The speed that the shaft's own tones show and its error, as shares of the given speed."""
        estimates = [
            (tone.error / near, tone.frequency / near)
            for near in (self.given * harmonic for harmonic in range(1, _SHAFT_HARMONICS + 1))
            if (tone := find_tone(self.spectrum, near, _SPEED_ERROR))
        ]
        if not estimates:
            return None
        # The lowest tone is the least likely to be the mains' or a bearing's. Others refine it.
        first_error, first = estimates[0]
        error, speed = min(e for e in estimates if abs(e[1] - first) <= 2 * first_error)
        return (speed, error) if error < _USEFUL_ERROR else None


class Train(Struct, frozen=True):
    """Evenly spaced impacts that look like a part's."""

    part: Part
    order: float
    sidebands: bool  # the part's own
    band: Band
    resolution: float  # orders
    amplitudes: Callable[[NDArray[np.floating]], Floats]  # of the envelope, at any orders

    @property
    def precision(self) -> float:
        return max(_LOCKED, _BLUR * self.resolution / self.order)


class Impostor(Struct, frozen=True):
    order: float  # at which its impacts really repeat
    reason: str
    mechanical: bool = True  # and so a sign of the machine's health


def unmask(train: Train, shaft: Shaft) -> Impostor | None:
    """What else strikes at this rate, if anything does."""
    frequency = train.order * shaft.given
    near_whole = abs(train.order - round(train.order)) < _NEAR_WHOLE * train.order
    measured = shaft.measured if near_whole else None
    speed, error = measured or (1.0, 0.0)
    whole = max(round(train.order / speed), 1)
    distance = abs(train.order / (whole * speed) - 1)
    in_step = distance < math.hypot(train.precision, 2 * error)

    # A narrow load zone lets an inner race strike about once a turn too, but out of step with it.
    excused = whole if train.sidebands and measured and not in_step else None
    if blows := _blows_per_period(train, excused):
        reason = f"impacts at {frequency / blows:.4g} Hz are too slow for the bearing"
        return Impostor(train.order / blows, f"{reason}: look for a rub, a tooth or a belt")
    if train.sidebands and (train.part is Part.BALL or distance > _LOCKED):
        return None
    if in_step:
        reason = f"impacts at {whole} x shaft speed are locked to the shaft"
        return Impostor(train.order, f"{reason}: look for vanes, teeth or looseness")
    on_mains = any(abs(frequency / hz - 1) < train.precision for hz in _MAINS)
    if on_mains or _is_drive_whine(train, shaft, speed):
        reason = f"the modulation at {frequency:.4g} Hz looks electrical"
        return Impostor(train.order, reason, mechanical=False)
    return None


def _is_drive_whine(train: Train, shaft: Shaft, speed: float) -> bool:
    """A motor's steady tones lie twice its drive frequency apart: its poles, plus slip, in orders.

    A bearing's impacts are too uneven to leave such tones.
    """
    order, spectrum = train.order / speed, shaft.spectrum
    poles = 2 * int(order / 2)
    if not (poles <= _MOST_POLES and order < poles * (1 + _MOTOR_SLIP)):
        return False
    first, last = (round(edge / spectrum.resolution) for edge in train.band)
    strongest = (first + int(spectrum.power[first:last].argmax())) * spectrum.resolution
    spacing = train.order * shaft.given
    reach = spectrum.resolution + train.precision * spacing
    sides = (side for side in (strongest - spacing, strongest + spacing) if side > 0)
    return any(find_tone(spectrum, side, reach / side) for side in sides)


def _blows_per_period(train: Train, excused: int | None) -> int | None:
    """Which harmonic of slower impacts the train is, if it is one.

    All harmonics of sharp impacts are alike, whereas a fault's lines stand above those between.
    """
    divisors, shares = _lines_between()
    between = np.sort(train.amplitudes(train.order * shares), axis=1)[:, _SAMPLED_LINES // 4]
    lines = train.amplitudes(train.order * np.arange(1, 3)).sum() / 2
    even = (between > _EVEN_SHARE * lines) & (divisors != excused)
    even &= train.order / divisors > 2 * train.resolution
    even[0] &= train.part is not Part.BALL  # its defect may be heard on one race only
    return int(divisors[even][-1]) if even.any() else None


@lru_cache(maxsize=1)
def _lines_between() -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """For each divisor, harmonics of the slower rate up to twice the train's, as shares of it."""
    divisors = np.arange(2, _MOST_BLOWS + 1)
    rows = []
    for divisor in divisors:
        harmonics = np.delete(np.arange(1, 2 * divisor), divisor - 1)
        rows.append(harmonics[np.arange(_SAMPLED_LINES) * len(harmonics) // _SAMPLED_LINES])
    return divisors, np.array(rows) / divisors[:, None]
