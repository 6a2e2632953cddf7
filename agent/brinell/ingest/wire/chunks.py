"""Bursts that arrive in pieces. A burst comes out whole, or not at all."""

import zlib
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import numpy as np
from msgspec.structs import replace

from brinell.ingest.wire.drops import DropReason, RejectedError, duplicate
from brinell.ingest.wire.limits import MAX_BURST_BYTES, MAX_PENDING_BURSTS, MAX_PENDING_BYTES, MIB
from brinell.ingest.wire.packet import BYTE, Body, Packet
from brinell.ingest.wire.settings import Chunks

_OVERHEAD = 512  # bytes charged for each message, so that tiny chunks are bounded too
_AFTER_EVICTION = 0.9  # of the limits; the slack spares a flood one ranking per message
_FIXED_FACTS = ("count", "size", "sample_rate", "unit")  # the chunks of a burst agree on these
_FACTS = (*_FIXED_FACTS, "timestamp", "seq", "rpm", "sensor", "burst")

Owner = TypeVar("Owner", bound=Hashable)


@dataclass(slots=True)
class _Burst:
    rules: Chunks
    facts: Packet = field(default_factory=Packet)
    bodies: dict[int, Body] = field(default_factory=dict)
    checksums: dict[int | None, int] = field(default_factory=dict)  # None: the closing message
    shape: Hashable = None
    length: int = 0  # in the units of offsets
    memory: int = 0
    touched: float = 0.0
    expected: int | None = None  # the index that follows the latest chunk
    last: int | None = None
    finished: bool = False

    def admits(self, packet: Packet) -> bool:
        """Whether a message that is no repeat can belong here."""
        if self.finished or packet.index in self.checksums:
            return False
        if packet.body is None:
            return True
        # With no id, only unbroken order shows that two chunks are of one burst.
        if packet.burst is None and packet.index != self.expected:
            return False
        if self.shape not in (None, _shape(packet.body, packet.channels)):
            return False
        pairs = ((getattr(self.facts, fact), getattr(packet, fact)) for fact in _FIXED_FACTS)
        return all(None in pair or pair[0] == pair[1] for pair in pairs)

    def add(self, packet: Packet) -> None:
        for fact in _FACTS:
            value = getattr(packet, fact)
            if value is not None and (packet.body is None or getattr(self.facts, fact) is None):
                setattr(self.facts, fact, value)
        if packet.body is None or packet.index is None:
            return
        length = packet.body.shape[-1]
        self.bodies[packet.index] = packet.body
        self.facts.channels = packet.channels
        self.shape = _shape(packet.body, packet.channels)
        self.length += length
        self.expected = packet.index + {"up": 1, "down": -1, "offset": length}[self.rules.order]
        self.last = packet.index if packet.last else self.last

    def has_all(self) -> bool:
        """Whether as much has come as was announced; `join` checks that it fits together."""
        rules, closed = self.rules, None in self.checksums
        if not self.bodies or (rules.closing and not closed):
            return False
        count, size = self.facts.count or rules.count, self.facts.size or rules.size
        if count or size:
            return len(self.bodies) >= (count or 0) and self.length >= (size or 0)
        if rules.order == "down":
            return False
        if self.last is None:
            return closed
        if rules.order == "offset":
            end: int = self.last + self.bodies[self.last].shape[-1]
            return self.length >= end - rules.first
        return len(self.bodies) > self.last - rules.first

    def join(self) -> Packet:
        rules = self.rules
        indices = sorted(self.bodies)
        expected = rules.first
        for index in indices:
            if index != expected:
                detail = f"chunk {index} came where {expected} belongs; check the chunks table"
                raise RejectedError(detail, DropReason.INCOMPLETE)
            expected += self.bodies[index].shape[-1] if rules.order == "offset" else 1
        count, size = self.facts.count or rules.count, self.facts.size or rules.size
        if (count or len(indices), size or self.length) != (len(indices), self.length):
            raise RejectedError(f"more came than was announced: {self.progress()}")
        ordered = reversed(indices) if rules.order == "down" else indices
        with np.errstate(all="ignore"):
            body = np.concatenate([self.bodies[index] for index in ordered], axis=-1)
        return replace(self.facts, body=body)

    def progress(self) -> str:
        count, size = self.facts.count or self.rules.count, self.facts.size or self.rules.size
        unclosed = self.rules.closing and None not in self.checksums
        return (
            f"{len(self.bodies)} of {count or '?'} chunks, length {self.length} of {size or '?'}"
            + (", no closing message" if unclosed else "")
        )


class Reassembler(Generic[Owner]):
    """Every message ends up in a burst, in a RejectedError or in a call of `on_abandon`."""

    def __init__(self, on_abandon: Callable[[Owner, int, RejectedError], None]) -> None:
        self._on_abandon = on_abandon
        # Finished bursts stay until their time-out, so that their repeats are recognised.
        self._bursts: dict[tuple[Owner, str | None], _Burst] = {}
        self._memory = 0

    def add(
        self, owner: Owner, rules: Chunks, packet: Packet, now: float
    ) -> tuple[Packet, int] | None:
        """The whole burst and the number of its messages, once this one completes it."""
        key, checksum = (owner, packet.burst), _checksum(packet)
        burst = self._bursts.get(key)
        if burst and abs(now - burst.touched) > rules.timeout:
            self._abandon(key, "timed out")
        elif burst and burst.checksums.get(packet.index) == checksum:
            raise duplicate()
        elif burst and not burst.admits(packet):
            self._abandon(key, "was cut off by another")
        burst = self._bursts.setdefault(key, _Burst(rules))
        burst.add(packet)
        burst.checksums[packet.index], burst.touched = checksum, now
        self._charge(burst, _OVERHEAD + (0 if packet.body is None else packet.body.nbytes))
        if burst.memory > MAX_BURST_BYTES:
            self._abandon(key, f"is over {MAX_BURST_BYTES // MIB} MiB", DropReason.TOO_LARGE)
            return None
        whole = self._finish(key, burst) if burst.has_all() else None
        self._make_room()
        return whole

    def expire(self, now: float) -> None:
        for key, burst in list(self._bursts.items()):
            if abs(now - burst.touched) > burst.rules.timeout:
                self._abandon(key, "timed out")

    def interrupt(self, affected: Callable[[Owner], bool]) -> None:
        """Chunks with no id could be completed by those of a later burst."""
        for key in [key for key in self._bursts if key[1] is None and affected(key[0])]:
            self._abandon(key, "was interrupted")

    def _finish(self, key: tuple[Owner, str | None], burst: _Burst) -> tuple[Packet, int] | None:
        messages = len(burst.checksums)
        burst.finished = True
        try:
            return burst.join(), messages
        except RejectedError as error:
            self._on_abandon(key[0], messages, error)
            return None
        finally:
            burst.bodies.clear()
            self._charge(burst, _OVERHEAD * messages - burst.memory)
            if key[1] is None:
                self._abandon(key, "is finished")

    def _charge(self, burst: _Burst, memory: int) -> None:
        burst.memory += memory
        self._memory += memory

    def _make_room(self) -> None:
        """Finished bursts go first, then those of the sender that holds the most."""
        if self._memory <= MAX_PENDING_BYTES and len(self._bursts) <= MAX_PENDING_BURSTS:
            return
        shares: Counter[Owner] = Counter()
        for (owner, _), burst in self._bursts.items():
            shares[owner] += burst.memory + MAX_PENDING_BYTES // MAX_PENDING_BURSTS
        ranked = sorted(
            self._bursts.items(), key=lambda item: (not item[1].finished, -shares[item[0][0]])
        )
        for key, _ in ranked:
            if (
                self._memory <= _AFTER_EVICTION * MAX_PENDING_BYTES
                and len(self._bursts) <= _AFTER_EVICTION * MAX_PENDING_BURSTS
            ):
                break
            self._abandon(key, "made way for others", DropReason.TOO_LARGE)

    def _abandon(
        self, key: tuple[Owner, str | None], why: str, reason: DropReason = DropReason.INCOMPLETE
    ) -> None:
        burst = self._bursts.pop(key)
        self._memory -= burst.memory
        if not burst.finished:
            error = RejectedError(f"a burst {why}, with {burst.progress()}", reason)
            self._on_abandon(key[0], len(burst.checksums), error)


def _shape(body: Body, channels: tuple[str, ...]) -> Hashable:
    return body.shape[:-1], body.dtype == BYTE, channels


def _checksum(packet: Packet) -> int:
    if packet.body is None:
        return hash(tuple(getattr(packet, fact) for fact in _FACTS))
    return zlib.crc32(packet.body.tobytes())
