"""The shapes that samples take in JSON."""

import base64
import struct
from itertools import chain
from typing import Any

import msgspec
import numpy as np

from brinell.ingest.wire.drops import RejectedError, empty
from brinell.ingest.wire.layout import Layout, check_channel_count
from brinell.ingest.wire.limits import MAX_CHANNELS
from brinell.ingest.wire.packet import BYTE, Body, describe, listing
from brinell.ingest.wire.settings import WireSettings

_AXES = ("x", "y", "z")
LISTS = (list, memoryview)  # as `parse_packed` gives them
_NUMBERS = list[float]
_BLOCK = 65_536  # numbers converted at a time, since each is a Python object on the way

Samples = tuple[Body, tuple[str, ...]]


class Shapes:
    def __init__(self, wire: WireSettings) -> None:
        self._channels = wire.channels
        self._header = wire.header
        self._byte_lists = wire.byte_lists
        self._single = Layout(wire, channels=1)

    def read(self, value: Any) -> Samples:
        if not value and isinstance(value, list | dict | str):
            raise empty()
        if isinstance(value, dict):
            if all(key.isdecimal() and isinstance(row, dict) for key, row in value.items()):
                return self._named_rows(_in_order(value))
            lists = {key: row for key, row in value.items() if isinstance(row, (*LISTS, str))}
            return self.per_channel({name: lists[name] for name in self._choose(lists)})
        if isinstance(value, list) and isinstance(value[0], dict):
            return self._named_rows(value)
        if isinstance(value, list) and isinstance(value[0], LISTS):
            return self._table(value)
        return self._flat(value), ()

    def per_channel(self, values: dict[str, Any]) -> Samples:
        flats = {name: self._flat(value) for name, value in values.items()}
        return self._single.stack(flats), tuple(flats)

    def _choose(self, found: dict[str, Any]) -> list[str]:
        """The configured channels; failing that the axes; failing that all."""
        if self._channels:
            names = [name for name in self._channels if name in found]
        else:
            names = sorted([name for name in found if name.lower() in _AXES] or found)
        if not names:
            raise RejectedError(f"no channel of samples among {listing(found)}")
        check_channel_count(len(names))
        return names

    def _flat(self, value: Any) -> Body:
        if not isinstance(value, str) and not self._byte_lists:
            return _numbers(value)
        try:
            if isinstance(value, str):
                packed = base64.b64decode("".join(value.split()), validate=True)
            else:
                packed = bytes(msgspec.convert(value, list[int]))
        except ValueError as error:
            raise RejectedError(f"samples are not base64 or bytes: {error}") from None
        return np.frombuffer(packed, BYTE)[self._header :]

    def _named_rows(self, rows: list[Any]) -> Samples:
        try:
            columns = {name: [row[name] for row in rows] for name in self._choose(rows[0])}
        except (KeyError, TypeError):
            raise RejectedError("every row of samples must have the same channels") from None
        return self.per_channel(columns)

    def _table(self, rows: list[Any]) -> Samples:
        width = len(rows[0])
        if not all(isinstance(row, LISTS) and len(row) == width for row in rows):
            raise RejectedError("lists of samples differ in length")
        if not width:
            raise empty()
        if len(rows) <= MAX_CHANNELS:
            table = np.stack([_numbers(row) for row in rows])
        else:
            table = _numbers(list(chain.from_iterable(rows))).reshape(len(rows), width)
        counts = [len(self._channels)] if self._channels else range(1, MAX_CHANNELS + 1)
        fitting = [body for body in (table, table.T) if len(body) in counts]
        if len(fitting) != 1:
            raise RejectedError(
                f"cannot tell the channels in {len(rows)} lists of {width}; name them in channels"
            )
        (body,) = fitting
        numbered = tuple(str(number + 1) for number in range(len(body)))
        return body, self._channels or (numbered if len(body) > 1 else ("",))


def _numbers(value: Any) -> Body:
    if isinstance(value, memoryview):
        return np.frombuffer(value)
    if isinstance(value, list) and len(value) > _BLOCK:
        starts = range(0, len(value), _BLOCK)
        return np.concatenate([_numbers(value[start : start + _BLOCK]) for start in starts])
    try:
        numbers = msgspec.convert(value, _NUMBERS)
    except msgspec.ValidationError as error:
        raise RejectedError(f"samples must be a list of numbers: {error}") from None
    # Well over twice as fast as handing the list to NumPy.
    return np.frombuffer(struct.pack(f"{len(numbers)}d", *numbers))


def _in_order(rows: dict[str, Any]) -> list[Any]:
    """Rows that are keyed by their number, from 0 or from 1."""
    first = 0 if "0" in rows else 1
    try:
        return [rows[str(number)] for number in range(first, first + len(rows))]
    except KeyError as missing:
        raise RejectedError(f"row {describe(missing.args[0])} is missing") from None
