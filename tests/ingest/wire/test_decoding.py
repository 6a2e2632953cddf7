import base64
import struct

import numpy as np
import pytest
from pydantic import ValidationError

from brinell.ingest.frame import Unit
from brinell.ingest.wire.limits import MAX_CONTAINERS, MAX_MESSAGE_BYTES
from brinell.ingest.wire.settings import WireSettings
from tests.support.wire import NOW, Bench, example

XY = {"channels": ["x", "y"]}
PAIR = [[1, 2, 3], [4, 5, 6]]
LONG = list(range(20))


def b64(*numbers):
    return base64.b64encode(np.array(numbers, "<f4")).decode()


@pytest.mark.parametrize(
    ("settings", "samples", "channels", "expected"),
    [
        ({}, [1, 2.5], ("",), [[1, 2.5]]),
        ({}, b64(1, 2), ("",), [[1, 2]]),
        ({}, {"y": [4, 5, 6], "x": [1, 2, 3], "t": [0, 1, 2], "odr": 3}, ("x", "y"), PAIR),
        ({}, {"de": b64(1, 2, 3), "fe": b64(4, 5, 6)}, ("de", "fe"), PAIR),
        ({}, [{"x": n, "y": n + 3, "t": 0} for n in (1, 2, 3)], ("x", "y"), PAIR),
        ({}, {str(n): {"z": n} for n in reversed(LONG)}, ("z",), [LONG]),
        ({}, [LONG, LONG], ("1", "2"), [LONG, LONG]),
        ({}, [[n, n] for n in LONG], ("1", "2"), [LONG, LONG]),
        (XY, {"y": [1], "z": [2]}, ("y",), [[1]]),
        (XY, PAIR, ("x", "y"), PAIR),
        (XY, [[1, 4], [2, 5], [3, 6]], ("x", "y"), PAIR),
        (XY, [1, 4, 2, 5, 3, 6], ("x", "y"), PAIR),
        (XY | {"interleaved": False}, [1, 2, 3, 4, 5, 6], ("x", "y"), PAIR),
        ({"byte_lists": True, "dtype": ">i2"}, [1, 0, 255, 255], ("",), [[256, -1]]),
    ],
)
def test_json_shapes(settings, samples, channels, expected):
    (frame,) = Bench(sample_rate=1000, **settings).send({"samples": samples})
    assert (frame.channels, frame.samples.tolist()) == (channels, expected)


def test_a_long_ramp_keeps_every_value():
    ramp = list(range(150_000))
    assert Bench(sample_rate=1000).send({"samples": ramp})[0].samples.tolist() == [ramp]


def test_a_bare_list_of_numbers_is_samples():
    assert Bench(sample_rate=1000).send([1, 2])[0].samples.tolist() == [[1, 2]]


def test_a_byte_order_mark_and_a_closing_nul_make_no_difference():
    (frame,) = Bench(sample_rate=1000).send(b'\xef\xbb\xbf{"samples": [1, 2]}\0')
    assert frame.samples.tolist() == [[1, 2]]


def test_paths_reach_into_objects_lists_and_dotted_keys():
    fields = {"samples": {"h": "ch.0.v", "v": "ch.1.v"}, "interval": "a.b", "shaft_hz": "m.hz"}
    message = {"ch": [{"v": PAIR[0]}, {"v": PAIR[1]}], "a.b": 0.001, "m": {"hz": 25}}
    (frame,) = Bench(fields=fields).send(message)
    assert (frame.channels, frame.samples.tolist()) == (("h", "v"), PAIR)
    assert (frame.rate, frame.rpm) == (1000, 1500)


def test_the_message_outranks_the_settings():
    bench = Bench(sample_rate=1000, unit="g", rpm=900, scale=2)
    (plain,) = bench.send({"samples": [1], "rpm": None})
    (full,) = bench.send({"samples": [1], "sample_rate": 2000, "unit": "in/s", "rpm": 0})
    assert (plain.rate, plain.unit, plain.rpm, plain.samples[0, 0]) == (1000, Unit.G, 900, 2)
    assert (full.rate, full.unit, full.rpm) == (2000, Unit.MM_PER_S, 0)
    assert full.samples[0, 0] == pytest.approx(50.8)


def test_an_empty_path_switches_a_default_off():
    bench = Bench(sample_rate=1000, unit="g", fields={"unit": ""})
    assert bench.send({"samples": [1], "unit": "counts"})[0].unit is Unit.G


@pytest.mark.parametrize(
    "stamp",
    [
        1.6e9,
        1.6e12,
        1.6e15,
        1.6e18,
        "1600000000",
        "2020-09-13T14:26:40+02:00",
        "2020-09-13 12:26:40",
    ],
)
def test_spellings_of_a_time(stamp):
    assert Bench(sample_rate=1000).send({"samples": [1], "timestamp": stamp})[0].time == 1.6e9


def test_a_time_since_boot_is_not_taken_for_a_date():
    (frame,) = Bench(sample_rate=100).send({"samples": [1] * 100, "timestamp": 12.5})
    assert frame.time == NOW - 1


def test_binary_with_a_header_of_facts_and_planar_channels():
    fields = {"seq": ">u2@1", "sample_rate": "<f4@3", "sensor": "u1@7"}
    layout = {"dtype": ">i2", "header": 8, "interleaved": False, "scale": 0.5, **XY}
    bench = Bench(format="binary", fields=fields, where={"u1@0": 1}, **layout)
    rest = struct.pack(">H", 0) + struct.pack("<fB", 3200, 9) + struct.pack(">6h", *range(2, 13, 2))
    assert not bench.send(b"\2" + rest)
    (frame,) = bench.send(b"\1" + rest)
    assert (frame.samples.tolist(), frame.rate, bench.sensors) == (PAIR, 3200, ["a.9"])
    assert not bench.drops


def test_one_bad_waveform_in_a_list_costs_only_itself():
    bench = Bench(example("senseye"))
    good = {"mappingId": "pump", "spacing": 1e-3, "data": [1], "speed": 25, "amplitudeUnit": "mm/s"}
    bad = good | {"mappingId": "fan", "spacing": 1}
    (frame,) = bench.send([bad, bad, good], "senseye/waveforms")
    assert (frame.unit, frame.rpm, bench.sensors) == (Unit.MM_PER_S, 1500, ["pump"])
    assert [(drop.sensor, drop.reason) for drop in bench.drops] == [("fan", "bad_rate")]


@pytest.mark.parametrize(
    ("payload", "reason", "words"),
    [
        (b"", "empty", "empty"),
        ({"samples": []}, "empty", "no samples"),
        ({"samples": {"x": []}}, "empty", "no samples"),
        ({"samples": [[]]}, "empty", "no samples"),
        (b"\xff\xfe", "malformed", "not valid JSON"),
        (b'{"samples": [NaN]}', "malformed", "not valid JSON"),
        (b'"text"', "malformed", "object"),
        ({"values": [1]}, "malformed", "'values'"),
        ({"samples": [1, None]}, "malformed", "numbers"),
        ({"samples": [True]}, "malformed", "numbers"),
        ({"samples": ["1"]}, "malformed", "numbers"),
        ({"samples": [10**400]}, "malformed", "range"),
        ({"samples": "not base64!"}, "malformed", "base64"),
        ({"samples": PAIR}, "malformed", "channels"),
        ({"samples": [LONG, [1]]}, "malformed", "length"),
        ({"samples": {"x": [1], "y": [1, 2]}}, "malformed", "length"),
        ({"samples": {"1": {"x": 1}, "3": {"x": 1}}}, "malformed", "row '2'"),
        ({"samples": [{"x": 1}, {"y": 1}]}, "malformed", "same channels"),
        ({"samples": [1], "unit": "V"}, "malformed", "unknown unit"),
        ({"samples": [1], "seq": 1.5}, "malformed", "seq"),
        ({"samples": [1], "timestamp": "25:00"}, "malformed", "timestamp"),
        ({"samples": [1e39]}, "not_finite", "finite"),
        ({"samples": [1e30]}, "not_finite", "finite"),
        ({"samples": [1], "sample_rate": 0}, "bad_rate", "0 Hz"),
        ({"samples": [1], "sample_rate": 1e9}, "bad_rate", "outside"),
        ({"samples": [1], "rpm": 1e12}, "bad_speed", "rpm"),
        ({"samples": {f"c{n}": [1] for n in range(17)}}, "too_large", "channels"),
        pytest.param(b"[" * 100_000, "too_large", "nested", id="deep"),
        pytest.param(b"[" + b"[]," * MAX_CONTAINERS + b"1]", "too_large", "lists", id="wide"),
        pytest.param(b" " * (MAX_MESSAGE_BYTES + 1), "too_large", "MiB", id="long"),
    ],
)
def test_a_bad_message_is_reported_once_with_its_cause(payload, reason, words):
    bench = Bench(sample_rate=1000)
    assert not bench.send(payload)
    (drop,) = bench.drops
    assert (drop.sensor, drop.source, drop.reason) == ("a", 0, reason)
    assert words in drop.detail


@pytest.mark.parametrize(
    ("payload", "reason"),
    [(b"12345", "malformed"), (struct.pack("<2f", 1, np.nan), "not_finite")],
)
def test_bad_binary(payload, reason):
    bench = Bench(format="binary", sample_rate=1000)
    assert not bench.send(payload)
    assert bench.reasons == [reason]


def test_a_missing_rate_names_the_setting():
    bench = Bench()
    bench.send({"samples": [1]})
    assert "set sample_rate" in bench.drops[0].detail


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"topic": "a/#/b"}, "whole level"),
        ({"topic": "$share/g/a"}, "shared subscription"),
        ({"dtype": "O"}, "byte order"),
        ({"unit": "volts"}, "unknown unit"),
        ({"scale": 0}, "scale"),
        ({"name": "a/b"}, "cannot name"),
        ({"stride": 4, **XY}, "stride"),
        ({"format": "binary"}, "sample_rate"),
        ({"format": "binary", "fields": {"sample_rate": "rate"}}, "byte position"),
        ({"format": "sparkplug"}, "spBv1.0"),
        ({"topic": "v/{index}"}, "chunks"),
        ({"chunks": {"count": 2}}, "index"),
        ({"topic": "v/{index}", "chunks": {}}, "count or a size"),
        ({"topic": "v/{index}", "chunks": {"count": 2}, "mode": "continuous"}, "burst"),
        ({"speed": {"topic": "s/+/+"}}, "wildcards"),
    ],
)
def test_a_wrong_setting_is_refused_with_its_cause(settings, words):
    with pytest.raises(ValidationError, match=words):
        WireSettings(**{"topic": "v/+"} | settings)


def test_an_id_in_a_long_list_of_numbers_stays_an_integer():
    bench = Bench(sample_rate=1000, fields={"sensor": "registers.7"})
    bench.send({"samples": LONG, "registers": LONG})
    assert bench.sensors == ["a.7"]
