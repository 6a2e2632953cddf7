"""A chart's geometry, which templates/chart.html draws.

Positions are shares of the plot, so that one drawing fits any screen and its text keeps its size.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from brinell.arrays import Doubles, Ints

GRID = 1000  # steps across and down a plot
_MOST_STEPS_ACROSS = 6.5  # between labels that still fit a phone


class Tick(NamedTuple):
    share: float
    text: str


class Marker(NamedTuple):
    """A labelled vertical line."""

    share: float
    text: str
    kind: str
    row: int  # of its label, counted up from the plot
    strong: bool


class Span(NamedTuple):
    """A piece of the coloured strip under a plot."""

    share: float
    width: float
    kind: str


@dataclass(frozen=True, slots=True)
class Axis:
    low: float
    high: float
    ticks: tuple[Tick, ...] = ()

    @classmethod
    def across(cls, low: float, high: float, unit: str, per_unit: float = 1.0) -> Self:
        """Exactly this range, with ticks at round numbers of `unit`."""
        first, last = low / per_unit, high / per_unit
        step = _round_step((last - first) / _MOST_STEPS_ACROSS)
        values = step * np.arange(math.ceil(first / step), math.floor(last / step) + 1)
        ticks = (
            Tick((value - first) / (last - first), f"{value:.9g} {unit}".strip())
            for value in values
        )
        return cls(low, high, tuple(ticks))

    @classmethod
    def up_to(cls, highest: float, *, mirrored: bool = False) -> Self:
        """From zero, or from as far below it, to a round number that holds `highest`."""
        highest = highest or 1.0
        step = _round_step(highest / (3 if mirrored else 4))
        steps = math.ceil(highest / step)
        values = step * np.arange(-steps if mirrored else 0, steps + 1)
        shares = np.linspace(0, 1, len(values))
        ticks = (Tick(share, f"{value:.3g}") for share, value in zip(shares, values, strict=True))
        return cls(values[0], values[-1], tuple(ticks))

    def share(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)

    def steps(self, values: ArrayLike) -> Ints:
        """The nearest places on the grid."""
        scaled = (np.asarray(values, np.float64) - self.low) * (GRID / (self.high - self.low))
        return np.rint(scaled).astype(np.int64)


@dataclass(frozen=True, slots=True)
class Chart:
    title: str
    caption: str
    x: Axis
    y: Axis
    path: str = ""
    dots: str = ""  # a path of the points that stand alone
    image: str = ""  # a data URL
    markers: tuple[Marker, ...] = ()
    spans: tuple[Span, ...] = ()


def trace(x: Axis, xs: Doubles, y: Axis, ys: Doubles, gap: float = math.inf) -> str:
    """An SVG path through points in order of x, broken where they are over `gap` apart.

    Of the points that share a column only the lowest and highest stay, so no spike is lost.
    """
    if not len(xs):
        return ""
    columns, rows = x.steps(xs), GRID - y.steps(ys)
    begins = np.append(True, np.diff(xs) > gap)
    firsts = np.flatnonzero(begins | np.append(True, np.diff(columns) != 0))
    tops, bottoms = np.minimum.reduceat(rows, firsts), np.maximum.reduceat(rows, firsts)
    descends = rows[firsts] <= rows[np.append(firsts[1:], len(rows)) - 1]
    entries, exits = np.where(descends, (tops, bottoms), (bottoms, tops)).tolist()
    pieces = zip(begins[firsts].tolist(), columns[firsts].tolist(), entries, exits, strict=True)
    # A stroke of no length still shows as a dot, so a lone point is seen.
    return "".join(
        f"{'M' if begin else 'L'}{column} {entry}" + (f"V{leave}" * (begin or leave != entry))
        for begin, column, entry, leave in pieces
    )


def _round_step(least: float) -> float:
    decade = 10.0 ** math.floor(math.log10(least))
    return next(decade * factor for factor in (1, 2, 5, 10, 20) if decade * factor >= least)
