"""What the charts draw, read back from their geometry."""

import base64
import io
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from brinell.alarms.history import TrendPoint
from brinell.diagnosis.verdict import Status
from brinell.pages import signal_charts
from brinell.pages.chart import GRID, Axis
from brinell.pages.scalogram_chart import scalogram_chart
from brinell.pages.trend_charts import trends
from brinell.simulator import Rig, Simulator
from tests.support.plant import burst, tone


def drawn(chart):
    """The x and y values of the path's points."""
    pieces = re.findall(r"[ML](\d+) (\d+)(?:V(\d+))?", chart.path)
    points = np.array([(x, y) for x, *ys in pieces for y in ys if y], float) / GRID
    xs = np.interp(points[:, 0], (0, 1), (chart.x.low, chart.x.high))
    return xs, np.interp(points[:, 1], (0, 1), (chart.y.high, chart.y.low))


def test_a_tone_stands_at_its_frequency_and_rms():
    xs, ys = drawn(signal_charts.spectrum(burst(1 + tone(1500, peak=2))))
    assert xs[ys.argmax()] == pytest.approx(1500, abs=6)
    assert ys.max() == pytest.approx(np.sqrt(2), rel=0.01)


@given(st.integers(0, 599_999), st.sampled_from([-5, 5]))
def test_one_spike_in_a_long_burst_is_drawn(index, height):
    samples = np.full(600_000, 9.8, np.float32)
    samples[index] += height
    _, ys = drawn(signal_charts.waveform(signal_charts.one_channel(burst(samples), "")))
    assert ys[np.abs(ys).argmax()] == pytest.approx(height, rel=0.01)


def test_the_envelope_peaks_at_the_marker_of_the_faulty_part():
    rig = Rig()
    frame = Simulator(rig, 12000).burst(2, {"outer_race": 2})
    chart = signal_charts.envelope(frame, rig.orders, ("outer_race",))
    xs, ys = drawn(chart)
    (marker,) = [marker for marker in chart.markers if marker.text == "BPFO"]
    assert marker.strong
    assert marker.share * chart.x.high == pytest.approx(rig.orders.bpfo * 30)
    assert marker.share * chart.x.high == pytest.approx(xs[ys.argmax()], rel=0.015)


def test_the_scalogram_is_brightest_beside_the_label_of_a_tone():
    chart = scalogram_chart(burst(tone(2000)))
    picture = Image.open(io.BytesIO(base64.b64decode(chart.image.partition(",")[2])))
    rows = np.asarray(picture.convert("L"), float).mean(axis=1)
    brightest = np.flatnonzero(rows == rows.max()).mean()
    (tick,) = [tick for tick in chart.y.ticks if tick.text == "2 kHz"]
    assert 1 - (brightest + 0.5) / len(rows) == pytest.approx(tick.share, abs=0.02)


@given(st.floats(1e-40, 1e40), st.booleans())
def test_an_axis_holds_its_value_under_few_labels(highest, mirrored):
    axis = Axis.up_to(highest, mirrored=mirrored)
    assert 0.5 <= highest / axis.high <= 1 + 1e-9
    assert 3 <= len(axis.ticks) <= 9
    for share, text in axis.ticks:
        assert axis.share(float(text)) == pytest.approx(share)


def test_a_trend_leaves_an_outage_blank_and_hides_no_brief_fault():
    times = [*range(5000), 7000, *range(9000, 10_000)]
    points = [
        TrendPoint(time, Status.FAULT if time == 2002 else Status.HEALTHY, 1, 2, None, None, None)
        for time in times
    ]
    (chart,) = trends(points, 0, 10_000, 10_000, "g")
    assert chart.path.count("M") == 3
    assert chart.dots.count("M") == 1
    assert [span.share for span in chart.spans if span.kind is Status.FAULT] == [0.2]
    assert sum(span.width for span in chart.spans) == pytest.approx(0.6, abs=0.005)
