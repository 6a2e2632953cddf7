"""Indicators over time."""

import math
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from brinell.alarms.history import TrendPoint
from brinell.arrays import Doubles
from brinell.diagnosis.verdict import RANKS, Status
from brinell.pages.chart import GRID, Axis, Chart, Span, trace
from brinell.pages.words import indicator_unit, time_unit

TRENDED = {
    "rms": "RMS",
    "velocity_rms": "Velocity RMS",
    "kurtosis": "Kurtosis",
    "crest_factor": "Crest factor",
}
SPARKLINE_POINTS = 30
SPARKLINE_HEIGHT = 24
_GAP_INTERVALS = 3  # a longer silence is left blank
_SHORTEST_GAP_SECONDS = 5.0
_STATUSES = list(Status)


def trends(
    points: Sequence[TrendPoint], start: float, end: float, origin: float, unit: str | None
) -> list[Chart]:
    """A chart for each indicator that has a value from `start` to `end`.

    The time axis counts from `origin`.
    """
    points = sorted((p for p in points if start <= p.time <= end), key=lambda point: point.time)
    times = np.array([point.time for point in points]) - origin
    x = Axis.across(start - origin, end - origin, *time_unit(end - start))
    # The lower median, so that one outage among few points is not taken for the interval.
    interval = float(np.quantile(np.diff(times), 0.5, method="lower")) if len(times) > 1 else 0.0
    gap = max(_GAP_INTERVALS * interval, _SHORTEST_GAP_SECONDS)
    spans = _status_strip(x, times, [point.status for point in points], interval, gap)
    charts = []
    for name, title in TRENDED.items():
        values = np.array([getattr(point, name) for point in points], np.float64)
        if (known := np.isfinite(values)).any():
            y = Axis.up_to(values[known].max())
            xs, ys = times[known], values[known]
            apart = np.diff(xs, prepend=-math.inf, append=math.inf) > gap
            alone = apart[:-1] & apart[1:]
            line, dots = trace(x, xs, y, ys, gap), trace(x, xs[alone], y, ys[alone], gap)
            charts.append(Chart(title, indicator_unit(name, unit), x, y, line, dots, spans=spans))
    return charts


def sparkline(points: Sequence[TrendPoint]) -> str:
    """Polyline points for the latest RMS levels, from zero up. So few need no NumPy."""
    levels = [point.rms for point in points[-SPARKLINE_POINTS:] if point.rms is not None]
    highest = max(levels, default=0.0)
    if not 0 < highest < math.inf:
        return ""
    scale = SPARKLINE_HEIGHT / max(highest, 2 * min(levels))  # a steady level runs in the middle
    first = SPARKLINE_POINTS - len(levels) + 1
    return " ".join([f"{x},{-round(level * scale)}" for x, level in enumerate(levels, first)])


def _status_strip(
    x: Axis, times: Doubles, statuses: list[Status], interval: float, gap: float
) -> tuple[Span, ...]:
    """Each status lasts until the next, or one interval if none follows. The worst one shows."""
    pauses = np.diff(times, append=math.inf)
    ends = times + np.where(pauses > gap, interval, pauses)
    lefts = np.minimum(x.steps(times), GRID - 1)
    rights = np.maximum(x.steps(ends), lefts + 1)
    ranks = np.array([RANKS[status] for status in statuses])
    columns = np.full(GRID, -1)
    for index in np.argsort(-ranks):
        columns[lefts[index] : rights[index]] = ranks[index]
    spans, left = [], 0
    for rank, run in groupby(columns.tolist()):
        width = len(list(run))
        if rank >= 0:
            spans.append(Span(left / GRID, width / GRID, _STATUSES[rank]))
        left += width
    return tuple(spans)
