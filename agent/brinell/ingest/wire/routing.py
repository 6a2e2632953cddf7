"""Which `[[sensors]]` tables a topic concerns, and in what role."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from brinell.errors import BrinellError
from brinell.ingest.wire.binary import BinaryDecoder
from brinell.ingest.wire.drops import RejectedError, empty
from brinell.ingest.wire.framing import Framer
from brinell.ingest.wire.json_decoder import JsonDecoder, JsonFacts
from brinell.ingest.wire.packet import Packet, whole_number
from brinell.ingest.wire.settings import WireSettings
from brinell.ingest.wire.sparkplug import topics as sparkplug
from brinell.ingest.wire.sparkplug.decoder import SparkplugDecoder
from brinell.ingest.wire.sparkplug.topics import Address
from brinell.ingest.wire.speed import Speeds
from brinell.ingest.wire.topics import WILDCARDS, Match, Pattern, disjoint_filters, sensor_name

MAX_CACHED_TOPICS = 16_384
MAX_CACHED_LENGTH = 512

Decoder = JsonDecoder | BinaryDecoder | SparkplugDecoder | JsonFacts
_DECODERS: dict[str, Callable[[WireSettings], Decoder]] = {
    "json": JsonDecoder,
    "binary": BinaryDecoder,
    "sparkplug": SparkplugDecoder,
}


class Source:
    """One table, ready for use."""

    def __init__(self, index: int, wire: WireSettings) -> None:
        self.index = index
        self.wire = wire
        self.is_sparkplug = wire.format == "sparkplug"
        self.pattern = (sparkplug.data_pattern if self.is_sparkplug else Pattern)(wire.topic)
        self.nodes = sparkplug.node_pattern(wire.topic) if self.is_sparkplug else None
        self.decoder = _DECODERS[wire.format](wire)
        self.framer = Framer(wire)
        self.speeds = Speeds(wire.speed) if wire.speed else None
        closing = wire.chunks.closing if wire.chunks else None
        self.closing = closing and (Pattern(closing.topic), JsonFacts(wire, closing.fields))

    def rpm(self, levels: tuple[str, ...], now: float) -> float | None:
        """The speed of a sensor whose message gives none."""
        heard = self.speeds.rpm(levels, now) if self.speeds else None
        return self.wire.rpm if heard is None else heard

    def filters(self) -> list[str]:
        closing = self.closing and self.closing[0]
        patterns = (self.nodes or self.pattern, closing, self.speeds and self.speeds.pattern)
        return [pattern.filter for pattern in patterns if pattern]


class Origin(NamedTuple):
    """What makes a sensor one sensor. Different origins never share a stream."""

    source: Source
    levels: tuple[str, ...]  # the topic's wildcard levels, then any id from the message

    def with_sender(self, sender: str | None) -> "Origin":
        return self if sender is None else Origin(self.source, (*self.levels, sender))

    def covers(self, other: "Origin") -> bool:
        return other.source is self.source and other.levels[: len(self.levels)] == self.levels

    def name(self) -> str:
        prefix = [self.source.wire.name] if self.source.wire.name else []
        fixed = (part for part in self.source.pattern.parts if part and part not in WILDCARDS)
        return sensor_name([*prefix, *self.levels] or fixed)


@dataclass(frozen=True, slots=True)
class Target:
    origin: Origin
    decoder: Decoder
    match: Match

    def as_chunk(self, packets: list[Packet]) -> Packet:
        """A message's one packet, completed with the burst id and index in its topic."""
        packet, *others = packets
        if others:
            raise RejectedError("a chunk holds several waveforms")
        if self.match.burst is not None:
            packet.burst = self.match.burst[:MAX_CACHED_LENGTH]
        elif packet.burst is None and self.origin.source.wire.fields.burst:
            raise RejectedError("no burst id; check fields.burst")
        if packet.body is None:
            packet.index = None
            return packet
        if not packet.body.size:
            raise empty()
        if self.match.index is not None:
            with suppress(ValueError):
                packet.index = whole_number(self.match.index)
        if packet.index is None:
            raise RejectedError("no chunk index; check fields.index or {index}")
        return packet


@dataclass(slots=True)
class Route:
    targets: list[Target] = field(default_factory=list)  # the first whose `where` fits reads it
    speeds: list[tuple[Source, Speeds, tuple[str, ...]]] = field(default_factory=list)
    sparkplug: tuple[Address, str] | None = None  # with the targets of the sender's data


class Router:
    def __init__(self, tables: Sequence[WireSettings]) -> None:
        self.sources = [Source(index, wire) for index, wire in enumerate(tables)]
        self._by_priority = sorted(self.sources, key=lambda source: -source.pattern.literals)
        self._routes: dict[str, Route] = {}
        _check_reachable(self.sources)
        self.named_sensors = _named_sensors(self.sources)
        filters = (text for source in self.sources for text in source.filters())
        self.subscriptions = disjoint_filters(filters)

    def route(self, topic: str) -> Route:
        route = self._routes.get(topic)
        if route is None:
            route = self._find(topic)
            if len(self._routes) >= MAX_CACHED_TOPICS:
                self._routes.clear()
            if len(topic) <= MAX_CACHED_LENGTH:
                self._routes[topic] = route
        return route

    def _find(self, topic: str) -> Route:
        if any(source.nodes and source.nodes.match(topic) for source in self.sources):
            sender = sparkplug.parse_topic(topic)
            if sender is None:
                return Route()
            return Route(self._targets(sender[0].data_topic, in_sparkplug=True), [], sender)
        route = Route()
        for source in self._by_priority:
            if source.speeds and (match := source.speeds.pattern.match(topic)):
                route.speeds.append((source, source.speeds, match.levels))
            elif source.closing and not route.targets and (match := source.closing[0].match(topic)):
                route.targets = [Target(Origin(source, match.levels), source.closing[1], match)]
        # A speed or closing topic holds no samples, even if a wildcard covers it.
        if not route.speeds and not route.targets:
            route.targets = self._targets(topic, in_sparkplug=False)
        return route

    def _targets(self, topic: str, in_sparkplug: bool) -> list[Target]:
        targets = []
        for source in self._by_priority:
            if source.is_sparkplug == in_sparkplug and (match := source.pattern.match(topic)):
                targets.append(Target(Origin(source, match.levels), source.decoder, match))
                if not source.wire.where:
                    break
        return targets


def check_sources(tables: Sequence[WireSettings]) -> None:
    """Raise BrinellError if the tables cannot be used together."""
    sources = [Source(index, wire) for index, wire in enumerate(tables)]
    _check_reachable(sources)
    _named_sensors(sources)


def _check_reachable(sources: Sequence[Source]) -> None:
    taken: set[str] = set()
    for source in sources:
        if source.pattern.filter in taken:
            raise BrinellError(
                f"two [[sensors]] tables have the topic {source.wire.topic!r}; "
                "remove one, or give the first a `where` that tells their messages apart"
            )
        if not source.wire.where:
            taken.add(source.pattern.filter)


def _named_sensors(sources: Sequence[Source]) -> list[tuple[str, int]]:
    named: dict[str, int] = {}
    for source in sources:
        if source.pattern.wildcards or source.wire.fields.sensor:
            continue
        try:
            name = Origin(source, ()).name()
        except RejectedError as error:
            raise BrinellError(f"sensors[{source.index}].name is needed: {error}") from None
        if named.setdefault(name, source.index) != source.index:
            raise BrinellError(f"two [[sensors]] tables name a sensor {name!r}; set another name")
    return list(named.items())
