"""One sensor's frames, each marked with how it joins the one before."""

import math
import zlib

from brinell.ingest.frame import Continuity, Frame, Unit
from brinell.ingest.wire.drops import DropReason, RejectedError
from brinell.ingest.wire.packet import Packet
from brinell.ingest.wire.sequence import ClockRuler, CounterRuler, Entry, Repeats, Sequencer

MAX_PAUSE = 5.0  # seconds; after a longer one the sensor had stopped, whatever its counter says
RATE_TOLERANCE = 1e-3  # a rate that is measured anew for each message wobbles

_Item = tuple[Frame, int]  # with the era in which it arrived


class Stream:
    def __init__(self, burst: bool) -> None:
        self._burst = burst
        self._repeats = Repeats()
        self._sequencer: Sequencer[_Item] | None = None
        self._numbered = False
        # Each interruption starts a new era, and frames of different eras never join.
        self._era = 0
        self._run: int | None = None
        self._latest: tuple[int | None, int] | None = None
        self._kind: tuple[int, tuple[str, ...], Unit | None] | None = None
        self._rate = 0.0
        self._end = 0.0

    @property
    def waiting(self) -> bool:
        return self._sequencer is not None and self._sequencer.waiting

    def interrupt(self) -> None:
        self._era += 1

    def lose_message(self) -> None:
        """A counter shows by itself whether a rejected message was part of the stream."""
        if not self._numbered:
            self.interrupt()

    def push(self, frame: Frame, packet: Packet, now: float) -> list[Frame]:
        position: float | None = packet.seq
        if packet.run != self._run:
            self._run = packet.run
            self.interrupt()
        if position is None and packet.run is None:
            position = packet.timestamp
        if position is not None or packet.burst is not None:
            self._refuse_repeat(frame, packet)
        if self._burst:
            frame.continuity = Continuity.BURST
            return [frame]
        if position is None and self._sequencer is None:
            return [self._join(frame, self._era, follows=True)]
        return self._push_in_order(frame, position, packet.seq is not None, now)

    def expire(self, now: float) -> list[Frame]:
        return self._join_all(self._sequencer.expire(now)) if self._sequencer else []

    def _refuse_repeat(self, frame: Frame, packet: Packet) -> None:
        content = (packet.seq, zlib.crc32(frame.samples.data))
        # A sender that retries may stamp the message anew.
        retried = content == self._latest and packet.seq is not None and not self._burst
        if retried or self._repeats.seen((content, packet.timestamp, packet.burst)):
            raise RejectedError("the same message came before", DropReason.DUPLICATE)
        self._latest = content

    def _push_in_order(
        self, frame: Frame, position: float | None, numbered: bool, now: float
    ) -> list[Frame]:
        earlier: list[Frame] = []
        if self._sequencer is None or position is None or numbered != self._numbered:
            earlier = self.expire(math.inf)
            self._numbered = numbered
            if position is None:
                self._sequencer = None
                return [*earlier, self._join(frame, self._era, follows=False)]
            self._sequencer = Sequencer(CounterRuler() if numbered else ClockRuler())
        entry = Entry((frame, self._era), position, now, frame.samples.nbytes, frame.duration)
        if self._sequencer.is_late(entry):
            raise RejectedError("the stream had moved on without it", DropReason.LATE)
        return earlier + self._join_all(self._sequencer.push(entry))

    def _join_all(self, entries: list[Entry[_Item]]) -> list[Frame]:
        return [self._join(*entry.item, entry.follows) for entry in entries]

    def _join(self, frame: Frame, era: int, follows: bool) -> Frame:
        kind = (era, frame.channels, frame.unit)
        if (
            follows
            and kind == self._kind
            and abs(frame.rate - self._rate) <= RATE_TOLERANCE * self._rate
            and frame.time - self._end <= MAX_PAUSE
        ):
            frame.continuity, frame.rate = Continuity.CONTINUES, self._rate
        else:
            self._kind, self._rate = kind, frame.rate
        self._end = frame.time + frame.samples.shape[1] / frame.rate
        return frame
