import pytest
from hypothesis import given
from hypothesis import strategies as st

from brinell.alarms.alarm import Alarm, AlarmTiming
from brinell.diagnosis.verdict import Status, Verdict
from brinell.errors import BrinellError

VERDICTS = {
    ".": Verdict(0, Status.HEALTHY, "normal", indicators={"rms": 1}),
    "l": Verdict(0, Status.LEARNING, "normal", indicators={"rms": 1}),
    "?": Verdict(0, Status.LEARNING, "unknown", indicators={"rms": 1}),
    "a": Verdict(0, Status.ANOMALY, "unknown", indicators={"rms": 2}),
    "A": Verdict(0, Status.ANOMALY, "unknown", indicators={"rms": 9}),
    "f": Verdict(0, Status.FAULT, "ball", indicators={"rms": 2}),
    "F": Verdict(0, Status.FAULT, "ball", indicators={"rms": 9}),
    "g": Verdict(0, Status.FAULT, "inner_race", indicators={"rms": 2}),
    "o": Verdict(0, Status.OFF),
    "x": Verdict(0, Status.BAD_SIGNAL),
}


def play(story, alarm=None):
    alarm = alarm or Alarm(AlarmTiming())
    events = [(index, alarm.update(VERDICTS[letter])) for index, letter in enumerate(story, 1)]
    return [f"{index} {event.change} {event.verdict.label}" for index, event in events if event]


@pytest.mark.parametrize(
    ("story", "events"),
    [
        ("f" * 50, ["3 raised ball"]),
        ("f..f...f..f", []),
        ("f.f.f", ["5 raised ball"]),
        ("fff" + "." * 30, ["3 raised ball", "23 cleared normal"]),
        ("fff" + "l" * 20, ["3 raised ball", "23 cleared normal"]),
        ("fff" + ("." * 15 + "f") * 4, ["3 raised ball"]),
        ("fff" + "ox?" * 30, ["3 raised ball"]),
        ("aaafff", ["3 raised unknown", "6 escalated ball"]),
        ("fffFFFFFFFF", ["3 raised ball", "8 escalated ball"]),
        ("fffAAAAAAAA", ["3 raised ball", "8 escalated ball"]),
        ("fffFfFfFfF", ["3 raised ball"]),
        ("fffgfgfggggg", ["3 raised ball", "12 relabelled inner_race"]),
    ],
)
def test_events(story, events):
    assert play(story) == events


@given(st.lists(st.sampled_from([*VERDICTS, "." * 20, "fff"])).map("".join))
def test_raised_and_cleared_alternate(story):
    changes = [event.split()[1] for event in play(story)]
    edges = [change for change in changes if change in ("raised", "cleared")]
    assert edges == (["raised", "cleared"] * len(edges))[: len(edges)]


def test_a_shelved_sensor_raises_when_the_shelving_ends():
    alarm = Alarm(AlarmTiming())
    alarm.shelve(100, VERDICTS["."])
    assert play("f" * 10, alarm) == []
    alarm.unshelve(VERDICTS["f"])
    assert play("f", alarm) == ["1 raised ball"]


def test_an_escalation_needs_a_new_acknowledgement():
    alarm = Alarm(AlarmTiming())
    with pytest.raises(BrinellError, match="no active alarm"):
        alarm.acknowledge()
    play("aaa", alarm)
    alarm.acknowledge()
    assert alarm.active.acknowledged
    play("fff", alarm)
    assert not alarm.active.acknowledged
