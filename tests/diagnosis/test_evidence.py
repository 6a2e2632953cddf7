from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from pydantic import ValidationError

from brinell.diagnosis.envelope_view import envelope_view
from brinell.diagnosis.lines import Comb
from brinell.diagnosis.machine import Machine
from brinell.diagnosis.summary import summarise
from brinell.simulator import Orders, Part, Rig, Simulator
from tests.benchmarks.strangers import SETTINGS, watch
from tests.support.faults import fault_signal
from tests.support.plant import ORDERS, RATE, Watched, burst, tone

GEOMETRY_6205 = {"balls": 9, "ball_diameter": 7.94, "pitch_diameter": 39.04}


def stream(seconds, faults=None, rpm=1800, rate=RATE):
    simulator = Simulator(Rig(rpm=rpm), rate)
    return [simulator.stream(1, faults) for _ in range(seconds)]


def says(verdict, words):
    return any(words in reason for reason in verdict.reasons)


@pytest.mark.parametrize("speed_error", [0.98, 1.0, 1.02])
@pytest.mark.parametrize("part", Part)
def test_a_clear_fault_is_named_and_raises_one_alarm_while_learning(part, speed_error):
    sensor = Watched(**ORDERS)
    verdicts = sensor.feed(replace(m, rpm=m.rpm * speed_error) for m in stream(12, {part: 1.5}))
    assert {(v.status, v.label, v.location) for v in verdicts} == {("fault", part, (part,))}
    assert sensor.changes == [(2, "raised")]
    assert verdicts[-1].reasons[0].startswith(part.words)
    assert ("sidebands" in verdicts[-1].reasons[0]) == (part != "outer_race")


def test_finding_nothing_is_learning_with_the_label_normal():
    verdicts = Watched(**ORDERS).feed(stream(5))
    assert {(v.status, v.label, v.location) for v in verdicts} == {("learning", "normal", ())}


@pytest.mark.parametrize("other", ["inner_race", "ball"])
def test_a_compound_fault_lists_both_parts(other):
    verdict = Watched(**ORDERS).feed(stream(4, {"outer_race": 1.5, other: 1.5}))[-1]
    assert set(verdict.location) == {"outer_race", other}


def test_strictly_periodic_impacts_with_no_noise_are_found():
    rig = Rig(slip=0, jitter=0, scatter=0)
    frame = burst(fault_signal(rig, RATE, RATE, {"outer_race": 1}), rpm=1800)
    assert Watched(**ORDERS).feed([frame])[0].location == ("outer_race",)


def test_the_alarm_clears_within_30_measurements_of_a_repair():
    sensor = Watched(**ORDERS)
    sensor.feed(stream(8, {"outer_race": 50}) + stream(30))
    assert sensor.changes == [(2, "raised"), (27, "cleared")]


def test_one_odd_measurement_does_not_linger_into_an_alarm():
    sensor = Watched(**ORDERS)
    sensor.feed(stream(3) + stream(1, {"outer_race": 10}) + stream(5))
    assert sensor.changes == []


def test_a_slow_shaft_is_gathered_until_it_has_turned_8_times():
    verdicts = Watched(**ORDERS).feed(stream(12, {"inner_race": 1}, rpm=66))
    assert [verdict.label for verdict in verdicts] == ["unknown"] * 7 + ["inner_race"] * 5
    assert says(verdicts[3], "gathered 4 of 8 revolutions")
    assert summarise(verdicts[:8]).label == "inner_race"


def test_evidence_abstains_during_a_ramp_and_the_alarm_stays():
    simulator, sensor = Simulator(Rig(), RATE), Watched(**ORDERS)
    sensor.feed(simulator.stream(1, {"outer_race": 2}) for _ in range(4))
    speeds = 1800 * 0.96 ** np.arange(1, 26)
    ramp = sensor.feed(simulator.stream(1, {"outer_race": 2}, rpm) for rpm in speeds)
    assert all(says(v, "the speed is changing") and not v.location for v in ramp)
    steady = sensor.feed(simulator.stream(1, {"outer_race": 2}, speeds[-1]) for _ in range(3))
    assert steady[-1].label == "outer_race"
    assert sensor.changes == [(2, "raised")]


def test_bursts_may_each_have_their_own_speed():
    simulator = Simulator(Rig(), 25_600)
    bursts = [simulator.burst(1, {"inner_race": 2}, rpm) for rpm in (900, 2400, 1500, 3000)]
    assert {verdict.label for verdict in Watched(**ORDERS).feed(bursts)} == {"inner_race"}


@pytest.mark.parametrize(
    ("frame", "reason"),
    [
        (replace(stream(1)[0], rpm=None), "speed is not known"),
        (replace(stream(1)[0], rpm=2.0), "less than 10 rpm"),
        (stream(1, rate=800)[0], "800 Hz is too low"),
        (Simulator(Rig(), RATE).burst(0.1), "a burst holds 3.0 of the 8 revolutions"),
    ],
)
def test_an_abstention_gives_its_reason(frame, reason):
    assert says(Watched(**ORDERS).feed([frame])[0], reason)


@pytest.mark.parametrize("per_revolution", [1, 2, 3, 5])
def test_impacts_locked_to_the_shaft_are_no_bearing_fault(per_revolution):
    rub = Rig(orders=Orders(per_revolution), slip=0, jitter=0)
    frames = [
        burst(m.samples + fault_signal(rub, RATE, RATE, {"outer_race": 0.2}, seed), rpm=1800)
        for seed, m in enumerate(stream(5))
    ]
    verdicts = Watched(bpfo=3.053, bpfi=4.947, bsf=1.994).feed(frames)
    assert not any(verdict.location for verdict in verdicts)


def test_two_tones_that_beat_at_a_fault_frequency_are_no_fault():
    beat = tone(2000) + tone(2000 + 3.5848 * 30)
    frames = [burst(m.samples + beat, rpm=1800) for m in stream(5)]
    assert not any(verdict.location for verdict in Watched(**ORDERS).feed(frames))


@pytest.mark.parametrize(
    ("setting", "seed"),
    [("gear mesh", 68), ("gear mesh", 138), ("mains hum", 46), ("mains hum", 147), ("rub", 87)],
)
def test_lines_that_fall_on_fault_frequencies_by_chance_are_no_fault(setting, seed):
    assert not any(verdict.location for verdict in watch(SETTINGS[setting], seed, {}).verdicts)


@pytest.mark.parametrize("faults", [{}, {"outer_race": 1.5}])
def test_a_settled_answer_is_seldom_searched_again_yet_a_new_fault_shows_at_once(faults):
    simulator, sensor = Simulator(Rig(), RATE), Watched(**ORDERS)
    with patch.object(Comb, "search", autospec=True, side_effect=Comb.search) as search:
        steady = sensor.feed(simulator.stream(1, faults) for _ in range(26))
    assert {verdict.location for verdict in steady} == {tuple(faults)}
    assert search.call_count <= 9
    worse = sensor.feed(simulator.stream(1, {**faults, "inner_race": 2}) for _ in range(2))
    assert "inner_race" in worse[-1].location


def test_a_sudden_loud_fault_is_not_diluted_by_earlier_spectra():
    sensor = Watched(**ORDERS)
    loud = [replace(m, samples=5 * m.samples) for m in stream(3, {"outer_race": 0.6})]
    sensor.feed(stream(8) + loud)
    assert sensor.changes == [(10, "raised")]


def test_a_faint_fault_counts_once_it_has_outgrown_the_baseline():
    faint = stream(10, {"outer_race": 0.4})
    assert not any(verdict.location for verdict in Watched(**ORDERS).feed(faint))
    assert Watched(learn=20, **ORDERS).feed(stream(20) + faint)[-1].label == "outer_race"


def test_geometry_gives_the_published_orders():
    orders = Machine(geometry=GEOMETRY_6205).orders
    assert (orders.bpfo, orders.bpfi, orders.bsf) == pytest.approx(tuple(ORDERS.values()), rel=1e-3)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"bpfo": 107.4}, "less than or equal to 100"),
        ({"bpfo": 3.5, "geometry": GEOMETRY_6205}, "not both"),
        ({"geometry": GEOMETRY_6205 | {"pitch_diameter": 1.537}}, "same unit"),
        ({"bpfo": 5.4152, "bpfi": 3.5848}, "swapped"),
    ],
)
def test_impossible_bearings_are_refused(settings, message):
    with pytest.raises(ValidationError, match=message):
        Machine(**settings)


def test_the_view_shows_the_band_and_lines_of_the_fault():
    frame = Simulator(Rig(), RATE).burst(4, {"outer_race": 1})
    view = envelope_view(frame, Rig().orders)
    found = [mark for mark in view.marks if mark.found]
    assert [(mark.part, mark.harmonic) for mark in found] == [("outer_race", h) for h in (1, 2, 3)]
    assert view.frequencies[view.depths.argmax()] == pytest.approx(found[0].frequency, rel=0.02)
    assert view.band[1] > 2700
    assert envelope_view(replace(frame, rpm=None), Rig().orders).marks == ()
    assert envelope_view(burst(np.zeros(1000)), Rig().orders) is None
