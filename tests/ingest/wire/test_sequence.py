import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brinell.ingest.frame import Continuity
from tests.support.wire import NOW, Bench

LENGTH, RATE = 10, 100
DURATION = LENGTH / RATE


def part(n, **facts):
    """The nth piece of a ramp, in which any splice shows as a step."""
    return {"samples": list(range(n * LENGTH, (n + 1) * LENGTH)), "sample_rate": RATE, **facts}


def numbered(n):
    return part(n, seq=n)


def stamped(n):
    return part(n, timestamp=NOW + 0.01 + n * DURATION)


def play(messages, **table):
    bench = Bench(**table)
    for message in messages:
        bench.send(message)
    bench.wait()
    return bench


def pieces(bench):
    return [[int(value) // LENGTH for value in each[::LENGTH]] for each in bench.stretches()]


@pytest.mark.parametrize("make", [numbered, stamped])
@pytest.mark.parametrize(
    ("order", "expected", "reasons"),
    [
        ([0, 1, 1, 2, 0, 3], [[0, 1, 2, 3]], ["duplicate"] * 2),
        ([0, 3, 2, 1, 4], [[0, 1, 2, 3, 4]], []),
        ([0, 2, 2, 1], [[0, 1, 2]], ["duplicate"]),
        ([0, 1, 3, 4, 6], [[0, 1], [3, 4], [6]], []),
        ([0, *range(2, 30), 1, 30], [[0], [*range(2, 31)]], ["late"]),
        ([0, 9999, 1, 2], [[0], [9999], [1, 2]], []),
    ],
)
def test_order_is_restored_and_gaps_are_marked(make, order, expected, reasons):
    bench = play(map(make, order))
    assert (pieces(bench), bench.reasons) == (expected, reasons)


@pytest.mark.parametrize("size", [2**8, 2**16, 2**32])
def test_a_counter_may_wrap_even_out_of_order(size):
    bench = play(part(n, seq=(size - 3 + n) % size) for n in [0, 1, 3, 2, 4, 5])
    assert pieces(bench) == [[0, 1, 2, 3, 4, 5]]


@pytest.mark.parametrize("before", [1, 3, 250, 300])
def test_a_reboot_starts_anew_and_loses_nothing(before):
    bench = play([*map(numbered, range(before)), *(part(500 + n, seq=n) for n in range(9))])
    assert (pieces(bench), bench.drops) == ([[*range(before)], [*range(500, 509)]], [])


def test_the_same_recording_can_be_replayed_twice():
    bench = play(part(n % 5, seq=n % 5, timestamp=NOW + n * DURATION) for n in range(10))
    assert pieces(bench) == [[0, 1, 2, 3, 4]] * 2


def test_a_retry_with_a_new_timestamp_is_a_duplicate():
    bench = play(part(n, seq=n, timestamp=NOW + t) for n, t in [(0, 0), (0, 0.05), (1, 0.1)])
    assert (pieces(bench), bench.reasons) == ([[0, 1]], ["duplicate"])


@pytest.mark.parametrize(
    "change",
    [{"sample_rate": 200}, {"unit": "g"}, {"samples": {"y": [10]}}, {"timestamp": NOW + 60}],
)
def test_a_change_of_rate_unit_or_channel_or_a_pause_is_a_gap(change):
    assert len(play([numbered(0), numbered(1) | change]).stretches()) == 2


def test_a_measured_rate_may_wobble():
    bench = play(part(n, sample_rate=1000 + n % 2 / 10) for n in range(4))
    assert len(bench.stretches()) == 1
    assert {each.frame.rate for each in bench.deliveries} == {1000}


CLOCKS = {
    "jitter": lambda t, rng: t + rng.uniform(-0.3, 0.3) * DURATION,
    "fast": lambda t, rng: t * 0.9,
    "slow": lambda t, rng: t * 1.1,
    "stalls": lambda t, rng: max(t, (t // 2) * 2 + 0.45) + t / 1e4,
    "whole seconds": lambda t, rng: int(t),
    "fast replay": lambda t, rng: t / 100 + 0.3 * (t > 20),
}


@pytest.mark.parametrize("clock", CLOCKS)
def test_an_imperfect_clock_is_no_gap(clock):
    rng = np.random.default_rng(0)
    bench = play(part(n, timestamp=NOW + CLOCKS[clock](n * DURATION, rng)) for n in range(400))
    assert (len(bench.stretches()), bench.drops) == (1, [])


@pytest.mark.parametrize("clock", ["jitter", "fast", "slow", "stalls"])
def test_an_imperfect_clock_still_shows_each_lost_message(clock):
    rng = np.random.default_rng(0)
    kept = [n for n in range(400) if n % 20 != 9]
    bench = play(part(n, timestamp=NOW + CLOCKS[clock](n * DURATION, rng)) for n in kept)
    assert pieces(bench) == [[*range(max(n, 0), min(n + 19, 400))] for n in range(-10, 400, 20)]


@pytest.mark.parametrize("bad", [b"", b"{", {"samples": [1e39], "sample_rate": RATE}])
def test_a_rejected_message_is_a_gap_unless_counter_or_clock_says_otherwise(bad):
    assert pieces(play([part(0), bad, part(1)])) == [[0], [1]]
    assert pieces(play([stamped(0), bad, stamped(1) | {"timestamp": NOW + 0.08}])) == [[0], [1]]
    assert pieces(play([stamped(0), bad, stamped(2)])) == [[0], [2]]
    assert pieces(play([stamped(0), bad, stamped(1)])) == [[0, 1]]
    assert pieces(play([numbered(0), bad, numbered(1)])) == [[0, 1]]


def test_on_a_shared_topic_a_bad_message_breaks_only_the_streams_it_may_belong_to():
    bench = Bench(fields={"sensor": "id"})

    def joins():
        return [bench.send(part(0, id=n))[0].continuity is Continuity.CONTINUES for n in (1, 2)]

    joins()
    bench.send({"id": 1, "samples": [None]})
    assert joins() == [False, True]
    bench.send(b"{")
    assert joins() == [False, False]


def test_retained_samples_are_reported_and_disturb_nothing():
    bench = Bench()
    bench.send(part(0))
    bench.send(part(7), retained=True)
    bench.send(part(1))
    assert (pieces(bench), bench.reasons) == ([[0, 1]], ["retained"])


@pytest.mark.parametrize(("topic", "stretches"), [("v/a", 2), (None, 2), ("v/b", 1)])
def test_nothing_joins_across_an_interruption(topic, stretches):
    bench = Bench()
    bench.send(part(0))
    bench.intake.interrupt(topic)
    bench.send(part(1))
    assert len(bench.stretches()) == stretches


def test_bursts_stand_alone_and_count_once():
    bench = play(map(numbered, [0, 2, 2, 1]), mode="burst")
    assert {each.frame.continuity for each in bench.deliveries} == {Continuity.BURST}
    assert (pieces(bench), bench.reasons) == ([[0], [2], [1]], ["duplicate"])


@settings(max_examples=150)
@given(
    st.lists(st.lists(st.integers(0, 25), max_size=2), max_size=30),
    st.sampled_from([numbered, stamped, lambda n: part(n, seq=(n + 240) % 256)]),
)
def test_no_loss_repeat_or_delay_splices_or_counts_twice(delays, make):
    """Each message gets a delay for each of its copies: none, one or two."""
    arrivals = sorted((n + delay, n) for n, copies in enumerate(delays) for delay in copies)
    # The count goes on: repeats from its start, and then silence, would be a second replay.
    arrivals.append((None, len(delays)))
    bench = play(make(n) for _, n in arrivals)
    for stretch in bench.stretches():
        assert (np.diff(stretch) == 1).all()
    delivered = [n for stretch in pieces(bench) for n in stretch]
    assert len(delivered) == len(set(delivered))
    assert len(delivered) + len(bench.drops) == len(arrivals)
