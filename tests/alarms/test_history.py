from contextlib import closing

import numpy as np
import pytest

from brinell.alarms.alarm import Alarm, AlarmTiming
from brinell.alarms.captures import export_captures
from brinell.alarms.history import TREND_SECONDS, Cause, History
from brinell.alarms.recorder import Recorder
from brinell.diagnosis.verdict import Status, Verdict
from brinell.ingest.frame import Continuity, Frame, Unit
from brinell.ingest.manifest import read_manifest
from brinell.pipeline import Outcome

NOW = 1_800_000_000.0
STATUSES = {".": Status.HEALTHY, "f": Status.FAULT}


@pytest.fixture
def history(tmp_path):
    with closing(History(tmp_path, cap_mb=1)) as history:
        yield history


def record(history, story, sensor="pump", now=NOW):
    """Measurement n is a second of two channels, filled with n and -n. A capital asks for it."""
    recorder, alarm = Recorder(history, now), Alarm(AlarmTiming())
    for n, letter in enumerate(story):
        samples = np.full((2, 1000), [[n], [-n]], np.float32)
        frame = Frame(samples, 1000, n, Unit.G, 1500, ("x", "y"), Continuity.CONTINUES)
        verdict = Verdict(n, STATUSES[letter.lower()], channel="y", indicators={"rms": float(n)})
        if letter.isupper():
            recorder.start(sensor, Cause.REQUEST, verdict, now + n)
        outcome = Outcome(sensor, frame, verdict, alarm.update(verdict))
        recorder.observe(outcome, alarm.engaged, now + n)
    recorder.write(now + len(story))


def captured(history):
    return [
        (capture.cause, [frame.time for frame in history.waveforms(capture.id)])
        for capture in history.captures()
    ]


def test_a_capture_holds_the_lead_up_and_only_one_condition(history):
    record(history, "..." + "f" * 9)
    assert captured(history) == [(Cause.HEALTHY, [0, 1, 2]), (Cause.ALARM, [3, 4, 5, 6, 7, 8, 9])]


def test_a_lead_up_is_not_joined_across_a_requested_capture(history):
    record(history, "fFff")
    assert captured(history) == [(Cause.REQUEST, [1]), (Cause.ALARM, [2, 3])]


def test_healthy_samples_are_daily_even_across_restarts(history):
    for hours in (0, 1, 25):
        record(history, "." * 9, now=NOW + hours * 3600)
    assert captured(history) == [(Cause.HEALTHY, [0, 1, 2, 3, 4])] * 2


def test_the_cap_holds_and_spares_labelled_captures(history, tmp_path):
    record(history, "f" * 9, sensor="first")
    history.label(history.captures()[0].id, "ball")
    for number in range(40):
        record(history, "f" * 9, sensor=f"pump-{number}")
    sensors = [capture.sensor for capture in history.captures()]
    assert (sensors[0], sensors[-1]) == ("first", "pump-39")
    assert "pump-0" not in sensors
    assert sum(file.stat().st_size for file in tmp_path.iterdir()) <= 1e6


def test_a_trend_keeps_each_periods_loudest_point_and_worst_status(history):
    record(history, ".f..")
    record(history, "..", now=NOW + TREND_SECONDS)
    trend = history.trend("pump", NOW - 86_400, NOW + 86_400)
    assert [(point.status, point.rms) for point in trend] == [("fault", 3), ("healthy", 1)]


def test_every_channel_of_a_capture_labelled_normal_is_exported(history, tmp_path):
    record(history, "ffff")
    history.label(history.captures()[0].id, "Normal")
    manifest = export_captures(history, history.captures(), {}, tmp_path / "out")
    assert [entry.label for entry in read_manifest(manifest)] == ["normal", "normal"]


def test_an_export_reads_back_as_a_manifest(history, tmp_path):
    record(history, "..ffff", sensor="=../pump")
    history.label(history.captures()[1].id, "ball")
    orders = {"=../pump": {"bpfo": 3.5}}
    manifest = export_captures(history, history.captures(), orders, tmp_path / "out")

    entries = read_manifest(manifest)
    assert [entry.label for entry in entries] == ["normal", "normal", "ball"]
    assert (entries[2].rpm, entries[2].bpfo, entries[2].bearing) == (1500, 3.5, "=../pump")
    (frame,) = entries[2].frames()
    assert frame.samples[0, ::1000].tolist() == [-2, -3, -4, -5]
    assert frame.unit is Unit.G
