"""The bounded queue between the network thread and the analysis.

Dropping scattered messages would put a gap into every second of every stream, and no sensor
would be analysed at all. So past half full, topics are muted for some seconds at a time, with
a chance per byte that grows with the backlog: the noisiest go first, the rest stay whole, and
all take turns.
"""

import random
import threading
from collections import deque
from typing import NamedTuple

from msgspec import Struct

MUTE_SECONDS = (5.0, 10.0)
MAX_MUTED_TOPICS = 100_000
MESSAGE_OVERHEAD_BYTES = 256
# With the queue all but full, a topic is muted once in about this many of its bytes.
MUTING_BYTES = 50_000
BATCH_BYTES = 8_000_000  # keeps alerts and commands flowing behind a backlog


class Message(Struct, gc=False):
    topic: str
    payload: bytes
    retained: bool
    arrived: float  # Unix seconds
    size: int = 0

    def __post_init__(self) -> None:
        self.size = len(self.payload) + len(self.topic) + MESSAGE_OVERHEAD_BYTES


class Interruption(NamedTuple):
    """Messages are missing here: on one topic, or on all."""

    topic: str | None

    @property
    def size(self) -> int:
        return len(self.topic or "") + MESSAGE_OVERHEAD_BYTES


class Inbox:
    """One thread puts and one takes; each counter is written by only one of them."""

    def __init__(self, capacity_bytes: int, seed: int | None = None) -> None:
        self.shed = 0
        self.batch_bytes = min(BATCH_BYTES, capacity_bytes // 4)  # so that gathering sheds nothing
        self._capacity = capacity_bytes
        self._items: deque[Message | Interruption] = deque()
        self._bytes_put = 0
        self._bytes_taken = 0
        self._muted_until: dict[str, float] = {}
        self._random = random.Random(seed)
        self._ready = threading.Event()

    @property
    def size(self) -> int:
        return self._bytes_put - self._bytes_taken

    def caught_up_to(self, now: float) -> float:
        """Every message that arrived before this time has been taken."""
        oldest = self._items[0] if self._items else None
        return oldest.arrived if isinstance(oldest, Message) else now

    def put(self, message: Message) -> None:
        # 0 at half full and 1 at full, with this message in. An empty queue takes any one.
        backlog = self.size
        pressure = 2 * (backlog + message.size) / self._capacity - 1 if backlog else 0.0
        if (pressure > 0 or self._muted_until) and self._sheds(message, pressure):
            self.shed += 1
        else:
            self._append(message)
        if backlog >= self.batch_bytes and not self._ready.is_set():
            self.wake()

    def interrupt(self) -> None:
        self._append(Interruption(None))

    def wake(self) -> None:
        self._ready.set()

    def wait(self, seconds: float) -> None:
        """Return when a whole batch waits, or on `wake`, or after `seconds`."""
        self._ready.wait(seconds)
        self._ready.clear()

    def take(self) -> list[Message | Interruption]:
        batch = []
        limit = self._bytes_taken + self.batch_bytes
        while self._items and self._bytes_taken < limit:
            batch.append(item := self._items.popleft())
            self._bytes_taken += item.size
        if self._items:
            self.wake()
        return batch

    def _append(self, item: Message | Interruption) -> None:
        self._bytes_put += item.size
        self._items.append(item)

    def _sheds(self, message: Message, pressure: float) -> bool:
        muted_until = self._muted_until.get(message.topic)
        # The upper bound ends a mute when the clock is set back.
        if muted_until is not None and 0 < muted_until - message.arrived <= MUTE_SECONDS[1]:
            return True
        if pressure >= 1 or self._random.random() < pressure * message.size / MUTING_BYTES:
            self._mute(message)
            return True
        if muted_until is not None:
            del self._muted_until[message.topic]
            self._append(Interruption(message.topic))
        return False

    def _mute(self, message: Message) -> None:
        if len(self._muted_until) >= MAX_MUTED_TOPICS:
            self._muted_until.clear()
            self.interrupt()
        self._muted_until[message.topic] = message.arrived + self._random.uniform(*MUTE_SECONDS)
