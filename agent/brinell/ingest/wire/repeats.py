"""Tells a message that came twice from a sender that has started over with the same samples."""

import math
import zlib
from collections.abc import Callable

import numpy as np
from msgspec import Struct

from brinell.ingest.frame import Frame
from brinell.ingest.wire.drops import RejectedError, duplicate
from brinell.ingest.wire.packet import is_date
from brinell.ingest.wire.sequence import MAX_HELD_BYTES, MAX_WAIT, REMEMBERED

_Recent = dict[int, None]  # oldest first


class Piece(Struct):
    """A frame on its way into its sensor's stream."""

    frame: Frame
    seq: int | None
    timestamp: float | None
    burst: str | None
    ordered: bool  # by its transport, so that its timestamp need not place it
    arrival: float
    era: int
    reject: Callable[[RejectedError], None]


class RepeatFilter:
    """Every piece is passed on or rejected, at the latest MAX_WAIT after it came.

    A recording that is played again looks like a redelivery until it is clear that the count
    does not go on where it had stopped. So repeats wait, from the count's first message on.
    """

    def __init__(self, bursts: bool) -> None:
        self._bursts = bursts
        self._fingerprints: _Recent = {}
        self._numbers: _Recent = {}
        self._latest: tuple[int | None, int] | None = None
        self._heard = -math.inf
        self._suspects: list[Piece] = []

    def push(self, piece: Piece) -> list[Piece]:
        if not self._is_identified(piece):
            return [*self.expire(math.inf), piece] if self._suspects else [piece]
        passed = self.expire(piece.arrival)
        content = (piece.seq, zlib.crc32(piece.frame.samples.data))
        fingerprint = hash((content, piece.timestamp, piece.burst))
        seen = fingerprint in self._fingerprints
        # A sender that retries may stamp the message anew.
        retried = content == self._latest and piece.seq is not None and not self._bursts
        if not (seen or retried):
            passed += self._settle_before(piece)
        elif seen and is_date(piece.timestamp):
            piece.reject(duplicate())
            return passed
        elif self._opens(piece) and abs(piece.arrival - self._heard) > MAX_WAIT:
            passed += self.expire(math.inf)
            self._forget()
        else:
            return passed + self._suspect(piece)
        _remember(self._fingerprints, fingerprint)
        if piece.seq is not None:
            _remember(self._numbers, piece.seq)
        self._latest, self._heard = content, piece.arrival
        return [*passed, piece]

    def expire(self, now: float) -> list[Piece]:
        passed = []
        while self._suspects and abs(now - self._suspects[0].arrival) >= MAX_WAIT:
            passed += self._settle(replayed=_counts_up(self._suspects))
        return passed

    def _is_identified(self, piece: Piece) -> bool:
        if piece.seq is not None or piece.burst is not None:
            return True
        if piece.timestamp is None or piece.ordered:
            return False
        # A stuck sensor with a coarse clock sends equal messages, and must be seen to be stuck.
        coarse = not self._bursts and piece.timestamp % 1 == 0
        return not coarse or bool(np.ptp(piece.frame.samples, axis=1).any())

    def _opens(self, piece: Piece) -> bool:
        """Whether a sender that starts over would begin with this piece."""
        if piece.seq is None:
            return self._bursts
        return piece.seq in (0, 1) and piece.seq == min(self._numbers, default=None)

    def _suspect(self, piece: Piece) -> list[Piece]:
        if piece.seq is None or not (self._suspects or self._opens(piece)):
            piece.reject(duplicate())
            return []
        self._suspects.append(piece)
        size = sum(each.frame.samples.nbytes for each in self._suspects[1:])
        if len(self._suspects) > REMEMBERED or size > MAX_HELD_BYTES:
            return self._settle(replayed=_counts_up(self._suspects))
        return []

    def _settle_before(self, fresh: Piece) -> list[Piece]:
        """New samples under a number that was used before show that the sender started over."""
        passed = []
        while self._suspects:
            reused = fresh.seq in self._numbers
            passed += self._settle(replayed=reused and _counts_up([*self._suspects, fresh]))
        if fresh.seq in self._numbers and fresh.seq != next(reversed(self._numbers)):
            self._forget()
        return passed

    def _settle(self, replayed: bool) -> list[Piece]:
        suspects, self._suspects = self._suspects, []
        if replayed:
            self._forget()
            return [passed for piece in suspects for passed in self.push(piece)]
        for piece in suspects:
            piece.reject(duplicate())
        return []

    def _forget(self) -> None:
        self._fingerprints.clear()
        self._numbers.clear()
        self._latest = None


def _remember(recent: _Recent, value: int) -> None:
    recent.pop(value, None)
    recent[value] = None
    if len(recent) > REMEMBERED:
        del recent[next(iter(recent))]


def _counts_up(pieces: list[Piece]) -> bool:
    first, *later = (piece.seq for piece in pieces if piece.seq is not None)
    return any(seq > first for seq in later)
