"""How a model's opinion meets evidence and baseline, and how a recording is summed up."""

import numpy as np
import pytest

from brinell.diagnosis.analyst import Analyst
from brinell.diagnosis.machine import Machine
from brinell.diagnosis.summary import summarise
from brinell.diagnosis.verdict import Opinion, Refusal, Status, Verdict
from brinell.simulator import Rig, Simulator
from tests.support.disturbances import blows
from tests.support.plant import ORDERS, RATE, assess, burst

NORMAL, FAULT, UNKNOWN = [Opinion("normal", 0.9)], [Opinion("B007", 0.8)], [Opinion("unknown", 0.3)]
REFUSED = Refusal("the rate is too low")
QUIET = Simulator(Rig(), RATE).burst(1)
STRIKING = Simulator(Rig(), RATE).burst(1, {"outer_race": 2})


def judge(frame, opinions, history=(), times=1):
    analyst = Analyst(Machine(learn=5, **ORDERS))
    for earlier in history:
        assess(analyst, QUIET, earlier)
    return [assess(analyst, frame, opinions) for _ in range(times)][-1]


@pytest.mark.parametrize(
    ("frame", "opinions", "expected"),
    [
        (QUIET, NORMAL, ("healthy", "normal", ())),
        (QUIET, FAULT, ("fault", "B007", ())),
        (QUIET, UNKNOWN, ("learning", "unknown", ())),
        (QUIET, REFUSED, ("learning", "unknown", ())),
        (STRIKING, FAULT, ("fault", "B007", ("outer_race",))),
        (STRIKING, NORMAL, ("fault", "unknown", ("outer_race",))),
        (STRIKING, REFUSED, ("fault", "unknown", ("outer_race",))),
        (burst(np.zeros(RATE)), NORMAL, ("bad_signal", "unknown", ())),
        (burst(QUIET.samples, rpm=0), FAULT, ("off", "unknown", ())),
    ],
)
def test_the_rule(frame, opinions, expected):
    verdict = judge(frame, opinions)
    assert (verdict.status, verdict.label, verdict.location) == expected


def test_evidence_gives_the_label_if_it_is_among_the_models_classes():
    opinion = Opinion("normal", 0.9, ("normal", "outer_race"))
    assert judge(STRIKING, [opinion]).label == "outer_race"


@pytest.mark.parametrize(("simulated", "status"), [(False, "fault"), (True, "learning")])
def test_a_fault_known_only_from_simulation_yields_to_another_cause(simulated, status):
    spikes = blows(Rig(rpm=1680), RATE, RATE, np.random.default_rng(0), 100 * 60 / 1680)
    opinions = [Opinion("outer_race", 0.9, simulated=simulated)]
    frame = Simulator(Rig(rpm=1680), RATE).burst(1)
    assert judge(frame, opinions).status == "fault"
    verdict = judge(burst(frame.samples + spikes, rpm=1680), opinions)
    assert verdict.status == status
    assert any("looks electrical" in reason for reason in verdict.reasons)


def test_the_models_word_is_among_the_reasons():
    assert judge(QUIET, FAULT).reasons[0] == "the model says B007 (80%)"
    assert "the model cannot judge: the rate is too low" in judge(QUIET, REFUSED).reasons


def test_a_rise_is_an_anomaly_though_the_model_says_normal():
    louder = burst(3 * QUIET.samples, rpm=QUIET.rpm)
    assert judge(louder, NORMAL, [NORMAL] * 5, times=3).status == "anomaly"


@pytest.mark.parametrize("history", [[UNKNOWN] * 5, [None] * 5])
def test_a_model_that_never_knew_the_machine_leaves_the_word_to_the_baseline(history):
    verdict = judge(QUIET, UNKNOWN, history, times=5)
    assert (verdict.status, verdict.label) == ("healthy", "unknown")


def test_a_model_that_stops_recognising_the_machine_is_an_anomaly():
    assert judge(QUIET, UNKNOWN, [NORMAL] * 5).status == "learning"
    verdict = judge(QUIET, UNKNOWN, [NORMAL] * 5, times=3)
    assert verdict.status == "anomaly"
    assert "no longer recognises" in verdict.reasons[0]


def test_a_fault_on_any_channel_outweighs_the_others():
    verdict = judge(burst(np.vstack([QUIET.samples] * 3)), NORMAL + FAULT + UNKNOWN)
    assert (verdict.channel, verdict.label, verdict.confidence) == ("y", "B007", 0.8)


KINDS = {
    "h": (Status.HEALTHY, "normal"),
    "l": (Status.LEARNING, "normal"),
    "?": (Status.LEARNING, "unknown"),
    "i": (Status.FAULT, "inner_race"),
    "u": (Status.FAULT, "unknown"),
    "a": (Status.ANOMALY, "unknown"),
    "b": (Status.BAD_SIGNAL, "unknown"),
    "o": (Status.OFF, "unknown"),
}


@pytest.mark.parametrize(
    ("measurements", "expected"),
    [
        ("i", "i"),
        ("hhhhihhhhh", "h"),
        ("hhhhhhiiii", "i"),
        ("uuuii", "i"),
        ("ooooooooii", "i"),
        ("h" * 100 + "i" * 10, "i"),
        ("hhhhhhhh??", "h"),
        ("???hh", "?"),
        ("hhbb", "b"),
        ("hhhhiiiaaa", "i"),
        ("hhhhhiabbb", "b"),
        ("hhhhhhhiab", "h"),
        ("ooo", "o"),
        ("l" * 10 + "h" * 100, "l"),
    ],
)
def test_a_recording_is_summed_up_by_its_worst_sustained_finding(measurements, expected):
    whole = summarise([Verdict(time, *KINDS[kind]) for time, kind in enumerate(measurements)])
    assert (whole.status, whole.label) == KINDS[expected]
    assert whole.time == measurements.index(expected)
