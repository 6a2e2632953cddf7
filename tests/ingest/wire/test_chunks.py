import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brinell.ingest.wire import chunks
from tests.support.wire import Bench

COUNT, LENGTH = 12, 3
FIELDS = {"burst": "id", "index": "i"}
CLOSING = {"topic": "done/+", "fields": {"burst": "id", "count": "n"}}
SCHEMES = {
    "up, by count": ({"count": "n"}, {}, lambda n: n),
    "from 1, by a set count": ({}, {"first": 1, "count": COUNT}, lambda n: n + 1),
    "up, by a flag": ({"last": "last"}, {}, lambda n: n),
    "down, by closing": ({}, {"order": "down", "closing": CLOSING}, lambda n: COUNT - 1 - n),
    "offset, by size": ({"size": "size"}, {"order": "offset"}, lambda n: n * LENGTH),
    "offset, by a flag": ({"last": "last"}, {"order": "offset"}, lambda n: n * LENGTH),
}


def whole(burst):
    return list(range(burst * 1000, burst * 1000 + COUNT * LENGTH))


def rig(scheme="up, by count", **changes):
    fields, rules, index = SCHEMES[scheme]
    bench = Bench(sample_rate=1000, fields=FIELDS | fields | changes, chunks=rules)

    def messages(burst, topic="v/a"):
        facts = {"id": burst, "n": COUNT, "size": COUNT * LENGTH}
        parts = [
            {"i": index(n), "last": n == COUNT - 1, "samples": whole(burst)[n * LENGTH :][:LENGTH]}
            for n in range(COUNT)
        ]
        closing = [("done/a", facts)] if "closing" in rules else []
        return [(topic, facts | part) for part in parts] + closing

    return bench, messages


@settings(max_examples=150)
@given(st.sampled_from(list(SCHEMES)), st.data())
def test_a_burst_comes_out_whole_and_once_or_not_at_all(scheme, data):
    bench, messages = rig(scheme)
    sent, complete = [], []
    for burst in range(3):
        parts = messages(burst)
        lost = data.draw(st.sets(st.integers(0, len(parts) - 1), max_size=1))
        kept = [part for n, part in enumerate(parts) if n not in lost]
        sent += kept + data.draw(st.lists(st.sampled_from(kept), max_size=3))
        complete += [] if lost else [whole(burst)]
    bench.send_all(data.draw(st.permutations(sent)))
    bench.wait()
    assert sorted(bench.stretches()) == complete
    assert len(bench.drops) == len(sent) - len(complete) * len(parts)


def test_an_unfinished_burst_times_out_and_says_what_is_missing():
    bench, messages = rig()
    bench.send_all(messages(0)[1:])
    bench.wait(59)
    assert not bench.drops
    bench.wait(2)
    assert bench.reasons == ["incomplete"] * 11
    assert "11 of 12 chunks" in bench.drops[0].detail


def test_an_id_that_is_used_again_starts_a_new_burst():
    bench, messages = rig()
    again = [(topic, part | {"id": 0}) for burst in (1, 2) for topic, part in messages(burst)]
    bench.send_all(messages(0)[:-1] + again)
    assert bench.stretches() == [whole(1), whole(2)]


def test_with_no_id_only_unbroken_order_makes_a_burst():
    bench, messages = rig(burst=None)
    bench.send_all(messages(0)[1:] + messages(1) + messages(2)[:6])
    bench.intake.interrupt("v/a")
    bench.send_all(messages(3)[6:] + messages(4))
    assert bench.stretches() == [whole(1), whole(4)]
    assert len(bench.drops) == 11 + 6 + 6


def test_overlapping_offsets_are_refused():
    bench, messages = rig("offset, by size")
    parts = messages(0)
    parts[3][1]["i"] -= 1
    assert not bench.send_all(parts)
    assert bench.reasons == ["incomplete"] * COUNT


def test_a_bad_burst_counts_each_of_its_messages():
    bench, messages = rig()
    parts = messages(0)
    parts[3][1]["samples"][0] = 1e39
    assert not bench.send_all(parts)
    assert bench.reasons == ["not_finite"] * COUNT


def test_a_closing_message_without_a_count_ends_a_burst_that_counts_up():
    closing = {"topic": "v/+/done"}
    table = {"topic": "v/+/{index}", "format": "binary", "dtype": "u1", "sample_rate": 1000}
    bench = Bench(table | {"chunks": {"closing": closing}})
    bench.send_all([("v/a/0", b"\1\2"), ("v/a/1", b"\3"), ("v/a/done", b"{}")])
    assert (bench.stretches(), bench.drops) == ([[1, 2, 3]], [])


def test_a_burst_over_the_limit_is_dropped_at_once(monkeypatch):
    monkeypatch.setattr(chunks, "MAX_BURST_BYTES", 2000)
    bench, messages = rig()
    bench.send_all(messages(0)[:4])
    assert bench.reasons == ["too_large"] * 4


@pytest.mark.parametrize(
    ("limit", "value"), [("MAX_PENDING_BYTES", 50_000), ("MAX_PENDING_BURSTS", 100)]
)
def test_a_flood_of_chunks_is_bounded_and_costs_only_its_sender(monkeypatch, limit, value):
    monkeypatch.setattr(chunks, limit, value)
    bench, messages = rig()
    bench.send_all(messages(0)[:-1])
    bench.send_all(messages(n, "v/flood")[0] for n in range(1000))
    bench.send_all(messages(0)[-1:])
    assert bench.stretches() == [whole(0)]
    assert {drop.sensor for drop in bench.drops} == {"flood"}
    assert len(bench.drops) >= 900
