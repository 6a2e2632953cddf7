import json
from dataclasses import asdict, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from brinell.diagnosis.envelope_view import envelope_view
from brinell.ingest.frame import MAX_RATE, MIN_RATE, Continuity
from brinell.simulator import Rig, Simulator
from tests.support.plant import ORDERS, RATE, Watched, burst, knocked, tone

LEARN = 10
NOISE = np.random.default_rng(0).normal(size=RATE)
SECONDS = np.arange(RATE) / RATE


def running(count, faults=None, seed=0):
    simulator = Simulator(Rig(), RATE, seed)
    return [simulator.burst(1, faults) for _ in range(count)]


def changed(frames, change):
    return [burst(change(frame.samples[0]), rpm=frame.rpm) for frame in frames]


@pytest.fixture
def learned():
    sensor = Watched(learn=LEARN, **ORDERS)
    sensor.feed(running(LEARN))
    return sensor


BROKEN = {
    "flat line": (lambda x: 0 * x + 0.98, "bad_signal"),
    "part of the measurement": (lambda x: np.where(SECONDS < 0.6, x, 0), "bad_signal"),
    "clipped": (lambda x: np.clip(x, -0.08, 0.08), "bad_signal"),
    "ski slope": (lambda x: x + np.exp(-3 * SECONDS), "bad_signal"),
    "too few": (lambda x: x[:10], "bad_signal"),
    "has stopped": (lambda x: 1 + 0.002 * NOISE, "off"),
    "has come off": (lambda x: 1 + np.round(0.4 * NOISE) / 256, "off"),
}


@pytest.mark.parametrize("reason", BROKEN)
def test_a_silent_or_broken_sensor_never_reads_as_healthy(learned, reason):
    change, status = BROKEN[reason]
    verdicts = learned.feed(changed(running(6), change))
    assert {(verdict.status, verdict.label) for verdict in verdicts} == {(status, "unknown")}
    assert reason in verdicts[0].reasons[0]
    assert learned.changes == []


@pytest.mark.parametrize("history", [0, LEARN])
@pytest.mark.parametrize("reason", BROKEN)
def test_a_silent_or_broken_sensor_clears_no_alarm(reason, history):
    sensor = Watched(learn=LEARN, **ORDERS)
    sensor.feed(running(history) + running(4, {"outer_race": 2}))
    sensor.feed(changed(running(1), BROKEN[reason][0]) * 25)
    assert sensor.changes == [(history + 2, "raised")]


@pytest.mark.parametrize("reason", BROKEN)
def test_a_silent_or_broken_sensor_is_not_learned(reason):
    sensor = Watched(learn=LEARN)
    sensor.feed(running(LEARN - 1) + changed(running(5), BROKEN[reason][0]))
    assert [verdict.status for verdict in sensor.feed(running(2))] == ["learning", "healthy"]


def test_off_by_zero_speed_or_the_users_threshold_but_never_by_a_fixed_level():
    (frame,) = running(1)
    assert Watched().feed([replace(frame, rpm=0.0)])[0].status == "off"
    assert Watched(off_below=0.1).feed([frame])[0].status == "off"
    assert Watched(off_below=0.01).feed([frame])[0].status == "learning"
    assert Watched(learn=3).feed(changed(running(4), lambda x: x / 1e6))[-1].status == "healthy"


def test_a_knock_on_a_stopped_machine_is_still_off(learned):
    still = burst(0.001 * NOISE, rpm=1800)
    rng = np.random.default_rng(0)
    verdicts = learned.feed(knocked(still, Rig(), rng) for _ in range(20))
    assert {verdict.status for verdict in verdicts} == {"off"}


@pytest.mark.parametrize(
    "samples",
    [
        tone(1000),
        tone(50) + tone(150, 0.3),
        np.round(tone(10, 100)),
        1 + np.round(0.5 * NOISE) / 256,
        np.round(NOISE * 0.03, 2),
    ],
    ids=["tone", "periodic", "rounded tone", "still MEMS", "rounded noise"],
)
def test_clean_but_unusual_signals_are_not_bad(samples):
    assert Watched().feed([burst(samples)])[0].status == "learning"


def test_a_bearing_that_clips_the_sensor_is_still_a_fault():
    sensor = Watched(**ORDERS)
    verdicts = sensor.feed(changed(running(4, {"outer_race": 5}), lambda x: np.clip(x, -0.5, 0.5)))
    assert sensor.changes == [(2, "raised")]
    assert (verdicts[-1].label, verdicts[-1].clipped) == ("outer_race", True)


@pytest.mark.parametrize("learn", [LEARN, 1000])
def test_a_level_that_rises_into_clipping_is_an_anomaly(learn):
    sensor = Watched(learn=learn)
    sensor.feed(running(LEARN) + changed(running(6), lambda x: np.clip(8 * x, -0.6, 0.6)))
    assert sensor.changes == [(LEARN + 4, "raised")]
    assert (sensor.verdicts[-1].status, sensor.verdicts[-1].clipped) == ("anomaly", True)


def test_the_worst_channel_speaks_and_one_silent_axis_is_no_stop():
    def axes(*gains, faults=None):
        parts = [running(1, faults if axis == 2 else None, axis)[0].samples for axis in range(3)]
        return burst(np.vstack(parts) * np.array(gains)[:, None], rpm=1800)

    sensor = Watched(learn=LEARN, **ORDERS)
    sensor.feed([axes(1, 1, 1)] * LEARN)
    frames = [axes(1, 0.01, 1), axes(0.01, 0.01, 0.3), axes(0, 1, 1, faults={"ball": 2})]
    silent, stopped, faulty = sensor.feed(frames)
    assert (silent.status, silent.channel) == ("bad_signal", "y")
    assert stopped.status == "off"
    assert (faulty.status, faulty.channel, faulty.label) == ("fault", "z", "ball")


@pytest.mark.filterwarnings("error")
@settings(max_examples=300)
@given(
    pattern=arrays(
        np.float32,
        st.integers(1, 40),
        elements=st.floats(width=32, allow_nan=False, allow_infinity=False),
    ),
    length=st.integers(1, 3000),
    noise=st.sampled_from([0, 1e-42, 1e-20, 1, 1e30]),
    rate=st.sampled_from([MIN_RATE, 800, RATE, MAX_RATE]),
    rpm=st.sampled_from([None, 0, 1e-9, 10, 90, 1800, 1e5, 1e12]),
    continuity=st.sampled_from(Continuity),
)
def test_any_finite_samples_get_a_finite_verdict(pattern, length, noise, rate, rpm, continuity):
    samples = np.resize(pattern, length) + np.float32(noise) * NOISE[:length]
    frame = replace(burst(np.clip(samples, -3e38, 3e38), rate, rpm=rpm), continuity=continuity)
    sensor = Watched(learn=2, machine_class="large_rigid", **ORDERS)
    for verdict in sensor.feed([frame] * 4):
        json.dumps(asdict(verdict), allow_nan=False)
        assert 0 <= verdict.confidence <= 1
    sensor.track.analyst.restore(sensor.track.analyst.snapshot())
    view = envelope_view(frame, Rig().orders)
    assert view is None or np.isfinite(view.depths).all()
