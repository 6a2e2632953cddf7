"""What is known of each edge node: its order of messages, its births and its latest values."""

import itertools
import zlib
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Generic, TypeVar
from weakref import WeakValueDictionary

from brinell.ingest.wire.drops import RejectedError, duplicate, late
from brinell.ingest.wire.sequence import REMEMBERED, CounterRuler, Entry, Sequencer
from brinell.ingest.wire.sparkplug.payload import (
    BYTE_VALUED,
    SIGNED_BITS,
    Metric,
    Payload,
    parse_payload,
    rebirth_command,
)
from brinell.ingest.wire.sparkplug.topics import Address

MAX_STRANGERS = 4096  # nodes and devices remembered without being a sensor
MAX_DEFINITIONS = 256  # arrays and wanted values of one device
REBIRTH_INTERVAL = 60.0  # seconds between requests to one node

Tag = TypeVar("Tag")


class Node(Generic[Tag]):
    """One counter numbers the messages of a node and all its devices."""

    def __init__(self, address: Address, run: int) -> None:
        self.command_topic = address.command_topic
        self.sequencer: Sequencer[_Message[Tag]] = Sequencer(CounterRuler())
        self.fingerprints: deque[int] = deque(maxlen=REMEMBERED)
        self.run = run  # changes when a message may have been missed
        self.life = 0  # changes when the node is born or dies
        self.asked = float("-inf")


class Device(Generic[Tag]):
    """A device, or the node's own metrics."""

    def __init__(self, node: Node[Tag]) -> None:
        self.node = node
        self.run = 0
        self.life: int | None = None  # that of the node when this device was born
        self.definitions: dict[int | str, Metric] = {}  # by alias and by name
        self.values: dict[str, object] = {}  # Sparkplug reports only what has changed

    @property
    def born(self) -> bool:
        return self.life == self.node.life


@dataclass(slots=True)
class _Message(Generic[Tag]):
    tag: Tag
    kind: str
    device: Device[Tag] | None
    payload: Payload


@dataclass(slots=True)
class Reading(Generic[Tag]):
    """A data message's arrays, with what its birth says filled in."""

    tag: Tag
    device: Device[Tag]  # remembered for as long as somebody holds on to it
    arrays: list[Metric]
    values: dict[str, object]
    born: bool
    run: int | None  # None if the node does not number its messages


class Nodes(Generic[Tag]):
    def __init__(self, wanted_values: set[str]) -> None:
        self._wanted_values = wanted_values
        self._runs = itertools.count(1)
        self._nodes: WeakValueDictionary[str, Node[Tag]] = WeakValueDictionary()
        self._devices: WeakValueDictionary[Address, Device[Tag]] = WeakValueDictionary()
        self._strangers: deque[object] = deque(maxlen=MAX_STRANGERS)
        self._waiting: set[Node[Tag]] = set()
        self._requests: deque[tuple[str, bytes]] = deque(maxlen=MAX_STRANGERS)

    def receive(
        self, tag: Tag, address: Address, kind: str, wanted: bool, data: bytes, now: float
    ) -> list[Reading[Tag]]:
        """Readings that are now in order. `wanted`: whether this device's data is read."""
        payload = parse_payload(data)
        node = self._node(address)
        message = _Message(tag, kind, self._device(address) if wanted else None, payload)
        if kind == "NDEATH":
            return self._restart(node)
        if payload.seq is None:
            earlier = self._restart(node) if kind == "NBIRTH" else []
            return earlier + self._apply(message, numbered=False)
        fingerprint = hash((address, kind, zlib.crc32(data)))
        if fingerprint in node.fingerprints:
            return _refuse(payload, duplicate())
        node.fingerprints.append(fingerprint)
        earlier = self._restart(node) if kind == "NBIRTH" else []
        entry = Entry(message, payload.seq, now, len(data))
        if node.sequencer.is_late(entry):
            return _refuse(payload, late())
        return earlier + self._apply_all(node, node.sequencer.push(entry))

    def recall_birth(self, address: Address, data: bytes) -> None:
        """A retained birth is old news, but better than none."""
        device = self._device(address)
        if not device.born:
            self._define(device, parse_payload(data))

    def expire(self, now: float) -> list[Reading[Tag]]:
        return [
            reading
            for node in list(self._waiting)
            for reading in self._apply_all(node, node.sequencer.expire(now))
        ]

    def ask_for_birth(self, node: Node[Tag], now: float) -> None:
        if abs(now - node.asked) >= REBIRTH_INTERVAL:
            node.asked = now
            self._requests.append((node.command_topic, rebirth_command(now)))

    def take_requests(self) -> list[tuple[str, bytes]]:
        requests = list(self._requests)
        self._requests.clear()
        return requests

    def _node(self, address: Address) -> Node[Tag]:
        node = self._nodes.get(address.command_topic)
        if node is None:
            node = self._nodes[address.command_topic] = Node(address, next(self._runs))
            self._strangers.append(node)
        return node

    def _device(self, address: Address) -> Device[Tag]:
        device = self._devices.get(address)
        if device is None:
            device = self._devices[address] = Device(self._node(address))
            self._strangers.append(device)
        return device

    def _restart(self, node: Node[Tag]) -> list[Reading[Tag]]:
        earlier = self._apply_all(node, node.sequencer.flush())
        node.sequencer = Sequencer(CounterRuler())
        node.life += 1
        node.run = next(self._runs)
        return earlier

    def _apply_all(
        self, node: Node[Tag], entries: list[Entry[_Message[Tag]]]
    ) -> list[Reading[Tag]]:
        (self._waiting.add if node.sequencer.waiting else self._waiting.discard)(node)
        readings = []
        for entry in entries:
            if not entry.follows:
                node.run = next(self._runs)
            readings += self._apply(entry.item, numbered=True)
        return readings

    def _apply(self, message: _Message[Tag], numbered: bool) -> list[Reading[Tag]]:
        device = message.device
        if device is None:
            return []
        if message.kind.endswith("BIRTH"):
            self._define(device, message.payload)
            return []
        if message.kind == "DDEATH" or (device.life is not None and not device.born):
            device.life, device.definitions, device.values = None, {}, {}
        if message.kind == "DDEATH":
            device.run = next(self._runs)
            return []
        arrays = list(self._absorb(device, message.payload))
        run = max(device.run, device.node.run) if numbered else None
        reading = Reading(message.tag, device, arrays, dict(device.values), device.born, run)
        return [reading] if arrays else []

    def _define(self, device: Device[Tag], birth: Payload) -> None:
        device.life, device.run = device.node.life, next(self._runs)
        device.definitions, device.values = {}, {}
        relevant = (
            metric
            for metric in birth.metrics
            if metric.datatype in BYTE_VALUED or metric.name in self._wanted_values
        )
        for metric in itertools.islice(relevant, MAX_DEFINITIONS):
            device.definitions[metric.name] = definition = replace(metric, value=None)
            if metric.alias is not None:
                device.definitions[metric.alias] = definition
        # The arrays in a birth repeat the last ones sent, so they are no new samples.
        list(self._absorb(device, birth))

    def _absorb(self, device: Device[Tag], payload: Payload) -> Iterator[Metric]:
        """Note the values, and give the arrays."""
        for metric in payload.metrics:
            key = metric.name or metric.alias
            if key is not None and (definition := device.definitions.get(key)):
                metric.name = definition.name
                metric.datatype = metric.datatype or definition.datatype
                metric.unit = metric.unit or definition.unit
            if isinstance(metric.value, bytes):
                yield metric
            elif metric.name in self._wanted_values and not metric.historical:
                device.values[metric.name] = _signed(metric)


def _signed(metric: Metric) -> object:
    bits = SIGNED_BITS.get(metric.datatype)
    if bits is None or not isinstance(metric.value, int):
        return metric.value
    half = 1 << (bits - 1)
    return (metric.value + half) % (2 * half) - half


def _refuse(payload: Payload, error: RejectedError) -> list[Reading[Tag]]:
    """Only a message with samples counts as dropped."""
    if payload.has_arrays:
        raise error
    return []
