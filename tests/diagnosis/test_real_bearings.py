from collections import Counter
from statistics import median

import pytest

from tests.support.plant import Watched
from tests.support.recordings import IMS, ims_life, pronostia_lives, recordings


@pytest.fixture(scope="module")
def scored(data):
    return [recording for recording in recordings(data) if recording.diagnosable]


@pytest.mark.parametrize("speed_error", [-0.02, 0, 0.02])
def test_faults_are_located_with_no_model(scored, speed_error):
    grades = Counter(recording.grade(recording.diagnose(speed_error)) for recording in scored)
    assert grades["right"] >= 68
    assert grades["wrong"] <= 2
    assert grades["passed"] == 10


def test_a_far_quieter_repaired_machine_clears_its_alarm(scored):
    named = {recording.name: recording for recording in scored}
    faulty, repaired = named["OR8_900rpm"], named["normal_900rpm"]
    sensor = Watched(**faulty.orders)
    sensor.feed(faulty.measurements + repaired.measurements * 6)
    assert [change for _, change in sensor.changes] == ["raised", "cleared"]


def test_a_load_that_was_never_learned_raises_no_alarm(scored):
    loads = [r for r in scored if r.rig == "cwru" and r.location == "normal"]
    for learned in loads:
        sensor = Watched(learn=len(learned.measurements), **learned.orders)
        verdicts = sensor.feed(m for load in (learned, *loads) for m in load.measurements)
        assert (sensor.changes, verdicts[-1].status) == ([], "healthy")


def test_the_ims_bearing_is_warned_of_soon_after_its_first_signs(data):
    sensor = Watched(learn=60, **IMS)
    verdicts = sensor.feed(ims_life(data))
    (raised,) = sensor.when("raised")
    assert 500 <= raised <= 545
    assert {verdict.label for verdict in verdicts[570:700]} == {"outer_race"}
    assert [verdict.status for verdict in verdicts[-2:]] == ["off", "off"]
    assert sensor.track.alarm.active


def test_all_pronostia_bearings_are_warned_of(data):
    leads, early = [], 0
    for _, life in pronostia_lives(data):
        sensor = Watched(learn=60)
        sensor.feed(life)
        assert sensor.track.alarm.active
        leads.append(len(life) - sensor.when("raised")[-1])
        early += sensor.when("raised")[0] < len(life) / 10
    rms_rule_lead = 32.5
    assert len(leads) == 6
    assert early <= 1
    assert median(leads) >= 2 * rms_rule_lead
