from dataclasses import replace

import numpy as np
import pytest
from msgspec import msgpack

from brinell.diagnosis.analyst import REMEMBERED_CHANNELS, Analyst
from brinell.diagnosis.baseline import MAX_REGIMES
from brinell.diagnosis.machine import Machine
from brinell.diagnosis.snapshot import decode
from brinell.errors import BrinellError
from brinell.simulator import Rig, Simulator
from tests.support.plant import ORDERS, RATE, Watched, assess, burst, healthy_minutes, knocked, tone

LEARN = 20


@pytest.fixture
def bursts():
    """Bursts of 0.1 s from one machine; with no speed unless one is asked for."""
    simulator = Simulator(Rig(), RATE)

    def take(count, gain=1.0, faults=None, rpm=None, added=0.0):
        frames = (simulator.burst(0.1, faults, rpm) for _ in range(count))
        return [burst(gain * frame.samples + added, rpm=rpm) for frame in frames]

    return take


@pytest.fixture
def learned(bursts):
    sensor = Watched(learn=LEARN)
    sensor.feed(bursts(LEARN))
    return sensor


def statuses(verdicts):
    return [verdict.status for verdict in verdicts]


def test_healthy_needs_a_learned_baseline(bursts):
    verdicts = Watched(learn=LEARN).feed(bursts(LEARN + 5))
    assert statuses(verdicts) == ["learning"] * LEARN + ["healthy"] * 5


def test_a_sustained_rise_is_an_anomaly_that_names_its_band(learned, bursts):
    verdicts = learned.feed(bursts(5, added=tone(1000, 0.08, 0.1)))
    assert learned.changes == [(LEARN + 4, "raised")]
    assert (verdicts[-1].status, verdicts[-1].label) == ("anomaly", "unknown")
    assert verdicts[-1].reasons[0].startswith("the level from 750 to 1500 Hz is")
    learned.feed(bursts(20))
    assert learned.when("cleared") == [LEARN + 24]


def test_knocks_raise_no_alarm(learned, bursts):
    rng = np.random.default_rng(0)
    learned.feed(knocked(f, Rig(), rng) if i % 3 else f for i, f in enumerate(bursts(30)))
    assert "anomaly" not in statuses(learned.verdicts)


def test_a_slowly_growing_fault_is_not_learned_as_normal(learned, bursts):
    learned.feed(frame for step in range(600) for frame in bursts(1, gain=1 + step / 400))
    assert len(learned.when("raised")) == 1
    assert learned.track.alarm.active


def test_impacts_that_start_during_learning_are_an_anomaly(bursts):
    sensor = Watched()
    sensor.feed(bursts(10) + bursts(10, faults={"outer_race": 3}))
    assert sensor.changes == [(14, "raised")]


def test_a_slow_rise_of_the_highest_frequencies_during_learning_is_an_anomaly(bursts):
    hiss = np.diff(np.random.default_rng(0).normal(size=(300, RATE // 10 + 6)), 6)
    sensor = Watched()
    sensor.feed(bursts(1, added=step * 2e-5 * noise)[0] for step, noise in enumerate(hiss))
    assert len(sensor.when("raised")) == 1
    assert "4500 to 6000 Hz" in sensor.verdicts[-1].reasons[0]


def test_more_load_during_learning_is_learned(bursts):
    sensor = Watched(learn=LEARN)
    sensor.feed(bursts(10) + bursts(20, gain=2.5) + bursts(10))
    assert sensor.changes == []
    assert set(statuses(sensor.verdicts[LEARN:])) == {"healthy"}


def test_learning_starts_over_if_the_machine_was_at_rest(bursts):
    sensor = Watched(learn=LEARN)
    sensor.feed(bursts(15, gain=0.01) + bursts(30) + bursts(3, gain=0.01))
    assert sensor.changes == []
    assert statuses(sensor.verdicts[-4:]) == ["healthy", "off", "off", "off"]


def test_each_speed_range_has_its_own_baseline(bursts):
    sensor = Watched(learn=LEARN)
    sensor.feed(bursts(LEARN, rpm=600))
    fast = sensor.feed(bursts(LEARN + 1, rpm=2400))
    assert statuses(fast) == ["learning"] * LEARN + ["healthy"]
    assert sensor.feed(bursts(1, rpm=610))[0].status == "healthy"
    assert sensor.feed(bursts(3, gain=3, rpm=600))[-1].status == "anomaly"


def test_a_fault_is_not_learned_at_a_new_speed(bursts):
    sensor = Watched(learn=LEARN)
    sensor.feed(bursts(LEARN, rpm=1800))
    assert sensor.feed(bursts(40, gain=4, rpm=1600))[-1].status == "anomaly"


def test_a_speed_with_no_baseline_does_not_clear_an_alarm(bursts):
    sensor = Watched(learn=LEARN)
    sensor.feed(bursts(LEARN, rpm=1800) + bursts(5, gain=3, rpm=1800) + bursts(40, rpm=1200))
    assert sensor.changes == [(LEARN + 4, "raised")]


def test_a_tone_may_cross_a_band_edge_within_a_speed_range(bursts):
    sensor = Watched(learn=LEARN)
    sensor.feed(bursts(LEARN, rpm=1760, added=tone(1760 / 60 * 50, 1, 0.1)))
    verdicts = sensor.feed(bursts(5, rpm=1830, added=tone(1830 / 60 * 50, 1, 0.1)))
    assert set(statuses(verdicts)) == {"healthy"}


def test_nothing_is_learned_under_an_alarm(bursts):
    analyst = Analyst(Machine(learn=5))
    assert {assess(analyst, frame, alarmed=True).status for frame in bursts(9)} == {"learning"}
    assert analyst.revision == 0


def test_relearning_accepts_a_new_normal(learned, bursts):
    learned.feed(bursts(5, gain=3))
    learned.track.analyst.relearn()
    assert learned.feed(bursts(20 + LEARN + 1, gain=3))[-1].status == "healthy"


def test_a_change_of_rate_or_unit_is_learned_afresh(learned, bursts):
    (frame,) = bursts(1)
    changed = [replace(frame, rate=RATE * 2), replace(frame, unit=None)]
    assert statuses(learned.feed(changed)) == ["learning", "learning"]
    assert learned.feed([replace(frame, rate=RATE * 1.04)])[0].status == "healthy"


@pytest.mark.parametrize("stored_after", [0, 7, 150, 160])
def test_a_restored_analyst_gives_the_same_verdicts(bursts, stored_after):
    frames = bursts(165) + bursts(4, gain=3) + bursts(2, gain=0.01)
    original, restored = Analyst(Machine(learn=160)), Analyst(Machine(learn=160))
    for frame in frames[:stored_after]:
        assess(original, frame)
    restored.restore(original.snapshot())
    for frame in frames[stored_after:]:
        assert assess(restored, frame) == assess(original, frame)


def test_the_revision_rises_when_learning_completes_and_then_rests(bursts):
    analyst = Analyst(Machine(learn=25))
    revisions = []
    for frame in bursts(100):
        assess(analyst, frame)
        revisions.append(analyst.revision)
    assert revisions[23] < revisions[24] == revisions[-1] <= 3


def rewritten(stored, **fields):
    memory = msgpack.decode(stored)
    memory["channels"][""]["regimes"][0].update(fields)
    return msgpack.encode(memory)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda stored: stored[:-9], "damaged"),
        (lambda stored: rewritten(stored, quantiles=bytes(8)), "damaged"),
        (lambda stored: rewritten(stored, quantiles=None), "no measurements"),
        (lambda stored: rewritten(stored, depths=b"\xff" * 96), "not finite"),
        (lambda stored: rewritten(stored, rate=0.0), "damaged"),
        (lambda stored: msgpack.encode({"version": 2}), "format 2"),
    ],
)
def test_a_bad_snapshot_is_refused_and_changes_nothing(learned, bursts, damage, message):
    analyst = learned.track.analyst
    with pytest.raises(BrinellError, match=message):
        analyst.restore(damage(analyst.snapshot()))
    assert learned.feed(bursts(1))[0].status == "healthy"


def test_memory_is_bounded_and_a_learned_baseline_outlasts_stray_speeds(bursts):
    sensor = Watched(learn=LEARN)
    sensor.feed(bursts(LEARN, rpm=100))
    (frame,) = bursts(1, rpm=100)
    sensor.feed(replace(frame, rate=RATE * 1.2**step) for step in range(1, 20))
    sensor.feed(replace(frame, rpm=100 * 1.11**step) for step in range(1, 60))
    assert sensor.feed([frame])[0].status == "healthy"
    assert len(decode(sensor.track.analyst.snapshot()).channels[""].regimes) == MAX_REGIMES
    sensor.feed(replace(frame, channels=(str(name),)) for name in range(50))
    assert len(decode(sensor.track.analyst.snapshot()).channels) == REMEMBERED_CHANNELS


@pytest.mark.parametrize("tachometer", [True, False])
def test_two_healthy_days_raise_no_alarm(tachometer):
    frames = healthy_minutes(Simulator(Rig(), RATE), 2880, 0.1, np.random.default_rng(1))
    sensor = Watched(learn=60, **ORDERS)
    verdicts = sensor.feed(f if tachometer else replace(f, rpm=None) for f in frames)
    assert sensor.changes == []
    assert {"off", "healthy"} <= set(statuses(verdicts))
