from brinell.ingest.wire.settings import WireSettings
from brinell.ingest.wire.survey import Survey
from tests.support.wire import NOW, as_bytes, example


def report(table, messages, max_sensors=10):
    survey = Survey([WireSettings(**table)], max_sensors)
    for topic, payload in messages:
        survey.hear(topic, as_bytes(payload), False, NOW)
    survey.finish(NOW)
    return "\n".join(survey.report(lambda source, measurement: None))


def test_short_bursts_read_as_a_stream_get_a_hint():
    bursts = [("v", {"samples": [1, 2], "timestamp": NOW + 600 * n}) for n in range(3)]
    text = report({"topic": "v", "sample_rate": 1000}, bursts)
    assert "measurements 0, gaps 2" in text
    assert 'mode = "burst"' in text


def test_an_unfinished_burst_says_what_it_lacks():
    text = report(example("sensemore"), [("prod/device/a/measure/m/chunk/0", b"123456")])
    assert "a: 1 dropped as incomplete" in text
    assert "no closing message" in text


def test_a_flood_of_bad_sensors_is_summed_up():
    text = report({"topic": "v/+"}, [(f"v/{n}", b"") for n in range(100)], max_sensors=2)
    assert text.splitlines()[-1] == "  98 dropped as empty: an empty message"
