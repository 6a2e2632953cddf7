"""Writes sparkplug_fixtures.json with pysparkplug 0.6.1, an encoder that is not ours.

It pins an old paho, so run this in an environment of its own.
"""

import json
from pathlib import Path

import pysparkplug as sp

NOW = 1_700_000_000_000
KIND = sp.DataType
RAMP = (0, 1, 2, 3, 4, 5, 6, 127)
SIGNED_RAMP = (-128, -2, -1, 0, 1, 2, 3, 127)
ARRAYS = [
    "INT8",
    "INT16",
    "INT32",
    "INT64",
    "UINT8",
    "UINT16",
    "UINT32",
    "UINT64",
    "FLOAT",
    "DOUBLE",
]


def metric(name, kind, value, alias=None):
    return sp.Metric(timestamp=NOW, name=name, datatype=kind, value=value, alias=alias)


def data(seq, *metrics, typed=False):
    return sp.DData(timestamp=NOW, seq=seq, metrics=metrics).encode(include_dtypes=typed)


def axes(first):
    return [
        metric(None, KIND.FLOAT_ARRAY, tuple(first + step + n for n in range(4)), alias)
        for alias, step in ((1, 0), (2, 100), (3, 200))
    ]


definitions = (
    metric("Vibration/X", KIND.FLOAT_ARRAY, (9.0,), 1),
    metric("Vibration/Y", KIND.FLOAT_ARRAY, (9.0,), 2),
    metric("Vibration/Z", KIND.FLOAT_ARRAY, (9.0,), 3),
    metric("Vibration/Sample Rate", KIND.DOUBLE, 12800.0, 4),
    metric("Motor/Speed", KIND.INT16, -1796, 5),
    metric("Temperature", KIND.FLOAT, 41.5, 6),
)
bd_seq = metric("bdSeq", KIND.INT64, 0)
rebirth = metric("Node Control/Rebirth", KIND.BOOLEAN, True)
fixtures = {
    "node_birth": sp.NBirth(timestamp=NOW, seq=0, metrics=(bd_seq,)).encode(include_dtypes=True),
    "device_birth": sp.DBirth(timestamp=NOW, seq=1, metrics=definitions).encode(
        include_dtypes=True
    ),
    "data_2": data(2, *axes(0)),
    "speed_3": data(3, metric(None, KIND.INT16, 1500, 5)),
    "data_4": data(4, *axes(4)),
    "device_death_5": sp.DDeath(timestamp=NOW, seq=5).encode(),
    "data_6": data(6, *axes(8)),
    "node_death": sp.NDeath(timestamp=NOW, bd_seq_metric=bd_seq).encode(include_dtypes=True),
    "rebirth": sp.NCmd(timestamp=NOW, metrics=(rebirth,)).encode(include_dtypes=True),
    "one_point_two_three": data(0, metric("wave", KIND.FLOAT_ARRAY, (1.23,)), typed=True),
}
for name in ARRAYS:
    ramp = RAMP if name.startswith("U") else SIGNED_RAMP
    fixtures[name.lower()] = data(0, metric("wave", KIND[f"{name}_ARRAY"], ramp), typed=True)

text = json.dumps({name: payload.hex() for name, payload in fixtures.items()}, indent=1)
Path(__file__).with_name("sparkplug_fixtures.json").write_text(text + "\n")
