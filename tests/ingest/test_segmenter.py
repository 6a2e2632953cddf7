import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from brinell.ingest.frame import Continuity, Frame
from brinell.ingest.segmenter import Segmenter, measurements

RATE = 100


def ramp(start, stop, continuity=Continuity.CONTINUES, rate=RATE, **details):
    samples = np.arange(start, stop, dtype=np.float32)[None]
    return Frame(samples, rate, start / rate, continuity=continuity, **details)


def spans(frames):
    return [(int(frame.samples[0, 0]), int(frame.samples[0, -1]) + 1) for frame in frames]


@given(st.lists(st.tuples(st.integers(1, 260), st.booleans()), max_size=30))
def test_no_measurement_spans_a_gap_and_every_sample_is_accounted_for(pieces):
    segmenter, cut, position = Segmenter(), [], 0
    for length, after_gap in pieces:
        position += 7 * after_gap
        continuity = Continuity.START if after_gap else Continuity.CONTINUES
        cut += segmenter.push(ramp(position, position + length, continuity))
        position += length
    cut += segmenter.finish()

    for frame in cut:
        assert (np.diff(frame.samples) == 1).all()
        assert 0.9 <= frame.duration <= 1.0
        assert abs(frame.time * RATE - frame.samples[0, 0]) < 1e-6
    total = sum(length for length, _ in pieces)
    assert sum(frame.length for frame in cut) + segmenter.discarded == total


def test_a_change_of_rate_starts_anew():
    segmenter = Segmenter()
    segmenter.push(ramp(0, 60))
    assert spans(segmenter.push(ramp(60, 260, rate=200))) == [(60, 260)]
    assert segmenter.discarded == 60


def test_the_speed_is_the_mean_over_the_samples():
    segmenter = Segmenter()
    segmenter.push(ramp(0, 25, rpm=1000))
    (measurement,) = segmenter.push(ramp(25, 150, rpm=2000))
    assert measurement.rpm == 1750


def test_a_recording_keeps_its_short_stretches_whole():
    start = Continuity.START
    frames = [ramp(0, 20, start), ramp(20, 44), ramp(50, 290, start), ramp(300, 395, start)]
    cut = list(measurements([*frames, ramp(400, 410, Continuity.BURST)]))
    assert spans(cut) == [(0, 44), (50, 150), (150, 250), (300, 395), (400, 410)]
    assert [frame.continuity.name for frame in cut[:3]] == ["BURST", "START", "CONTINUES"]
