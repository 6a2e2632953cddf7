"""An intake on the bench, and a waveform as each kind of sensor would send it."""

import base64
import json
import struct
import tomllib

import numpy as np

from brinell.ingest.frame import Continuity
from brinell.ingest.wire.intake import Intake
from brinell.ingest.wire.settings import WireSettings
from tests.support.data import ROOT

NOW = 1_700_000_000.0
EXAMPLES = ROOT / "deploy" / "sensors"
COUNTS_PER_G = 4096  # of a 16-bit sensor with a range of 8 g


class Bench:
    """Keeps all that an intake delivers and drops. Keywords are the first table's settings."""

    def __init__(self, *tables, max_sensors=100, **settings):
        tables = tables or [{"topic": "v/+", **settings}]
        self.drops, self.deliveries = [], []
        self.now = NOW
        self.intake = Intake([WireSettings(**t) for t in tables], max_sensors, self.drops.append)

    def send(self, payload, topic="v/a", retained=False):
        fresh = self.intake.receive(topic, as_bytes(payload), retained, self.now)
        self.deliveries += fresh
        return [delivery.frame for delivery in fresh]

    def send_all(self, messages):
        return [frame for topic, payload in messages for frame in self.send(payload, topic)]

    def wait(self, seconds=1000):
        self.now += seconds
        self.deliveries += self.intake.expire(self.now)

    @property
    def reasons(self):
        return [drop.reason for drop in self.drops]

    @property
    def sensors(self):
        return [delivery.sensor for delivery in self.deliveries]

    def stretches(self):
        """The first channel's samples, in a list for each stretch that is said to have no gap."""
        stretches = []
        for delivery in self.deliveries:
            if delivery.frame.continuity is not Continuity.CONTINUES:
                stretches.append([])
            stretches[-1] += delivery.frame.samples[0].tolist()
        return stretches


def as_bytes(payload):
    return payload if isinstance(payload, bytes) else json.dumps(payload).encode()


def example(name, **changes):
    (table,) = tomllib.loads((EXAMPLES / f"{name}.toml").read_text())["sensors"]
    return table | changes


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def protobuf(fields):
    """Field numbers and values to protobuf's wire format; None leaves a field out."""
    parts = []
    for number, value in fields:
        value = value.encode() if isinstance(value, str) else value
        if isinstance(value, bytes):
            parts += [_varint(number << 3 | 2), _varint(len(value)), value]
        elif isinstance(value, float):
            parts += [_varint(number << 3 | 1), struct.pack("<d", value)]
        elif value is not None:
            parts += [_varint(number << 3), _varint(value)]
    return b"".join(parts)


def metric(name, value, *, alias=None, datatype=None, unit=None, historical=None, time=NOW):
    """A Sparkplug metric. An array goes as floats, and a named metric carries its type."""
    field, kind = {float: (13, 10), str: (15, 12)}.get(type(value), (16, 30))
    if not isinstance(value, float | str | bytes):
        value = np.asarray(value, "<f4").tobytes()
    properties = unit and protobuf([(1, "engUnit"), (2, protobuf([(1, 12), (8, unit)]))])
    head = [(1, name), (2, alias), (3, round(time * 1000)), (4, datatype or (name and kind))]
    return protobuf([*head, (5, historical), (9, properties), (field, value)])


def sparkplug(seq, *metrics, time=NOW):
    return protobuf([(1, round(time * 1000)), *((2, each) for each in metrics), (3, seq)])


def _cut(sequence, size):
    return [sequence[start : start + size] for start in range(0, len(sequence), size)]


def _counts(wave):
    return np.round(wave.T * COUNTS_PER_G).astype("<i2").tobytes()


def _axes(wave):
    return dict(zip("xyz", wave.tolist(), strict=True))


def _default_json(wave, rate):
    return {"topic": "v/+", "unit": "g"}, [
        ("v/a", {"samples": part.tolist(), "sample_rate": rate, "seq": seq})
        for seq, part in enumerate(_cut(wave[0], 1024))
    ]


def _timestamped_rows(wave, rate):
    table = {"topic": "v/+", "unit": "g", "sample_rate": rate, "channels": ["x", "y", "z"]}
    return table, [
        ("v/a", {"samples": rows.tolist(), "timestamp": NOW + n * 1000 / rate})
        for n, rows in enumerate(_cut(wave.T, 1000))
    ]


def _base64(wave, rate):
    table = {"topic": "v/+", "unit": "mg", "sample_rate": rate, "dtype": ">f8"}
    return table, [
        ("v/a", {"samples": base64.b64encode((part * 1000).astype(">f8")).decode()})
        for part in _cut(wave[0].astype(float), 777)
    ]


def _plain_binary(wave, rate):
    table = {"topic": "v/+", "format": "binary", "unit": "g", "sample_rate": rate}
    return table, [("v/a", part.astype("<f4").tobytes()) for part in _cut(wave[0], 1024)]


def _sensemore(wave, rate):
    chunks = _cut(_counts(wave), 2048)  # not a multiple of a frame's six bytes
    messages = [
        (f"prod/device/a/measure/m1/chunk/{len(chunks) - 1 - n}", chunk)
        for n, chunk in enumerate(chunks)
    ]
    done = {"STAT": {"CHUNK_COUNT": len(chunks), "CALIBRATED_SAMPLINGRATE": rate}}
    return example("sensemore"), [*messages, ("prod/gateway/g/device/a/measure/m1/done", done)]


def _ncd(wave, rate):
    return example("ncd"), [("ncd/a/raw", {"sensor_data": {"odr": rate, "data": _axes(wave)}})]


def _ncd_rows(wave, rate):
    rows = {str(n): dict(zip("xyz", row, strict=True)) for n, row in enumerate(wave.T.tolist(), 1)}
    message = {"sensor_data": {"odr": f"{rate}Hz", "data": dict(sorted(rows.items()))}}
    return example("ncd"), [("ncd/a/raw", message)]


def _treon(wave, rate):
    packed = list(_counts(wave))
    burst = {"DataType": 2, "ValueMapping": 8, "BurstId": 7, "DataSize": len(packed)}
    messages = [
        burst | {"BurstDataOffset": n * 1001, "Values": values}
        for n, values in enumerate(_cut(packed, 1001))
    ]
    others = [messages[0] | {"DataType": 19, "Values": [1, 2]}, {"Temperature": 21.5}]
    return example("treon", sample_rate=rate), [("treon/a/data", m) for m in others + messages]


def _senseye(wave, rate):
    record = {
        "mappingId": "a",
        "timestamp": "2024-03-04T18:13:00Z",
        "amplitudeUnit": "m/s^2",
        "spacing": 1 / rate,
        "data": (wave[0].astype(float) * 9.80665).tolist(),
    }
    return example("senseye"), [("senseye/waveforms", [record])]


def _georgia_tech(wave, rate):
    message = {
        "dateTime": "2021-03-08T15:43:44.808Z",
        "samplingInterval": 1 / rate,
        "values": wave[0].tolist(),
    }
    return example("georgia-tech"), [("Asset/a/Vibration", message)]


def _esp32(wave, rate):
    records = np.zeros(wave.shape[1], [("time", "<u4"), ("floats", "<f4", 9)])
    records["time"] = 5_000_000 + np.arange(len(records)) * 1e6 / rate
    records["floats"] = np.nan  # the other readings must not matter
    records["floats"][:, 3:6] = wave.T * 9.80665
    messages = [("esp32/a/records", part.tobytes()) for part in _cut(records, 100)]
    return example("esp32", sample_rate=rate), messages


def _sparkplug(wave, rate):
    names = [metric(f"Vibration/{axis}", [0], alias=n) for n, axis in enumerate("XYZ")]
    birth = sparkplug(1, *names, metric("Vibration/Sample Rate", float(rate), alias=3))
    messages = [("spBv1.0/plant/NBIRTH/n", sparkplug(0)), ("spBv1.0/plant/DBIRTH/n/a", birth)]
    for seq, rows in enumerate(_cut(wave.T, 200), 2):
        arrays = [metric(None, row, alias=n) for n, row in enumerate(rows.T)]
        messages.append(("spBv1.0/plant/DDATA/n/a", sparkplug(seq % 256, *arrays)))
    return example("sparkplug", mode="continuous"), messages


# Each takes three axes in g and a rate, and gives a table and messages. Some send x alone.
FORMATS = {
    "json": _default_json,
    "json-rows": _timestamped_rows,
    "json-base64": _base64,
    "binary": _plain_binary,
    "sensemore": _sensemore,
    "ncd": _ncd,
    "ncd-rows": _ncd_rows,
    "treon": _treon,
    "senseye": _senseye,
    "georgia-tech": _georgia_tech,
    "esp32": _esp32,
    "sparkplug": _sparkplug,
}
