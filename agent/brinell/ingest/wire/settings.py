"""The keys of a `[[sensors]]` table that say how its messages are read."""

import re
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import AfterValidator, Field, PositiveFloat, PositiveInt, model_validator

from brinell.errors import BrinellError
from brinell.ingest.frame import MAX_RATE, MIN_RATE
from brinell.ingest.units import parse_unit
from brinell.ingest.wire.drops import RejectedError
from brinell.ingest.wire.limits import MAX_CHANNELS, MAX_MESSAGE_BYTES, MAX_RPM
from brinell.ingest.wire.topics import BURST, INDEX, Pattern, check_pattern, sensor_name
from brinell.options import Options

_DTYPE = r"[<>]?(?:[iu][1248]|f[248])|u?int(?:8|16|32|64)|float(?:16|32|64)"
_SPARKPLUG_TOPIC = r"spBv1\.0/(#|[^/]+/(#|(\+|\{any\}|[ND]DATA)/[^/]+(/[^/]+)?))"


def _check_dtype(text: str) -> str:
    if not re.fullmatch(_DTYPE, text):
        raise ValueError('must be a byte order, a kind and a size, such as "<f4", "<i2" or ">u2"')
    return text


def _check_unit(text: str) -> str:
    try:
        parse_unit(text)
    except BrinellError as error:
        raise ValueError(str(error)) from None
    return text


def _check_name(text: str) -> str:
    try:
        return sensor_name([text])
    except RejectedError as error:
        raise ValueError(str(error)) from None


Topic = Annotated[str, AfterValidator(check_pattern)]
Name = Annotated[str, AfterValidator(_check_name)]
ByteCount = Annotated[int, Field(ge=0, le=MAX_MESSAGE_BYTES)]


class Fields(Options):
    """Where a message keeps each fact: a JSON path, a Sparkplug metric or `"<u4@byte"`."""

    samples: str | Annotated[dict[Name, str], Field(max_length=MAX_CHANNELS)] | None = None
    sample_rate: str | None = None
    interval: str | None = None  # seconds between samples
    timestamp: str | None = None
    seq: str | None = None
    rpm: str | None = None
    shaft_hz: str | None = None
    unit: str | None = None
    sensor: str | None = None  # for a gateway that sends many sensors on one topic
    burst: str | None = None
    index: str | None = None  # of a chunk, or its offset
    count: str | None = None  # chunks in the burst
    size: str | None = None  # of the burst, counted like offsets
    last: str | None = None  # true on the final chunk

    def facts(self) -> dict[str, str]:
        """The locations that were given, apart from that of the samples."""
        return self.model_dump(exclude={"samples"}, exclude_none=True)

    def facts_or_defaults(self) -> dict[str, str]:
        """The common facts are also looked for under their own names, unless set to ""."""
        given = self.facts()
        replaced_by = {"sample_rate": "interval", "rpm": "shaft_hz"}
        names = ("sample_rate", "timestamp", "seq", "rpm", "unit")
        defaults = {name: name for name in names if replaced_by.get(name) not in given}
        return {fact: place for fact, place in (defaults | given).items() if place}


class Closing(Options):
    """A JSON message that ends a burst."""

    topic: Topic
    fields: Fields = Fields()


class Chunks(Options):
    order: Literal["up", "down", "offset"] = "up"
    first: Annotated[int, Field(ge=0)] = 0  # the lowest index or offset
    count: PositiveInt | None = None
    size: PositiveInt | None = None
    timeout: PositiveFloat = 60.0  # seconds without a new chunk
    closing: Closing | None = None


class Speed(Options):
    """Shaft speed from another topic."""

    topic: Topic
    path: str = "rpm"  # unused when the payload is a bare number
    scale: PositiveFloat = 1.0  # to rpm
    max_age: PositiveFloat = 60.0  # seconds


class WireSettings(Options):
    topic: Topic
    name: Name | None = None
    format: Literal["json", "binary", "sparkplug"] = "json"
    mode: Literal["continuous", "burst"] = "continuous"
    sample_rate: Annotated[float, Field(ge=MIN_RATE, le=MAX_RATE)] | None = None
    unit: Annotated[str, AfterValidator(_check_unit)] | None = None
    scale: float = 1.0
    rpm: Annotated[float, Field(gt=0, le=MAX_RPM)] | None = None
    channels: Annotated[tuple[Name, ...], Field(max_length=MAX_CHANNELS)] = ()
    time_unit: Literal["s", "ms", "us", "ns"] | None = None

    # Packed samples: a binary payload, or base64 text or a list of bytes in JSON.
    dtype: Annotated[str, AfterValidator(_check_dtype)] = "<f4"
    header: ByteCount = 0
    stride: ByteCount | None = None  # from one sample of a channel to its next
    offset: ByteCount = 0  # of the first channel within a stride
    interleaved: bool = True
    byte_lists: bool = False

    fields: Fields = Fields()
    where: dict[str, bool | int | str] = Field(default_factory=dict)
    chunks: Chunks | None = None
    speed: Speed | None = None
    rebirth: bool = True  # ask a Sparkplug node for a birth message that was missed

    @property
    def sample_type(self) -> np.dtype[Any]:
        return _little_endian_by_default(self.dtype)

    @model_validator(mode="before")
    @classmethod
    def _chunks_make_bursts(cls, table: Any) -> Any:
        if isinstance(table, dict) and table.get("chunks") is not None:
            return {"mode": "burst", **table}
        return table

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        _require(self.scale != 0, "scale must not be 0")
        _require(len(set(self.channels)) == len(self.channels), "channels must all differ")
        _check_layout(self)
        _check_topics(self)
        if self.format == "binary":
            _check_binary(self)
        if self.format == "sparkplug":
            _check_sparkplug(self)
        if self.chunks:
            _check_chunks(self, self.chunks)
        return self


def header_field(location: str) -> tuple[np.dtype[Any], int]:
    """The type and byte position that `"<u4@8"` stands for."""
    found = re.fullmatch(rf"({_DTYPE})@(\d{{1,7}})", location)
    if not found:
        raise ValueError('a binary field is a type and its byte position, such as "<u4@0"')
    return _little_endian_by_default(found[1]), int(found[2])


def _little_endian_by_default(dtype: str) -> np.dtype[Any]:
    return np.dtype(dtype) if dtype[0] in "<>" else np.dtype(dtype).newbyteorder("<")


def _require(condition: object, message: str) -> None:
    if not condition:
        raise ValueError(message)


def _check_layout(wire: WireSettings) -> None:
    if wire.stride is None:
        _require(not wire.offset, "offset needs a stride; use header to skip a message's start")
        return
    needed = wire.offset + wire.sample_type.itemsize * (len(wire.channels) or 1)
    _require(wire.stride >= needed, f"stride must hold offset and all channels: {needed} bytes")
    _require(wire.interleaved, "stride applies to interleaved samples only")


def _check_topics(wire: WireSettings) -> None:
    pattern = Pattern(wire.topic)
    chunk_keys = {"burst", "index", "count", "size", "last"} & wire.fields.facts().keys()
    _require(
        wire.chunks or not (INDEX in pattern.parts or chunk_keys),
        "a chunk's index, count, size, burst or last needs a [sensors.chunks] table",
    )
    if wire.speed:
        speed = Pattern(wire.speed.topic)
        _require("#" not in speed.parts, "speed.topic may hold + but not #")
        _require(
            "#" in pattern.parts or speed.wildcards <= pattern.wildcards + bool(wire.fields.sensor),
            "speed.topic has more wildcards than topic; write {any} for those that name nothing",
        )


def _check_binary(wire: WireSettings) -> None:
    fields = wire.fields
    _require(
        not (fields.samples or fields.unit),
        "fields.samples and fields.unit do not apply to binary messages",
    )
    for location in (*fields.facts().values(), *wire.where):
        header_field(location)
    closing = wire.chunks.closing if wire.chunks else None
    _require(
        wire.sample_rate or fields.sample_rate or fields.interval or closing,
        "binary messages need sample_rate, or fields.sample_rate if they carry it",
    )


def _check_sparkplug(wire: WireSettings) -> None:
    _require(
        re.fullmatch(_SPARKPLUG_TOPIC, wire.topic),
        "a Sparkplug topic looks like spBv1.0/GROUP/DDATA/NODE/DEVICE or spBv1.0/GROUP/NDATA/NODE",
    )
    _require(not wire.fields.sensor, "a Sparkplug sensor is named by its topic, not fields.sensor")


def _check_chunks(wire: WireSettings, chunks: Chunks) -> None:
    pattern, fields, closing = Pattern(wire.topic), wire.fields, chunks.closing
    _require(wire.mode == "burst", 'chunks need mode = "burst"')
    _require(fields.index or INDEX in pattern.parts, "chunks need fields.index or {index} in topic")
    counted = chunks.count or chunks.size or fields.count or fields.size
    if closing:
        counted = counted or closing.fields.count or closing.fields.size
        ending = Pattern(closing.topic)
        _require(
            ending.wildcards == pattern.wildcards
            and bool(closing.fields.sensor) == bool(fields.sensor),
            "chunks.closing must name the sensor as the chunks do; write {any} for other wildcards",
        )
        _require(
            bool(closing.fields.burst or BURST in ending.parts)
            == bool(fields.burst or BURST in pattern.parts),
            "either both the chunks and chunks.closing carry the burst's id, or neither",
        )
    _require(
        counted or (chunks.order != "down" and (closing or fields.last)),
        "chunks need a count or a size; if they count up, fields.last or chunks.closing will do",
    )
