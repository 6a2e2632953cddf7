"""Damaged copies of valid traffic in every format, and what must hold whatever the damage."""

import json
import random

import numpy as np

from brinell.ingest.frame import MAX_RATE, MIN_RATE
from tests.support.wire import FORMATS, Bench, as_bytes

ODD_VALUES = [
    *(None, True, 0, -1, 1, 255, 0.5, 1e-320, 1e39, 1e308, 2**63, 2**64, -(2**63), 10**400),
    *("", "x", "9" * 5000, "nan", "-inf", "²", "\0", "a/b", "AAAA", "0001-01-01T00:00:00+23:59"),
    *(
        [],
        {},
        [[]],
        [{}],
        [[1], 2],
        [{"x": 1}, []],
        {"1": {}},
        {"x": ""},
        {"x": [1], "y": "AAAAAA=="},
    ),
]
ODD_KEYS = ["seq", "timestamp", "rpm", "unit", "sample_rate", "samples", "speed", "x", "0"]
ODD_LEVELS = [
    "",
    "b",
    "0",
    "1",
    "-1",
    "1e99",
    "9" * 5000,
    "\x01",
    "done",
    "NDEATH",
    "DDEATH",
    "NDATA",
]


class Fuzzer:
    def __init__(self, name, seed):
        self._random = random.Random(seed)
        length = 40 if name in ("ncd", "ncd-rows", "senseye", "georgia-tech") else 1100
        wave = np.random.default_rng(seed).normal(size=(3, length)).round(1)
        table, messages = FORMATS[name](wave, 1000)
        self._messages = [(topic, as_bytes(payload)) for topic, payload in messages]
        self._next = 0
        self.bench = Bench(table | {"speed": {"topic": "speed"}}, max_sensors=20)
        self.delivered = self.dropped = 0

    def step(self):
        bench, chance = self.bench, self._random.random
        self._next = self._next + 1 if chance() < 0.9 else self._random.randrange(100)
        topic, payload = self._messages[self._next % len(self._messages)]
        if chance() < 0.5:
            payload = self._damage(payload)
        if chance() < 0.15:
            topic = self._misaddress(topic)
        bench.send(payload, topic, retained=chance() < 0.02)
        if chance() < 0.02:
            bench.wait(self._random.choice([1, 3, 100, -50]))
            bench.intake.requests()
        if chance() < 0.01:
            bench.intake.interrupt(self._random.choice([topic, None]))
        if bench.deliveries and chance() < 0.05:
            bench.intake.forget(bench.sensors[0])
        self._check()

    def _check(self):
        for delivery in self.bench.deliveries:
            frame = delivery.frame
            assert frame.samples.dtype == np.float32
            assert frame.samples.shape == (len(frame.channels), frame.length)
            assert frame.length
            assert np.isfinite(frame.samples).all()
            assert np.isfinite([frame.time, frame.rpm or 0]).all()
            assert MIN_RATE <= frame.rate <= MAX_RATE
            assert delivery.sensor.isprintable()
            assert not set(delivery.sensor) & set("/+#")
        for drop in self.bench.drops:
            assert drop.detail.isprintable()
            assert len(drop.detail) < 2000
        self.delivered += len(self.bench.deliveries)
        self.dropped += len(self.bench.drops)
        self.bench.deliveries.clear()
        self.bench.drops.clear()

    def _misaddress(self, topic):
        levels = topic.split("/")
        fresh = str(self._random.getrandbits(32))
        levels[self._random.randrange(len(levels))] = self._random.choice(
            [*ODD_LEVELS, *[fresh] * 9]
        )
        return "/".join(levels) if self._random.random() < 0.9 else "speed"

    def _damage(self, payload):
        pick = self._random
        if payload[:2] in (b'{"', b"[{") and pick.random() < 0.7:
            return json.dumps(self._replace_a_value(json.loads(payload))).encode()
        start = pick.randrange(min(len(payload), pick.choice([40, len(payload)])))
        cut = pick.choice([0, 1, 1, 1, 4, len(payload)])
        return payload[:start] + pick.randbytes(pick.choice([0, 1, 1, 4])) + payload[start + cut :]

    def _replace_a_value(self, value):
        pick = self._random
        if not value or not isinstance(value, list | dict) or pick.random() < 0.15:
            return pick.choice(ODD_VALUES)
        if isinstance(value, dict):
            key = pick.choice(list(value) if pick.random() < 0.7 else ODD_KEYS)
            return value | {key: self._replace_a_value(value.get(key))}
        index = pick.choice([0, len(value) - 1])
        return [*value[:index], self._replace_a_value(value[index]), *value[index + 1 :]]
