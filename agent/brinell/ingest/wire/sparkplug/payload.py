"""The part of the Sparkplug B payload that carries waveforms."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from brinell.ingest.wire.drops import DropReason, RejectedError
from brinell.ingest.wire.limits import MAX_METRICS

BOOLEAN, BYTES = 11, 17
ARRAY_TYPES = dict(
    enumerate(("<i1", "<i2", "<i4", "<i8", "<u1", "<u2", "<u4", "<u8", "<f4", "<f8"), start=22)
)
BYTE_VALUED = {BYTES, 18, *range(22, 35)}  # with files, and arrays of other things than numbers
SIGNED_BITS = {1: 8, 2: 16, 3: 32, 4: 64}  # by data type; these travel in unsigned fields
_MAX_PROPERTY_BYTES = 65_536
_MAX_TEXT_BYTES = 1024

# Nested messages and strings are declared as bytes, which is the same on the wire.
# It lets us count the metrics before parsing them, and never descend into templates.
_SCHEMA = {
    "Payload": {"timestamp": (1, "uint64"), "metrics": (2, "bytes[]"), "seq": (3, "uint64")},
    "Metric": {
        "name": (1, "bytes"),
        "alias": (2, "uint64"),
        "timestamp": (3, "uint64"),
        "datatype": (4, "uint32"),
        "is_historical": (5, "bool"),
        "is_null": (7, "bool"),
        "properties": (9, "bytes"),
        "int_value": (10, "uint32"),
        "long_value": (11, "uint64"),
        "float_value": (12, "float"),
        "double_value": (13, "double"),
        "boolean_value": (14, "bool"),
        "string_value": (15, "bytes"),
        "bytes_value": (16, "bytes"),
    },
    "PropertySet": {"keys": (1, "bytes[]"), "values": (2, "bytes[]")},
    "PropertyValue": {"string_value": (8, "bytes")},
}
_VALUE_FIELDS = [name for name in _SCHEMA["Metric"] if name.endswith("_value")]


@dataclass(slots=True)
class Metric:
    name: str
    alias: int | None
    datatype: int  # 0 when left to the birth message
    timestamp: int | None  # Unix milliseconds
    value: bytes | str | float | None  # bytes for every kind of array
    historical: bool
    unit: str | None


@dataclass(slots=True)
class Payload:
    seq: int | None
    metrics: list[Metric]

    @property
    def has_arrays(self) -> bool:
        return any(isinstance(metric.value, bytes) for metric in self.metrics)


def parse_payload(data: bytes) -> Payload:
    payload = _parse("Payload", data)
    if len(payload.metrics) > MAX_METRICS:
        raise RejectedError(f"more than {MAX_METRICS} metrics", DropReason.TOO_LARGE)
    metrics = [_metric(metric, payload.timestamp) for metric in payload.metrics]
    return Payload(payload.seq if payload.HasField("seq") else None, metrics)


def rebirth_command(now: float) -> bytes:
    classes = _classes()
    stamp = round(now * 1000)
    metric = classes["Metric"](
        name=b"Node Control/Rebirth", timestamp=stamp, datatype=BOOLEAN, boolean_value=True
    )
    payload = classes["Payload"](timestamp=stamp, metrics=[metric.SerializeToString()])
    return bytes(payload.SerializeToString())


def _metric(data: bytes, sent: int) -> Metric:
    given = {field.name: value for field, value in _parse("Metric", data).ListFields()}
    kind = next((name for name in _VALUE_FIELDS if name in given), None)
    value = None if kind is None or given.get("is_null") else given[kind]
    return Metric(
        name=_text(given.get("name", b"")),
        alias=given.get("alias"),
        datatype=given.get("datatype", 0),
        timestamp=given.get("timestamp") or sent or None,
        value=_text(value) if value is not None and kind == "string_value" else value,
        historical=given.get("is_historical", False),
        unit=_engineering_unit(given.get("properties", b"")),
    )


def _engineering_unit(data: bytes) -> str | None:
    if b"engUnit" not in data or len(data) > _MAX_PROPERTY_BYTES:
        return None
    properties = _parse("PropertySet", data)
    value = dict(zip(properties.keys, properties.values, strict=False)).get(b"engUnit", b"")
    return _text(_parse("PropertyValue", value).string_value) or None


def _text(data: bytes) -> str:
    return data[:_MAX_TEXT_BYTES].decode(errors="replace")


def _parse(message: str, data: bytes) -> Any:
    from google.protobuf.message import DecodeError

    try:
        return _classes()[message].FromString(data)
    except DecodeError:
        raise RejectedError("not a Sparkplug B payload") from None


@cache
def _classes() -> dict[str, Any]:
    """Built at first use, so that other formats never import protobuf, and with no protoc."""
    from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

    field = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="sparkplug_b.proto")
    for message, fields in _SCHEMA.items():
        descriptor = file.message_type.add(name=message)
        for name, (number, kind) in fields.items():
            descriptor.field.add(
                name=name,
                number=number,
                type=field.Type.Value(f"TYPE_{kind.removesuffix('[]').upper()}"),
                label=field.LABEL_REPEATED if kind.endswith("[]") else field.LABEL_OPTIONAL,
            )
    return dict(message_factory.GetMessages([file], descriptor_pool.DescriptorPool()))
