import json
from pathlib import Path

import numpy as np
import pytest

from brinell.ingest.frame import Unit
from brinell.ingest.wire.limits import MAX_METRICS
from brinell.ingest.wire.sparkplug import nodes
from tests.support.wire import Bench, example, metric, sparkplug

FIXTURES = json.loads(Path(__file__).with_name("sparkplug_fixtures.json").read_text())
THEIRS = {name: bytes.fromhex(text) for name, text in FIXTURES.items()}
NBIRTH, NDATA, NDEATH = (f"spBv1.0/plant/N{kind}/n" for kind in ("BIRTH", "DATA", "DEATH"))
DBIRTH, DDATA, DDEATH = (f"spBv1.0/plant/D{kind}/n/d" for kind in ("BIRTH", "DATA", "DEATH"))
BIRTHS = [(NBIRTH, THEIRS["node_birth"]), (DBIRTH, THEIRS["device_birth"])]


def streaming(**changes):
    return Bench(example("sparkplug", mode="continuous", **changes))


def unconfigured(topic="spBv1.0/plant/DDATA/n/+", **changes):
    return Bench({"topic": topic, "format": "sparkplug", "sample_rate": 1000, **changes})


def wave(seq, value):
    return sparkplug(seq, metric("wave", [value]))


@pytest.mark.parametrize("kind", [name for name in THEIRS if name[-1].isdigit() and "int" in name])
def test_integer_arrays_from_an_independent_encoder(kind):
    ramp = [0, 1, 2, 3, 4, 5, 6, 127] if kind[0] == "u" else [-128, -2, -1, 0, 1, 2, 3, 127]
    assert unconfigured().send(THEIRS[kind], DDATA)[0].samples.tolist() == [ramp]


def test_float_arrays_from_an_independent_encoder():
    for kind in ("float", "double"):
        (frame,) = unconfigured().send(THEIRS[kind], DDATA)
        assert frame.samples.tolist() == [[-128, -2, -1, 0, 1, 2, 3, 127]]
    assert bytes.fromhex("A4709D3F") in THEIRS["one_point_two_three"]
    assert unconfigured().send(THEIRS["one_point_two_three"], DDATA)[0].samples == np.float32(1.23)


def test_the_encoder_of_these_tests_agrees_with_the_independent_one():
    assert wave(0, 1.23) == THEIRS["one_point_two_three"]


def test_births_aliases_and_values_reported_by_exception():
    bench = streaming()
    data = [(DDATA, THEIRS[name]) for name in ("data_2", "speed_3", "data_4")]
    first, second = bench.send_all(BIRTHS + data)
    assert (first.channels, first.rate, first.rpm, second.rpm) == (
        ("x", "y", "z"),
        12800,
        1796,
        1500,
    )
    assert second.samples[:, 0].tolist() == [4, 104, 204]
    assert (bench.stretches(), bench.sensors, bench.drops) == ([[*range(8)]], ["n.d"] * 2, [])
    assert bench.intake.subscriptions == ["spBv1.0/plant/+/+/#"]


@pytest.mark.parametrize("death", [(DDEATH, "device_death_5"), (NDEATH, "node_death")])
def test_aliases_die_with_their_sender(death):
    bench = streaming()
    bench.send_all([*BIRTHS, (death[0], THEIRS[death[1]]), (DDATA, THEIRS["data_6"])])
    bench.wait()
    assert (bench.deliveries, bench.reasons) == ([], ["no_birth"])


def test_a_missed_birth_is_asked_for_once_a_minute():
    bench = streaming()
    bench.send_all(
        [(DDATA, THEIRS["data_2"]), (DDATA, THEIRS["speed_3"]), (DDATA, THEIRS["data_4"])]
    )
    assert bench.reasons == ["no_birth"] * 2
    assert bench.intake.requests() == [("spBv1.0/plant/NCMD/n", THEIRS["rebirth"])]
    assert not bench.intake.requests()
    bench.wait(61)
    bench.send_all([(DDATA, THEIRS["data_6"])])
    bench.wait(3)
    assert len(bench.intake.requests()) == 1


def test_an_alias_that_the_birth_lacks_means_that_a_birth_was_missed():
    bench = streaming()
    bench.send_all([*BIRTHS, (DDATA, sparkplug(2, metric(None, [1], alias=99)))])
    assert (bench.reasons, len(bench.intake.requests())) == (["no_birth"], 1)


def test_rebirth_requests_can_be_switched_off():
    bench = streaming(rebirth=False)
    bench.send(THEIRS["data_2"], DDATA)
    assert (bench.reasons, bench.intake.requests()) == (["no_birth"], [])


def test_a_retained_birth_is_used_but_retained_data_is_not():
    bench = streaming()
    bench.send(THEIRS["device_birth"], DBIRTH, retained=True)
    bench.send(THEIRS["data_2"], DDATA, retained=True)
    bench.send(THEIRS["data_4"], DDATA)
    assert (bench.stretches(), bench.reasons) == ([[4, 5, 6, 7]], ["retained"])


def test_the_counter_is_the_nodes_and_wraps():
    bench = unconfigured("spBv1.0/plant/DDATA/n/d")
    other = "spBv1.0/plant/DDATA/n/other"
    order = [(DDATA, 253, 0), (other, 254, 9), (DDATA, 0, 2), (DDATA, 255, 1), (DDATA, 0, 2)]
    bench.send_all((topic, wave(seq, value)) for topic, seq, value in order)
    bench.send_all([(NDATA, sparkplug(1)), (DDATA, wave(2, 3)), (DDATA, wave(4, 5))])
    bench.wait(3)
    assert (bench.stretches(), bench.reasons) == ([[0, 1, 2, 3], [5]], ["duplicate"])


def test_a_node_that_is_born_again_starts_anew():
    bench = unconfigured()
    bench.send_all([(DDATA, wave(255, 0)), (NBIRTH, sparkplug(0)), (DDATA, wave(1, 1))])
    assert bench.stretches() == [[0], [1]]


@pytest.mark.parametrize(
    ("topic", "sender", "name"),
    [
        ("spBv1.0/#", DDATA, "plant.n.d"),
        ("spBv1.0/plant/#", NDATA, "n"),
        ("spBv1.0/plant/+/n/+", DDATA, "d"),
        ("spBv1.0/+/NDATA/+", NDATA, "plant.n"),
    ],
)
def test_the_kind_of_message_is_no_part_of_the_name(topic, sender, name):
    bench = unconfigured(topic)
    bench.send_all([("spBv1.0/plant/NCMD/n", wave(0, 1)), (sender, wave(0, 1))])
    assert (bench.sensors, bench.drops) == ([name], [])


def test_the_unit_is_taken_from_the_birth():
    bench = unconfigured(unit="g")
    bench.send(sparkplug(0, metric("wave", [0], alias=1, unit="mm/s")), DBIRTH)
    assert bench.send(sparkplug(1, metric(None, [1], alias=1)), DDATA)[0].unit is Unit.MM_PER_S


def test_batched_updates_and_packed_bytes():
    bench = unconfigured(dtype=">i2", channels=["x", "y"], fields={"samples": "raw"})
    updates = [metric("raw", bytes([0, n, 0, 9]), datatype=17) for n in (1, 2)]
    bench.send(sparkplug(0, *updates, metric("spectrum", [7, 7, 7])), DDATA)
    assert bench.stretches() == [[1, 2]]


@pytest.mark.parametrize(
    ("payload", "reason"),
    [
        (b"", "empty"),
        (sparkplug(0, metric("wave", [])), "empty"),
        (b"\xff" * 9, "malformed"),
        (sparkplug(0, metric("wave", b"123")), "malformed"),
        (sparkplug(0, metric("a", [1]), metric("b", [1, 2])), "malformed"),
        (wave(0, np.inf), "not_finite"),
        (sparkplug(0, metric("wave", [1], historical=1)), "historical"),
        pytest.param(b"\x12\0" * (MAX_METRICS + 1), "too_large", id="metrics"),
    ],
)
def test_a_bad_message_is_reported_once(payload, reason):
    bench = unconfigured()
    assert not bench.send(payload, DDATA)
    assert bench.reasons == [reason]


def test_a_flood_of_nodes_does_not_push_out_a_sensors_birth(monkeypatch):
    monkeypatch.setattr(nodes, "MAX_STRANGERS", 10)
    bench = streaming()
    bench.send_all([*BIRTHS, (DDATA, THEIRS["data_2"])])
    bench.send_all((f"spBv1.0/plant/DBIRTH/{n}/d", THEIRS["device_birth"]) for n in range(50))
    bench.send_all([(DDATA, THEIRS["speed_3"]), (DDATA, THEIRS["data_4"])])
    bench.send(THEIRS["data_2"], "spBv1.0/plant/DDATA/0/d")
    assert (bench.stretches(), bench.reasons) == ([[*range(8)]], ["no_birth"])
