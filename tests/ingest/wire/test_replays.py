"""What a program meets that publishes plain recordings, fast and more than once."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.wire import NOW, Bench

LENGTH, RATE = 10, 100
DURATION = LENGTH / RATE
SIGNALS = {
    "ramp": lambda n: [n * LENGTH + k for k in range(LENGTH)],
    "looped": lambda n: [n % 3 * LENGTH + k for k in range(LENGTH)],
    "one block": lambda n: list(range(LENGTH)),
    "constant": lambda n: [1] * LENGTH,
}
# By the message's number and the wall clock.
STAMPS = {
    "none": lambda n, now: None,
    "when sent": lambda n, now: now,
    "when sampled": lambda n, now: NOW + n * DURATION,
    "from zero": lambda n, now: n * DURATION,
}


def recording(count, start=0, first_seq=0):
    return [{"samples": SIGNALS["ramp"](start + n), "seq": first_seq + n} for n in range(count)]


def samples(messages):
    return [value for message in messages for value in message["samples"]]


def play(messages, interval=0.001, **table):
    bench = Bench(sample_rate=RATE, **table)
    for message in messages:
        bench.send(message)
        bench.wait(interval)
    bench.wait(2)
    return bench


@pytest.mark.parametrize("numbered", [True, False])
@pytest.mark.parametrize("stamp", STAMPS)
@pytest.mark.parametrize("signal", SIGNALS)
def test_a_fast_publisher_that_stalls_loses_no_sample(signal, stamp, numbered):
    bench, sent = Bench(sample_rate=RATE), []
    for n in range(150):
        facts = {"seq": n if numbered else None, "timestamp": STAMPS[stamp](n, bench.now)}
        sent.append({"samples": SIGNALS[signal](n)} | facts)
        bench.send(sent[-1])
        bench.wait(3 if n in (70, 148) else 0.001)
    assert (bench.stretches(), bench.drops) == ([samples(sent)], [])


def test_a_flushed_backlog_does_not_hide_a_later_loss():
    stamps = [n / 1000 for n in range(50)] + [0.05 + n * DURATION for n in (1, 2, 3, 5, 6)]
    ramp = SIGNALS["ramp"]
    bench = play({"samples": ramp(n), "timestamp": NOW + t} for n, t in enumerate(stamps))
    assert [len(stretch) // LENGTH for stretch in bench.stretches()] == [53, 2]


def test_a_stuck_sensor_with_a_coarse_clock_is_heard():
    bench = play({"samples": [1] * LENGTH, "timestamp": NOW + n // 10} for n in range(30))
    assert (bench.stretches(), bench.drops) == ([[1] * 300], [])


@pytest.mark.parametrize("interval", [0.001, DURATION, 1.5, 3])
@pytest.mark.parametrize("first_seq", [0, 1])
@pytest.mark.parametrize("count", [2, 24, 64, 65, 100])
def test_a_recording_played_again_is_a_restart(count, first_seq, interval):
    messages = recording(count, first_seq=first_seq)
    bench = play(messages * 3, interval)
    assert (bench.stretches(), bench.drops) == ([samples(messages)] * 3, [])


@settings(max_examples=150)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(1, 2)), max_size=6))
def test_any_playlist_is_analysed_whole_even_with_each_message_doubled(playlist):
    recordings = [recording(3 + 4 * which, start=100 * which) for which, _ in playlist]
    plays = zip(recordings, playlist, strict=True)
    sent = [message for each, (_, copies) in plays for message in each for _ in range(copies)]
    bench = play(sent)
    assert bench.stretches() == [samples(each) for each in recordings]
    assert bench.reasons == ["duplicate"] * (len(sent) - len(bench.deliveries))


def test_a_redelivery_from_the_start_is_no_restart_if_the_count_goes_on():
    messages = recording(12)
    bench = play(messages[:8] + messages)
    assert (bench.stretches(), bench.reasons) == ([samples(messages)], ["duplicate"] * 8)


def test_samples_with_the_same_date_never_count_twice():
    messages = [each | {"timestamp": NOW + each["seq"]} for each in recording(3)]
    assert play(messages * 2, interval=3).reasons == ["duplicate"] * 3


@pytest.mark.parametrize("facts", [{"seq": 0}, {"seq": 1}, {"timestamp": 0}])
@pytest.mark.parametrize(("interval", "bursts"), [(0.1, 1), (3, 3)])
def test_identical_bursts_count_if_they_are_well_apart(facts, interval, bursts):
    bench = play([{"samples": [1, 2]} | facts] * 3, interval, mode="burst")
    assert (len(bench.deliveries), bench.reasons) == (bursts, ["duplicate"] * (3 - bursts))


def test_a_burst_from_the_middle_of_a_count_is_a_duplicate_however_late():
    messages = recording(3)
    assert play([*messages, messages[1]], interval=600, mode="burst").reasons == ["duplicate"]


def test_waiting_repeats_are_bounded():
    bench = Bench(format="binary", sample_rate=RATE, header=4, fields={"seq": "<u4@0"})
    for _ in range(7):
        bench.send(np.zeros(100_000, "<f4").tobytes())
    assert bench.reasons == ["duplicate"] * 4
