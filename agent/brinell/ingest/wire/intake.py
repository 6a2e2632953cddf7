"""The way in: the messages of all sensors to ordered frames."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from msgspec import Struct

from brinell.ingest.frame import Frame
from brinell.ingest.wire.chunks import Reassembler
from brinell.ingest.wire.drops import Drop, DropReason, RejectedError
from brinell.ingest.wire.limits import MAX_MESSAGE_BYTES, MIB
from brinell.ingest.wire.packet import Packet
from brinell.ingest.wire.routing import Origin, Route, Router, Target
from brinell.ingest.wire.sensors import Sensor, Sensors
from brinell.ingest.wire.settings import WireSettings
from brinell.ingest.wire.sparkplug.decoder import SparkplugDecoder
from brinell.ingest.wire.sparkplug.nodes import Nodes, Reading
from brinell.ingest.wire.sparkplug.topics import Address

__all__ = ["Delivery", "Drop", "DropReason", "Intake"]

# Messages rejected for these reasons took no new samples with them.
_NO_LOSS = (DropReason.DUPLICATE, DropReason.RETAINED, DropReason.LATE)


class Delivery(Struct):
    sensor: str
    source: int  # which of the tables
    frame: Frame


class Intake:
    """Whatever bytes come in, nothing is raised, and a rejected message is reported once.

    `now` is always the Unix time at which a message arrived.
    """

    def __init__(
        self, sources: Sequence[WireSettings], max_sensors: int, on_drop: Callable[[Drop], None]
    ) -> None:
        self._router = Router(sources)
        self._sensors = Sensors(max_sensors)
        self._on_drop = on_drop
        self._chunks: Reassembler[Origin] = Reassembler(self._report)
        decoders = [source.decoder for source in self._router.sources]
        wanted = (each.wanted_values for each in decoders if isinstance(each, SparkplugDecoder))
        self._nodes: Nodes[Route] = Nodes(set().union(*wanted))
        self.subscriptions = self._router.subscriptions
        # The names and sources of the tables that describe exactly one sensor.
        self.named_sensors = self._router.named_sensors
        for name, source in self.named_sensors:
            self.reserve(name, source)

    def receive(self, topic: str, payload: bytes, retained: bool, now: float) -> list[Delivery]:
        route = self._router.route(topic)
        if route.sparkplug:
            return self._receive_sparkplug(route, *route.sparkplug, payload, retained, now)
        if route.speeds and not retained:
            self._receive_speed(route, payload, now)
        if not route.targets:
            return []
        if retained or not 0 < len(payload) <= MAX_MESSAGE_BYTES:
            self._reject(route.targets, _refusal(payload, retained))
            return []
        return self._read(route.targets, payload, now)

    def expire(self, now: float) -> list[Delivery]:
        """Stop waiting for missing messages. Call this about once a second."""
        self._chunks.expire(now)
        deliveries = self._read_all(self._nodes.expire(now), now)
        for sensor in self._sensors:
            deliveries += _deliveries(sensor, sensor.stream.expire(now))
        return deliveries

    def requests(self) -> list[tuple[str, bytes]]:
        """Topics and payloads to publish: requests for Sparkplug births that were missed."""
        return self._nodes.take_requests()

    def reserve(self, sensor: str, source: int) -> None:
        """Keep a known sensor's name and place, so that a flood of new ones cannot take them."""
        self._sensors.reserve(sensor, self._router.sources[source])

    def forget(self, sensor: str) -> None:
        self._sensors.forget(sensor)

    def interrupt(self, topic: str | None) -> None:
        """Messages were lost on this topic, or on any: join nothing across the loss."""
        if topic is None:
            self._chunks.interrupt(lambda _: True)
            for sensor in self._sensors:
                sensor.stream.interrupt()
            return
        for target in self._router.route(topic).targets:
            if target.origin.source.wire.chunks:
                self._chunks.interrupt(target.origin.covers)
            for sensor in self._sensors.under(target.origin):
                sensor.stream.interrupt()

    def _receive_speed(self, route: Route, payload: bytes, now: float) -> None:
        drop = None
        for source, speeds, levels in route.speeds:
            try:
                speeds.update(levels, payload, now)
            except RejectedError as error:
                drop = Drop(None, source.index, error.reason, str(error))
        if drop:
            self._on_drop(drop)

    def _receive_sparkplug(
        self, route: Route, address: Address, kind: str, payload: bytes, retained: bool, now: float
    ) -> list[Delivery]:
        wanted = bool(route.targets)
        try:
            if not 0 < len(payload) <= MAX_MESSAGE_BYTES:
                raise _refusal(payload, retained)
            if retained:
                if wanted and kind.endswith("BIRTH"):
                    self._nodes.recall_birth(address, payload)
                raise _refusal(payload, retained)
            readings = self._nodes.receive(route, address, kind, wanted, payload, now)
        except RejectedError as error:
            if wanted and kind.endswith("DATA"):
                self._reject(route.targets, error)
            return []
        return self._read_all(readings, now)

    def _read_all(self, readings: list[Reading[Route]], now: float) -> list[Delivery]:
        deliveries = []
        for reading in readings:
            fresh = self._read(reading.tag.targets, reading, now)
            for delivery in fresh:
                self._sensors[delivery.sensor].keeps = reading.device
            deliveries += fresh
        return deliveries

    def _read(self, targets: list[Target], message: Any, now: float) -> list[Delivery]:
        """Decode bytes, or a Sparkplug reading, by the first table that wants it."""
        for target in targets:
            try:
                packets = target.decoder.decode(message)
                if packets and target.origin.source.wire.chunks:
                    return self._take_chunk(target, packets, now)
            except RejectedError as error:
                if error.reason is DropReason.NO_BIRTH and target.origin.source.wire.rebirth:
                    self._nodes.ask_for_birth(message.device.node, now)
                self._reject(targets[targets.index(target) :], error)
                return []
            if packets:
                return self._take(target.origin, packets, now)
        return []

    def _take_chunk(self, target: Target, packets: list[Packet], now: float) -> list[Delivery]:
        packet = target.as_chunk(packets)
        origin = target.origin.with_sender(packet.sensor)
        rules = origin.source.wire.chunks
        assert rules is not None
        try:
            origin.name()  # a name that is refused must not occupy memory
            whole = self._chunks.add(origin, rules, packet, now)
        except RejectedError as error:
            error.sender = packet.sensor
            raise
        return self._take(target.origin, [whole[0]], now, messages=whole[1]) if whole else []

    def _take(
        self, shared: Origin, packets: list[Packet], now: float, messages: int = 1
    ) -> list[Delivery]:
        """A bad waveform among several costs only itself, and its message is counted once."""

        def reject(origin: Origin, error: RejectedError) -> None:
            nonlocal messages
            self._note_loss(origin, error)
            self._report(origin, messages, error)
            messages = 0

        deliveries: list[Delivery] = []
        for packet in packets:
            origin = shared.with_sender(packet.sensor)
            source = origin.source
            try:
                frame = source.framer.frame(packet, now)
                sensor = self._sensors.admit(origin)
            except RejectedError as error:
                reject(origin, error)
                continue
            if frame.rpm is None:
                frame.rpm = source.rpm(origin.levels, now)
            ready = sensor.stream.push(frame, packet, now, partial(reject, origin))
            deliveries += _deliveries(sensor, ready)
        return deliveries

    def _reject(self, targets: list[Target], error: RejectedError) -> None:
        for target in targets:
            self._note_loss(target.origin.with_sender(error.sender), error)
        self._report(targets[0].origin.with_sender(error.sender), 1, error)

    def _note_loss(self, origin: Origin, error: RejectedError) -> None:
        if error.reason not in _NO_LOSS:
            for sensor in self._sensors.under(origin):
                sensor.stream.lose_message()

    def _report(self, origin: Origin, messages: int, error: RejectedError) -> None:
        name = None
        if error.reason is not DropReason.BAD_NAME:
            with suppress(RejectedError):
                name = origin.name()
        drop = Drop(name, origin.source.index, error.reason, str(error))
        for _ in range(messages):
            self._on_drop(drop)


def _deliveries(sensor: Sensor, frames: list[Frame]) -> list[Delivery]:
    return [Delivery(sensor.name, sensor.source.index, frame) for frame in frames]


def _refusal(payload: bytes, retained: bool) -> RejectedError:
    if retained:
        return RejectedError("retained samples are not new", DropReason.RETAINED)
    if not payload:
        return RejectedError("an empty message", DropReason.EMPTY)
    return RejectedError(f"a message over {MAX_MESSAGE_BYTES // MIB} MiB", DropReason.TOO_LARGE)
