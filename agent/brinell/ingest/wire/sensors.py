"""The sensors that have been admitted: a bounded number, each with a name of its own."""

from collections.abc import Iterator
from dataclasses import dataclass

from brinell.ingest.wire.drops import DropReason, RejectedError
from brinell.ingest.wire.routing import Origin, Source
from brinell.ingest.wire.stream import Stream


@dataclass(slots=True)
class Sensor:
    name: str
    source: Source
    stream: Stream
    origin: Origin | None = None  # None while it is only reserved
    keeps: object = None  # its Sparkplug device, which is otherwise forgotten in a flood


class Sensors:
    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._by_name: dict[str, Sensor] = {}
        self._by_origin: dict[Origin, Sensor] = {}

    def __iter__(self) -> Iterator[Sensor]:
        return iter(self._by_name.values())

    def __getitem__(self, name: str) -> Sensor:
        return self._by_name[name]

    def admit(self, origin: Origin) -> Sensor:
        if sensor := self._by_origin.get(origin):
            return sensor
        name = origin.name()
        if name not in self._by_name and len(self._by_name) >= self._limit:
            detail = f"{name!r} would be one more than limits.sensors, {self._limit}"
            raise RejectedError(detail, DropReason.SENSOR_LIMIT)
        sensor = self.reserve(name, origin.source)
        if sensor.origin is not None or sensor.source is not origin.source:
            raise RejectedError(
                f"the name {name!r} belongs to another topic, under {sensor.source.wire.topic!r}; "
                "give one of them a table with its own name",
                DropReason.BAD_NAME,
            )
        sensor.origin, self._by_origin[origin] = origin, sensor
        return sensor

    def reserve(self, name: str, source: Source) -> Sensor:
        if name not in self._by_name:
            self._by_name[name] = Sensor(name, source, Stream(source.wire.mode == "burst"))
        return self._by_name[name]

    def forget(self, name: str) -> None:
        sensor = self._by_name.pop(name, None)
        if sensor and sensor.origin:
            del self._by_origin[sensor.origin]

    def under(self, origin: Origin) -> list[Sensor]:
        """The sensor of this origin, or all that share its topic if their ids are in messages."""
        if sensor := self._by_origin.get(origin):
            return [sensor]
        if not origin.source.wire.fields.sensor:
            return []
        return [sensor for known, sensor in self._by_origin.items() if origin.covers(known)]
