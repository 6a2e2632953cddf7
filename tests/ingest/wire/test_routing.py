import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st
from paho.mqtt.client import topic_matches_sub

from brinell.errors import BrinellError
from brinell.ingest.wire.routing import check_sources
from brinell.ingest.wire.settings import WireSettings
from brinell.ingest.wire.topics import Pattern, disjoint_filters
from tests.support.wire import Bench

MESSAGE = {"samples": [1], "sample_rate": 1000}


@pytest.mark.parametrize(
    ("table", "topic", "name"),
    [
        ({"topic": "plant/+/vibration"}, "plant/Pump 1.ä/vibration", "Pump 1.ä"),
        ({"topic": "+/x/+"}, "north/x/fan", "north.fan"),
        ({"topic": "plant/#"}, "plant/a/b", "a.b"),
        ({"topic": "{any}/+"}, "gateway/fan", "fan"),
        ({"topic": "plant/fan"}, "plant/fan", "plant.fan"),
        ({"topic": "plant/fan", "name": "fan"}, "plant/fan", "fan"),
        ({"topic": "plant/+", "name": "north"}, "plant/fan", "north.fan"),
    ],
)
def test_names(table, topic, name):
    bench = Bench(table)
    bench.send(MESSAGE, topic)
    assert bench.sensors == [name]


@pytest.mark.parametrize("sender", ["", "a/b", "#", "a\nb", "x" * 300, None, [1]])
def test_a_name_that_is_unsafe_in_a_topic_is_refused(sender):
    bench = Bench({"topic": "v", "fields": {"sensor": "id"}})
    assert not bench.send(MESSAGE | {"id": sender}, "v")
    assert len(bench.drops) == 1


@pytest.mark.parametrize(
    ("filters", "first", "second"),
    [(["n/+", "s/+"], "n/fan", "s/fan"), (["+/+"], "a.b/c", "a/b.c"), (["v/#"], "v/a/b", "v/a.b")],
)
def test_two_topics_never_feed_one_stream(filters, first, second):
    bench = Bench(*({"topic": text} for text in filters))
    bench.send_all([(first, MESSAGE), (second, MESSAGE), (first, MESSAGE)])
    assert bench.stretches() == [[1, 1]]
    assert [(drop.sensor, drop.reason) for drop in bench.drops] == [(None, "bad_name")]


def test_the_most_specific_table_wins():
    bench = Bench({"topic": "v/+"}, {"topic": "v/fan", "name": "fan"})
    bench.send_all([("v/fan", MESSAGE), ("v/pump", MESSAGE), ("other", MESSAGE)])
    assert [(each.sensor, each.source) for each in bench.deliveries] == [("fan", 1), ("pump", 0)]
    assert bench.intake.subscriptions == ["v/+"]
    assert not bench.drops


def test_where_shares_a_topic_among_tables():
    bench = Bench({"topic": "v", "name": "fan", "where": {"id": 1}}, {"topic": "v", "name": "rest"})
    bench.send_all([("v", MESSAGE | {"id": 1}), ("v", MESSAGE | {"id": 2}), ("v", b"{")])
    assert (bench.sensors, bench.reasons) == (["fan", "rest"], ["malformed"])


def test_a_table_that_could_never_be_used_is_refused():
    with pytest.raises(BrinellError, match="two"):
        check_sources([WireSettings(topic="v/+")] * 2)


def test_tables_without_wildcards_are_known_from_the_start_and_keep_their_names():
    bench = Bench({"topic": "v/+"}, {"topic": "w/1", "name": "fan"}, {"topic": "w/2"})
    assert bench.intake.named_sensors == [("fan", 1), ("w.2", 2)]
    bench.send(MESSAGE, "v/fan")
    assert bench.reasons == ["bad_name"]
    with pytest.raises(BrinellError, match="'fan'"):
        check_sources([WireSettings(topic=topic, name="fan") for topic in "ab"])


FILTERS = st.builds(
    lambda levels, last: "/".join([*levels, last]),
    st.lists(st.sampled_from("ab+"), max_size=2),
    st.sampled_from("ab+#"),
)
TOPICS = ["/".join(levels) for n in range(1, 5) for levels in itertools.product("abc", repeat=n)]


@given(st.lists(FILTERS, max_size=4))
def test_every_wanted_topic_matches_exactly_one_subscription(filters):
    subscriptions = disjoint_filters(filters)
    for topic in TOPICS:
        wanted = [topic_matches_sub(text, topic) for text in filters]
        assert wanted == [Pattern(text).match(topic) is not None for text in filters]
        copies = sum(topic_matches_sub(text, topic) for text in subscriptions)
        assert any(wanted) <= copies <= 1


def test_a_flood_of_names_is_capped_and_cannot_take_a_reserved_place():
    bench = Bench(max_sensors=3)
    bench.intake.reserve("known", 0)
    bench.send_all([(f"v/junk{n}", b"junk") for n in range(5)])
    bench.send_all([(f"v/{n}", MESSAGE) for n in range(5)] + [("v/known", MESSAGE)])
    assert bench.sensors == ["0", "1", "known"]
    assert bench.reasons == ["malformed"] * 5 + ["sensor_limit"] * 3
    bench.intake.forget("0")
    assert bench.send(MESSAGE, "v/4")


@pytest.mark.parametrize("unusable", [b"", {"samples": [1]}, MESSAGE | {"samples": [1e39]}])
def test_a_name_with_no_usable_message_takes_no_place(unusable):
    bench = Bench(max_sensors=1)
    bench.send_all([("v/junk", unusable), ("v/fan", MESSAGE)])
    assert bench.sensors == ["fan"]


def test_speed_comes_from_another_topic_and_expires():
    speed = {"topic": "plant/+/speed", "scale": 60, "max_age": 10}
    bench = Bench({"topic": "plant/+/+", "speed": speed})

    def rpm(machine, **facts):
        return bench.send(MESSAGE | facts, f"plant/{machine}/drive_end")[0].rpm

    bench.send(b"20", "plant/fan/speed", retained=True)
    assert rpm("fan") is None
    bench.send_all([("plant/fan/speed", b"25"), ("plant/pump/speed", {"rpm": -10})])
    assert [rpm("fan"), rpm("pump"), rpm("mill"), rpm("fan", rpm=7)] == [1500, 600, None, 7]
    bench.send(b"fast", "plant/fan/speed")
    bench.wait(11)
    assert rpm("fan") is None
    assert bench.reasons == ["bad_speed"]
