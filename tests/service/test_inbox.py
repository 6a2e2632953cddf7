from collections import Counter

from brinell.service.inbox import Inbox, Interruption, Message

CAPACITY = 8_000_000
PER_SECOND = 12


def overload(sizes, seconds, served_bytes_per_second):
    """Each topic's whole seconds that come out, with every hole announced."""
    inbox, credit = Inbox(CAPACITY, seed=0), 0.0
    latest, run, whole_seconds = {}, Counter(), Counter()
    for step in range(seconds * PER_SECOND):
        for topic, size in sizes.items():
            inbox.put(Message(topic, bytes(size), False, step / PER_SECOND))
        assert inbox.size <= 1.01 * CAPACITY
        credit += served_bytes_per_second / PER_SECOND
        while credit > inbox.batch_bytes and (batch := inbox.take()):
            for item in batch:
                credit -= item.size
                if isinstance(item, Interruption):
                    latest[item.topic], run[item.topic] = None, 0
                    continue
                number = round(item.arrived * PER_SECOND)
                assert latest.get(item.topic) in (None, number - 1)
                latest[item.topic] = number
                run[item.topic] += 1
                whole_seconds[item.topic] += run[item.topic] % PER_SECOND == 0
    return inbox, whole_seconds


def test_nothing_is_shed_within_capacity():
    inbox, whole_seconds = overload({"a": 4096, "b": 4096}, 20, 10**9)
    assert (inbox.shed, whole_seconds) == (0, {"a": 20, "b": 20})


def test_at_three_times_capacity_every_sensor_still_gets_whole_seconds():
    sizes = {f"sensor-{number}": 4096 for number in range(150)}
    inbox, whole_seconds = overload(sizes, 60, 50 * 4400 * PER_SECOND)
    assert inbox.shed > 0
    assert min(whole_seconds[topic] for topic in sizes) >= 3
    assert whole_seconds.total() >= 0.8 * 50 * 60


def test_one_flooding_topic_is_shed_before_the_others():
    _, whole_seconds = overload({"flood": 1_000_000, "pump": 4096}, 60, 2_000_000)
    assert whole_seconds["pump"] >= 50
