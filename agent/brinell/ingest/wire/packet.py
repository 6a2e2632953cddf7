"""What one message says, whatever its format."""

import math
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from itertools import islice
from typing import Any, TypeGuard

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from brinell.ingest.wire.drops import RejectedError
from brinell.ingest.wire.settings import WireSettings

# The years 2001 to 2286. Other times count from a sensor's boot, or its clock is unset.
_EARLIEST_TIME, _LATEST_TIME = 1e9, 1e10
_TICKS_PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}
_MAX_TEXT = 200

Body = NDArray[Any]
BYTE = np.dtype(np.uint8)


class Packet(Struct):
    """The body has a row per channel, or is flat (numbers, or bytes as uint8) until arranged."""

    body: Body | None = None  # None in a closing message
    channels: tuple[str, ...] = ()
    sample_rate: float | None = None
    timestamp: float | None = None  # seconds
    seq: int | None = None
    rpm: float | None = None
    unit: str | None = None
    sensor: str | None = None
    burst: str | None = None
    index: int | None = None
    count: int | None = None
    size: int | None = None
    last: bool = False
    run: int | None = None  # from a transport that keeps order: equal while nothing is missed


class FactReader:
    """Fills packets from raw values, so that all formats accept the same spellings."""

    def __init__(self, wire: WireSettings) -> None:
        self._time_unit = wire.time_unit
        self._readers: dict[str, tuple[str, Callable[[Any], object]]] = {
            "sample_rate": ("sample_rate", _hertz),
            "interval": ("sample_rate", lambda value: 1 / number(value)),
            "timestamp": ("timestamp", self._seconds),
            "seq": ("seq", whole_number),
            "rpm": ("rpm", number),
            "shaft_hz": ("rpm", lambda value: 60 * _hertz(value)),
            "unit": ("unit", _text),
            "sensor": ("sensor", _text),
            "burst": ("burst", _text),
            "index": ("index", whole_number),
            "count": ("count", whole_number),
            "size": ("size", whole_number),
            "last": ("last", _flag),
        }

    def fill(self, packet: Packet, values: Mapping[str, object]) -> Packet:
        for fact, value in values.items():
            if value is None:
                continue
            attribute, read = self._readers[fact]
            try:
                setattr(packet, attribute, read(value))
            except (ValueError, TypeError, ArithmeticError):
                raise RejectedError(f"{fact} cannot be {describe(value)}") from None
        return packet

    def _seconds(self, value: object) -> float:
        if isinstance(value, str) and ":" in value:
            moment = datetime.fromisoformat(value)
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        ticks = number(value)
        if self._time_unit:
            return ticks / _TICKS_PER_SECOND[self._time_unit]
        # A present-day Unix time shows its unit by its size.
        for per_second in _TICKS_PER_SECOND.values():
            if is_date(ticks / per_second):
                return ticks / per_second
        return ticks


def is_date(seconds: float | None) -> TypeGuard[float]:
    return seconds is not None and _EARLIEST_TIME <= seconds < _LATEST_TIME


def describe(value: object) -> str:
    """A sender's value, short and safe enough for a log line."""
    if isinstance(value, str | int | float):
        return repr(value[:40]) if isinstance(value, str) else f"{value!r:.40}"
    return "a list or an object"


def listing(names: Iterable[str]) -> str:
    return ", ".join(describe(name) for name in islice(names, 12)) or "nothing"


def number(value: Any) -> float:
    if isinstance(value, bool) or not math.isfinite(result := float(value)):
        raise ValueError
    return result


def whole_number(value: Any) -> int:
    if type(value) is int and abs(value) < 2**64:
        return value
    if not (result := number(value)).is_integer() or abs(result) >= 2**64:
        raise ValueError
    return int(result)


def _hertz(value: object) -> float:
    return number(value.lower().removesuffix("hz") if isinstance(value, str) else value)


def _text(value: object) -> str:
    if not isinstance(value, str | int | float) or len(text := str(value)) > _MAX_TEXT:
        raise ValueError
    return text


def _flag(value: object) -> bool:
    if value not in (0, 1):
        raise ValueError
    return bool(value)
