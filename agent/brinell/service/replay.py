"""A recording, published as a sensor would send it."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import msgspec
import paho.mqtt.client as paho

from brinell.errors import BrinellError
from brinell.ingest.frame import Continuity, Frame
from brinell.ingest.segmenter import join, split
from brinell.ingest.wire.limits import MAX_MESSAGE_BYTES

# A broker tells no publisher that a subscriber lags: Mosquitto just drops what exceeds 1,000
# queued messages. So "fast" is a fixed pace, well within what one agent takes.
FAST_SAMPLES_PER_SECOND = 600_000
FAST_MESSAGES_PER_SECOND = 300
MAX_UNCONFIRMED = 20
CONFIRM_SECONDS = 30.0


@dataclass(frozen=True, slots=True)
class Replay:
    topic: str
    message_samples: int
    binary: bool
    speed: float | None  # times real time; None for as fast as is safe

    def publish(self, client: paho.Client, frames: Iterable[Frame]) -> int:
        """Return the number of messages, once the broker has confirmed every one."""
        unconfirmed: deque[paho.MQTTMessageInfo] = deque()
        count = 0
        for count, payload in enumerate(self.payloads(self._paced(frames)), 1):
            if len(payload) > MAX_MESSAGE_BYTES:
                raise BrinellError(
                    f"message {count} would exceed the agent's {MAX_MESSAGE_BYTES >> 20} MiB; "
                    "pass a smaller --samples, or --binary"
                )
            unconfirmed.append(client.publish(self.topic, payload, qos=1))
            if len(unconfirmed) >= MAX_UNCONFIRMED:
                _confirm(unconfirmed.popleft())
        for receipt in unconfirmed:
            _confirm(receipt)
        return count

    def payloads(self, messages: Iterable[Frame]) -> Iterator[bytes]:
        """A gap is a skipped `seq`; binary has none, so there it is an empty message."""
        seq = -1
        for frame in messages:
            after_gap = seq >= 0 and frame.continuity is not Continuity.CONTINUES
            seq += 1 + after_gap
            if not self.binary:
                yield _as_json(frame, seq)
                continue
            if after_gap and frame.continuity is not Continuity.BURST:
                yield b""
            yield frame.samples.T.astype("<f4").tobytes()

    def _paced(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        due = time.monotonic()
        for frame in cut(frames, self.message_samples):
            time.sleep(max(due - time.monotonic(), 0))
            seconds = self._seconds_for(frame)
            # Time lost in a stall is not made up for with a flood.
            due = max(due, time.monotonic() - MAX_UNCONFIRMED * seconds) + seconds
            yield frame

    def _seconds_for(self, frame: Frame) -> float:
        if self.speed:
            return frame.duration / self.speed
        return max(frame.samples.size / FAST_SAMPLES_PER_SECOND, 1 / FAST_MESSAGES_PER_SECOND)


def cut(frames: Iterable[Frame], length: int) -> Iterator[Frame]:
    """Frames of `length` samples, shorter only before a gap or the end. Bursts stay whole."""
    rest: Frame | None = None
    for frame in frames:
        if rest and frame.continuity is Continuity.CONTINUES:
            frame = join([rest, frame], rest.continuity)
        elif rest:
            yield rest
        while frame.length > length and frame.continuity is not Continuity.BURST:
            head, frame = split(frame, length)
            yield head
        rest = frame
    if rest:
        yield rest


def _as_json(frame: Frame, seq: int) -> bytes:
    rows = frame.samples.tolist()
    message = {
        "samples": rows[0] if len(rows) == 1 else dict(zip(frame.channels, rows, strict=True)),
        "sample_rate": frame.rate,
        "seq": seq,
        "timestamp": time.time(),
        "rpm": frame.rpm,
        "unit": frame.unit,
    }
    return msgspec.json.encode({key: value for key, value in message.items() if value is not None})


def _confirm(receipt: paho.MQTTMessageInfo) -> None:
    try:
        receipt.wait_for_publish(CONFIRM_SECONDS)
    except RuntimeError as error:
        raise BrinellError(f"the replay is incomplete: {error}") from error
    if not receipt.is_published():
        raise BrinellError("the replay is incomplete: the broker stopped confirming messages")
