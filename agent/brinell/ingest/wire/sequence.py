"""Puts numbered or timestamped messages back in order, and finds the gaps between them."""

from collections import deque
from itertools import pairwise
from typing import Generic, Protocol, TypeVar

from msgspec import Struct

MAX_HELD = 16  # messages that wait for a missing one
MAX_HELD_BYTES = 2**20
MAX_WAIT = 2.0  # seconds
REMEMBERED = 64  # messages whose repeats are recognised; far fewer than a byte counter's 256
_COUNTER_SIZES = (2**8, 2**15, 2**16, 2**31, 2**32)

T = TypeVar("T")


class Entry(Struct, Generic[T]):
    item: T
    position: float  # a sequence number or a timestamp
    arrival: float
    size: int  # bytes
    duration: float = 0.0
    follows: bool = False  # set on release: nothing is missing before this entry


class Ruler(Protocol):
    """Measures positions from the entry that was released last."""

    def ahead(self, entry: Entry[T]) -> float:
        """About how many entries are missing before this one; negative if it is past."""

    def catches_up(self, entries: list[Entry[T]]) -> bool:
        """Whether these entries, in order, show that nothing is missing before the first."""

    def advance(self, entry: Entry[T]) -> None: ...


class CounterRuler:
    """A message counter, which may wrap at any of the usual integer sizes."""

    def __init__(self) -> None:
        self._last = 0.0

    def ahead(self, entry: Entry[T]) -> float:
        missing = entry.position - self._last - 1
        if missing < 0:
            for size in _COUNTER_SIZES:
                if self._last < size and 0 <= missing + size <= 2 * MAX_HELD:
                    return missing + size
        return missing

    def catches_up(self, entries: list[Entry[T]]) -> bool:
        return False

    def advance(self, entry: Entry[T]) -> None:
        self._last = entry.position


class ClockRuler:
    """Timestamps, compared with a forecast from the samples that came before.

    Jitter makes a few stamps late, whereas lost samples make all the later ones late.
    The forecast follows the earliest stamps, and a sender that has just run ahead of real time
    may pause for as long as it gained, so in a fast replay nothing is a gap.
    """

    _DRIFT = 0.12  # a sensor's rate may be 10% off
    _SMOOTHING = 0.25  # enough to follow that drift within the allowance

    def __init__(self) -> None:
        self._last = self._forecast = self._duration = self._lead = 0.0
        self._whole_seconds = True

    def ahead(self, entry: Entry[T]) -> float:
        if entry.position < self._last:
            return -1.0
        lateness = entry.position - self._forecast
        excused = lateness <= max(self._allowance(entry), self._lead)
        return 0.0 if excused else lateness / self._duration

    def catches_up(self, entries: list[Entry[T]]) -> bool:
        if entries[0].position < self._last:
            return False
        excess = entries[0].position - self._forecast - self._allowance(entries[0])
        for entry, following in pairwise(entries):
            gained = entry.position + entry.duration - following.position
            # What a fast clock gains on every message would in time make up for any loss.
            if not 0 < gained < self._DRIFT * entry.duration:
                excess -= gained
            if excess <= 0:
                return True
        return False

    def advance(self, entry: Entry[T]) -> None:
        start, allowance = entry.position, self._allowance(entry)
        lateness = start - self._forecast
        paused = allowance < lateness <= self._lead
        if entry.follows and lateness > 0 and not paused:
            start = self._forecast + self._SMOOTHING * min(lateness, allowance)
        racing = entry.follows and -lateness > self._duration / 2
        self._lead = self._lead - lateness if racing else 0.0
        self._last, self._duration = entry.position, entry.duration
        self._forecast = start + entry.duration
        self._whole_seconds &= entry.position % 1 == 0

    def _allowance(self, entry: Entry[T]) -> float:
        half_a_message = min(entry.duration, self._duration) / 2
        if self._whole_seconds and entry.position % 1 == 0 and self._duration % 1:
            return half_a_message + 1.0  # such a clock hides up to a second
        return half_a_message


class Sequencer(Generic[T]):
    """Releases every entry once, and says `follows` only of its predecessor's true successor."""

    def __init__(self, ruler: Ruler) -> None:
        self._ruler = ruler
        self._last: float | None = None
        self._held: list[Entry[T]] = []
        self._given_up: deque[tuple[float, float]] = deque(maxlen=MAX_HELD)

    @property
    def waiting(self) -> bool:
        return bool(self._held)

    def is_late(self, entry: Entry[T]) -> bool:
        """Whether it belongs in a gap that the stream has already moved past."""
        return (
            bool(self._given_up)
            and self._ruler.ahead(entry) < 0
            and any(before < entry.position < after for before, after in self._given_up)
        )

    def push(self, entry: Entry[T]) -> list[Entry[T]]:
        if self._last is None:
            return [self._release(entry, follows=False)]
        ahead = self._ruler.ahead(entry)
        if not ahead and not self._held:
            return [self._release(entry, follows=True)]
        if ahead < 0:
            # Neither a repeat nor late, so the sender has restarted.
            released = self.flush()
            self._given_up.clear()
            return [*released, self._release(entry, follows=False)]
        self._held.append(entry)
        return self.expire(entry.arrival)

    def expire(self, now: float) -> list[Entry[T]]:
        """Release what is next in line, and what has waited too long."""
        released = []
        while self._held:
            ordered = sorted(self._held, key=self._rank)
            entry = ordered[0]
            missing = 0 if self._ruler.catches_up(ordered) else self._ruler.ahead(entry)
            if missing and self._may_wait(now):
                break
            # A long leap may be a glitch, after which all the rest would seem late.
            if 0 < missing <= MAX_HELD and self._last is not None:
                self._given_up.append((self._last, entry.position))
            self._held = [held for held in self._held if held is not entry]
            released.append(self._release(entry, follows=not missing))
        return released

    def flush(self) -> list[Entry[T]]:
        return self.expire(float("inf"))

    def _rank(self, entry: Entry[T]) -> tuple[float, float]:
        return self._ruler.ahead(entry), entry.position

    def _may_wait(self, now: float) -> bool:
        return (
            abs(now - self._held[0].arrival) < MAX_WAIT
            and len(self._held) <= MAX_HELD
            and self._ruler.ahead(self._held[-1]) <= MAX_HELD
            and sum(entry.size for entry in self._held[1:]) <= MAX_HELD_BYTES
        )

    def _release(self, entry: Entry[T], follows: bool) -> Entry[T]:
        entry.follows = follows
        self._ruler.advance(entry)
        self._last = entry.position
        return entry
