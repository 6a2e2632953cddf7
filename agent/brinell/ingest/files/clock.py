"""The rate and the gaps that a time column shows, though its values be rounded or jittery."""

import math

import numpy as np

from brinell.arrays import Doubles, Ints
from brinell.errors import BrinellError
from brinell.ingest.files.headers import SECONDS_PER
from brinell.ingest.files.source import Values
from brinell.ingest.frame import MAX_RATE, MIN_RATE

DAY = 86_400.0
UNIX_SECONDS = (9e8, 4e9)  # 1998 to 2096: a time this large shows its unit by its size
NEIGHBOURS = 32  # rows on each side of a jump that show whether it lasts
MAX_SNAP = 0.01
ROUND_NUMBER = 10**6 * 2**10  # real rates share many factors with this: 12,000, 25,600, 65,536
RATE_CHANGE = 1.2
ROWS_TO_JUDGE_RATE = 10_000


def as_numbers(values: Values) -> Doubles:
    """Times become seconds, and NaT becomes NaN."""
    if values.dtype.kind == "M":
        values = values - np.datetime64(0, "s")
    if values.dtype.kind == "m":
        values = values / np.timedelta64(1, "s")
    return np.asarray(values, np.float64)


def snap_rate(rate: float, uncertainty: float) -> float:
    """The roundest whole rate within a relative `uncertainty`: 1 / 0.000977 s is 1,024 Hz."""
    if not MIN_RATE / 2 < rate < MAX_RATE * 2:
        return rate
    margin = rate * min(max(uncertainty, 1e-7), MAX_SNAP)
    whole = range(math.ceil(rate - margin), math.floor(rate + margin) + 1)
    return float(max(whole, key=lambda hz: math.gcd(hz, ROUND_NUMBER), default=rate))


class Clock:
    """Follows one time column through a file. `step` is in the column's own unit."""

    def __init__(self, name: str, head: Values, unit: str | None) -> None:
        self.name = name
        self._wraps = head.dtype.kind == "m"
        self._recent: Doubles = np.empty(0)
        times = as_numbers(head)
        times = times[np.isfinite(times)]
        steps = self._steps(times)
        self.step, self._uncertainty = _mean_step(steps, _find_gaps(steps))
        self._seconds = 1.0 if head.dtype.kind in "mM" else self._seconds_per(unit, times[0])

    @property
    def rate(self) -> float | None:
        return self.rate_in(self._seconds) if self._seconds and self.step else None

    def rate_in(self, seconds_per_unit: float) -> float:
        return snap_rate(1 / (self.step * seconds_per_unit), self._uncertainty)

    def gaps(self, times: Doubles) -> dict[int, int]:
        """For the next finite times: row -> how many samples are missing just before it."""
        known = len(self._recent)
        times = np.concatenate([self._recent, times])
        self._recent = times[-NEIGHBOURS:]
        steps = self._steps(times)
        gaps = _find_gaps(steps)
        self._check_rate(steps, gaps)
        return {
            int(gap) + 1 - known: max(round(steps[gap] / self.step) - 1, 0) if self.rate else 0
            for gap in gaps[gaps + 1 >= known]
        }

    def _steps(self, times: Doubles) -> Doubles:
        steps = np.diff(times)
        if self._wraps:
            steps[steps < -DAY / 2] += DAY
        return steps

    def _seconds_per(self, unit: str | None, first: float) -> float | None:
        if unit and unit.lower() in SECONDS_PER:
            return SECONDS_PER[unit.lower()]
        for seconds in (1.0, 1e-3, 1e-6, 1e-9):
            if UNIX_SECONDS[0] < first * seconds < UNIX_SECONDS[1]:
                return seconds
        could_be_seconds = not unit and self.step and MIN_RATE <= self.rate_in(1.0) <= MAX_RATE
        return 1.0 if could_be_seconds else None

    def _check_rate(self, steps: Doubles, gaps: Ints) -> None:
        if len(steps) < ROWS_TO_JUDGE_RATE or not self.step:
            return
        for part in np.array_split(np.delete(steps, gaps), 4):
            step, _ = _mean_step(part, gaps[:0])
            if step and not 1 / RATE_CHANGE < step / self.step < RATE_CHANGE:
                raise BrinellError(
                    f"the steps of {self.name!r} change from {self.step:.3g} to {step:.3g}; "
                    "save each rate in a file of its own"
                )


def _find_gaps(steps: Doubles) -> Ints:
    """Steps that are unusually long, or backwards, and not made up for by their neighbours."""
    forward = steps[steps > 0]
    if not len(forward):
        return np.flatnonzero(steps)
    median, long = np.percentile(forward, [50, 99], method="lower")
    is_even = np.count_nonzero(np.abs(steps - median) < median / 10) > 0.8 * len(steps)
    longest = 1.5 * median if is_even else min(1.5 * long, 10 * median)
    jumps = np.flatnonzero((steps > longest) | (steps < 0))
    if len(jumps) in (0, len(steps)):
        return jumps
    usual = np.delete(steps, jumps).mean()
    drift = np.pad(np.cumsum(steps - usual), (1, 0))
    around = np.pad(drift, NEIGHBOURS, mode="edge")
    before = around[jumps[:, None] + np.arange(1, NEIGHBOURS + 1)]
    after = around[jumps[:, None] + np.arange(NEIGHBOURS + 1, 2 * NEIGHBOURS + 1)]
    shift = np.maximum(
        after.min(axis=1) - before.max(axis=1), before.min(axis=1) - after.max(axis=1)
    )
    gaps: Ints = jumps[(shift > usual / 2) | (np.abs(steps[jumps]) > NEIGHBOURS * longest)]
    return gaps


def _mean_step(steps: Doubles, gaps: Ints) -> tuple[float, float]:
    """The mean step outside gaps and its relative uncertainty; 0 if the time hardly moves."""
    steps = np.delete(steps, gaps)
    ticks = np.flatnonzero(steps)
    if len(ticks) < 2:
        return 0.0, 0.0
    # From tick to tick, so that times stamped to the second count whole seconds only.
    steps = steps[ticks[0] + 1 : ticks[-1] + 1]
    step = float(steps.mean())
    if not 0 < step < math.inf:
        return 0.0, 0.0
    at_ticks = np.cumsum(steps - step)[steps != 0]
    rounding = max(float(np.ptp(at_ticks)), step if len(ticks) < len(steps) else 0.0)
    return step, rounding * math.sqrt(len(gaps) + 1) / (step * len(steps))
