"""Packed binary messages. Their samples stay bytes here, as a chunk may end inside one."""

import numpy as np

from brinell.ingest.wire.drops import DropReason, RejectedError
from brinell.ingest.wire.packet import BYTE, FactReader, Packet
from brinell.ingest.wire.settings import WireSettings, header_field


class BinaryDecoder:
    def __init__(self, wire: WireSettings) -> None:
        self._header = wire.header
        self._facts = {fact: header_field(place) for fact, place in wire.fields.facts().items()}
        self._where = [(header_field(place), wanted) for place, wanted in wire.where.items()]
        self._reader = FactReader(wire)

    def decode(self, payload: bytes) -> list[Packet]:
        for field, wanted in self._where:
            if _read(payload, *field) != wanted:
                return []
        if len(payload) <= self._header:
            raise RejectedError(f"no samples after a {self._header}-byte header", DropReason.EMPTY)
        packet = Packet(np.frombuffer(payload, BYTE, -1, self._header))
        if self._facts:
            values = {fact: _read(payload, *field) for fact, field in self._facts.items()}
            self._reader.fill(packet, values)
        return [packet]


def _read(payload: bytes, dtype: np.dtype[np.generic], position: int) -> object:
    if position + dtype.itemsize > len(payload):
        raise RejectedError(f"the message ends before its field at byte {position}")
    return np.frombuffer(payload, dtype, 1, position).item()
