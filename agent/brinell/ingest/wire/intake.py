"""The way in: messages of all sensors to ordered frames."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from brinell.ingest.frame import Frame
from brinell.ingest.wire.binary import BinaryDecoder
from brinell.ingest.wire.drops import Drop, DropReason, RejectedError
from brinell.ingest.wire.framing import Framer
from brinell.ingest.wire.json_decoder import JsonDecoder
from brinell.ingest.wire.limits import MAX_MESSAGE_BYTES
from brinell.ingest.wire.settings import WireSettings
from brinell.ingest.wire.stream import Stream
from brinell.ingest.wire.topics import Pattern, disjoint_filters, sensor_name

__all__ = ["Delivery", "Drop", "DropReason", "Intake"]


@dataclass(slots=True)
class Delivery:
    sensor: str
    source: int
    frame: Frame


class Intake:
    def __init__(
        self, sources: Sequence[WireSettings], max_sensors: int, on_drop: Callable[[Drop], None]
    ) -> None:
        self._sources, self._max_sensors, self._on_drop = sources, max_sensors, on_drop
        self._patterns = [Pattern(wire.topic) for wire in sources]
        self._decoders = [
            (BinaryDecoder if wire.format == "binary" else JsonDecoder)(wire) for wire in sources
        ]
        self._framers = [Framer(wire) for wire in sources]
        self._streams: dict[str, tuple[int, Stream]] = {}
        self.subscriptions = disjoint_filters(pattern.filter for pattern in self._patterns)

    def receive(self, topic: str, payload: bytes, retained: bool, now: float) -> list[Delivery]:
        matches = ((i, pattern.match(topic)) for i, pattern in enumerate(self._patterns))
        source, match = next(((i, match) for i, match in matches if match), (0, None))
        if match is None:
            return []
        name = None
        try:
            name = sensor_name(match.levels or topic.split("/"))
            if retained:
                raise RejectedError("retained samples are not new", DropReason.RETAINED)
            if not payload:
                raise RejectedError("an empty message", DropReason.EMPTY)
            if len(payload) > MAX_MESSAGE_BYTES:
                raise RejectedError("the message is too large", DropReason.TOO_LARGE)
            (packet,) = self._decoders[source].decode(payload)
            frame = self._framers[source].frame(packet, now)
            frame.rpm = self._sources[source].rpm if frame.rpm is None else frame.rpm
            if name not in self._streams and len(self._streams) >= self._max_sensors:
                raise RejectedError("too many sensors", DropReason.SENSOR_LIMIT)
            self.reserve(name, source)
            frames = self._streams[name][1].push(frame, packet, now)
        except RejectedError as error:
            if name in self._streams and error.reason is not DropReason.DUPLICATE:
                self._streams[name][1].lose_message()
            self._on_drop(Drop(name, source, error.reason, str(error)))
            return []
        return [Delivery(name, source, frame) for frame in frames]

    def expire(self, now: float) -> list[Delivery]:
        return [
            Delivery(name, source, frame)
            for name, (source, stream) in self._streams.items()
            for frame in stream.expire(now)
        ]

    def requests(self) -> list[tuple[str, bytes]]:
        return []

    def reserve(self, sensor: str, source: int) -> None:
        if sensor not in self._streams:
            self._streams[sensor] = source, Stream(self._sources[source].mode == "burst")

    def forget(self, sensor: str) -> None:
        self._streams.pop(sensor, None)

    def interrupt(self, topic: str | None) -> None:
        for _, stream in self._streams.values():
            stream.interrupt()
