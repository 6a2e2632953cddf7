"""The page of `brinell diagnose --page`."""

import math
from collections.abc import Iterable
from itertools import takewhile

from brinell.alarms.history import TrendPoint
from brinell.diagnosis.bearing import Orders
from brinell.diagnosis.verdict import Verdict
from brinell.ingest.frame import Continuity, Frame
from brinell.ingest.segmenter import MEASUREMENT_SECONDS, join, measurements
from brinell.offline import Diagnosis
from brinell.pages import signal_charts
from brinell.pages.chart import Chart
from brinell.pages.rendering import render, static_policy
from brinell.pages.scalogram_chart import scalogram_chart
from brinell.pages.trend_charts import trends

SHOWN_REVOLUTIONS = 64  # for sharp lines in the envelope spectrum
MOST_MEASUREMENTS = 30
FEWEST_FOR_TRENDS = 5
ALARMS_SHOWN = 100


def recording_page(
    name: str, diagnosis: Diagnosis, frames: Iterable[Frame], orders: Orders
) -> bytes:
    """`frames` are those that were diagnosed, read once more."""
    verdict = diagnosis.verdict
    grounds = _grounds(diagnosis.verdicts, verdict)
    excerpt = _excerpt(frames, grounds[0].time, grounds[-1].time, verdict.channel)
    return render(
        "recording.html",
        policy=static_policy(),
        name=name,
        diagnosis=diagnosis,
        verdict=verdict,
        excerpt=excerpt,
        charts=[
            signal_charts.envelope(excerpt, orders, verdict.location),
            signal_charts.spectrum(excerpt),
            signal_charts.waveform(excerpt),
            scalogram_chart(excerpt),
        ],
        trends=_trends(diagnosis.verdicts, verdict.unit),
        alarms=diagnosis.alarms[:ALARMS_SHOWN],
    )


def _grounds(verdicts: list[Verdict], summary: Verdict) -> list[Verdict]:
    """The last few verdicts in a row that agree with the summary, whose reasons it quotes."""

    def agrees(verdict: Verdict) -> bool:
        return (verdict.status, verdict.label) == (summary.status, summary.label)

    seconds = SHOWN_REVOLUTIONS * 60 / summary.rpm if summary.rpm else MEASUREMENT_SECONDS
    count = math.ceil(min(seconds / MEASUREMENT_SECONDS, MOST_MEASUREMENTS))
    end = 1 + max(index for index, verdict in enumerate(verdicts) if agrees(verdict))
    return list(takewhile(agrees, reversed(verdicts[:end][-count:])))[::-1]


def _excerpt(frames: Iterable[Frame], first: float, last: float, channel: str) -> Frame:
    """The measurements that begin from `first` to `last`, after any gap among them."""
    parts: list[Frame] = []
    for measurement in measurements(frames):
        if measurement.continuity is not Continuity.CONTINUES or measurement.time == first:
            parts.clear()
        del parts[:-MOST_MEASUREMENTS]
        parts.append(measurement)
        if measurement.time == last:
            break
    return signal_charts.one_channel(join(parts, Continuity.START), channel)


def _trends(verdicts: list[Verdict], unit: str | None) -> list[Chart]:
    if len(verdicts) < FEWEST_FOR_TRENDS:
        return []
    points = [TrendPoint.of(verdict, verdict.time) for verdict in verdicts]
    times = [point.time for point in points]
    return trends(points, min(times), max(times) + MEASUREMENT_SECONDS, 0.0, unit)
