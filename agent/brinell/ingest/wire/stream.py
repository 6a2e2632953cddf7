"""One sensor's frames, each marked with how it joins the one before."""

import math
from collections.abc import Callable

from brinell.ingest.frame import Continuity, Frame, Unit
from brinell.ingest.wire.drops import RejectedError, late
from brinell.ingest.wire.packet import Packet
from brinell.ingest.wire.repeats import Piece, RepeatFilter
from brinell.ingest.wire.sequence import ClockRuler, CounterRuler, Entry, Sequencer

MAX_PAUSE = 5.0  # seconds; after a longer one the sensor had stopped, whatever its counter says
RATE_TOLERANCE = 1e-3  # a rate that is measured anew for each message wobbles


class Stream:
    def __init__(self, bursts: bool) -> None:
        self._bursts = bursts
        self._repeats = RepeatFilter(bursts)
        self._sequencer: Sequencer[Piece] | None = None
        self._numbered = False
        # Each interruption starts a new era, and frames of different eras never join.
        self._era = 0
        self._run: int | None = None
        self._doubtful = False  # a message was rejected, which may have been one of this stream
        self._due = math.inf  # the timestamp that would follow the latest with no sample missing
        self._kind: tuple[int, tuple[str, ...], Unit | None] | None = None
        self._rate = 0.0
        self._end = 0.0

    def interrupt(self) -> None:
        self._era += 1

    def lose_message(self) -> None:
        """A counter shows by itself whether a rejected message was part of the stream."""
        self._doubtful = not self._numbered

    def push(
        self, frame: Frame, packet: Packet, now: float, reject: Callable[[RejectedError], None]
    ) -> list[Frame]:
        """The frames that are now in order. `reject` may be called later, for one that waits."""
        stamp = packet.timestamp
        seamless = stamp is not None and abs(stamp - self._due) < 1 / frame.rate
        if packet.run != self._run or (self._doubtful and not seamless):
            self.interrupt()
        self._run, self._doubtful = packet.run, False
        self._due = math.inf if stamp is None else stamp + frame.duration
        ordered = packet.run is not None
        piece = Piece(frame, packet.seq, stamp, packet.burst, ordered, now, self._era, reject)
        return self._place_all(self._repeats.push(piece))

    def expire(self, now: float) -> list[Frame]:
        return self._place_all(self._repeats.expire(now)) + self._release(now)

    def _place_all(self, pieces: list[Piece]) -> list[Frame]:
        frames = []
        for piece in pieces:
            frames += self._place(piece)
        return frames

    def _place(self, piece: Piece) -> list[Frame]:
        frame = piece.frame
        if self._bursts:
            frame.continuity = Continuity.BURST
            return [frame]
        numbered = piece.seq is not None
        position = piece.seq if numbered or piece.ordered else piece.timestamp
        if position is None and self._sequencer is None:
            return [self._join(piece, follows=True)]
        earlier: list[Frame] = []
        if self._sequencer is None or position is None or numbered != self._numbered:
            earlier = self._release(math.inf)
            self._numbered = numbered
            if position is None:
                self._sequencer = None
                return [*earlier, self._join(piece, follows=False)]
            self._sequencer = Sequencer(CounterRuler() if numbered else ClockRuler())
        entry = Entry(piece, position, piece.arrival, frame.samples.nbytes, frame.duration)
        if self._sequencer.is_late(entry):
            piece.reject(late())
            return earlier
        return earlier + self._join_all(self._sequencer.push(entry))

    def _release(self, now: float) -> list[Frame]:
        return self._join_all(self._sequencer.expire(now)) if self._sequencer else []

    def _join_all(self, entries: list[Entry[Piece]]) -> list[Frame]:
        return [self._join(entry.item, entry.follows) for entry in entries]

    def _join(self, piece: Piece, follows: bool) -> Frame:
        frame = piece.frame
        kind = (piece.era, frame.channels, frame.unit)
        if (
            follows
            and kind == self._kind
            and abs(frame.rate - self._rate) <= RATE_TOLERANCE * self._rate
            and frame.time - self._end <= MAX_PAUSE
        ):
            frame.continuity, frame.rate = Continuity.CONTINUES, self._rate
        else:
            self._kind, self._rate = kind, frame.rate
        self._end = frame.time + frame.duration
        return frame
