"""JSON messages, read by configurable paths."""

from typing import Any

from brinell.ingest.wire.drops import DropReason, RejectedError
from brinell.ingest.wire.json_shapes import LISTS, Samples, Shapes
from brinell.ingest.wire.json_text import parse, parse_packed
from brinell.ingest.wire.limits import MAX_RECORDS
from brinell.ingest.wire.packet import FactReader, Packet, describe, listing
from brinell.ingest.wire.settings import Fields, WireSettings


class Path:
    """Keys and list positions joined by dots. A key that itself holds dots is tried first."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.steps = text.split(".") if "." in text else []

    def find(self, record: dict[str, Any]) -> Any:
        """None if the path leads nowhere."""
        if not self.steps or self.text in record:
            return record.get(self.text)
        value: Any = record
        for step in self.steps:
            if isinstance(value, dict):
                value = value.get(step)
            elif isinstance(value, LISTS) and step.isdecimal() and int(step) < len(value):
                value = value[int(step)]
            else:
                return None
        return value


class JsonFacts:
    """Reads all but the samples."""

    def __init__(self, wire: WireSettings, fields: Fields) -> None:
        self._paths = {fact: Path(text) for fact, text in fields.facts_or_defaults().items()}
        self._reader = FactReader(wire)

    def read(self, record: Any) -> Packet:
        paths = self._paths.items()
        values = {
            fact: path.find(record) for fact, path in paths if path.steps or path.text in record
        }
        packet = self._reader.fill(Packet(), values)
        if packet.sensor is None and "sensor" in self._paths:
            detail = f"no sensor id at {self._paths['sensor'].text!r}; found {listing(record)}"
            raise RejectedError(detail, DropReason.BAD_NAME)
        return packet

    def decode(self, payload: bytes) -> list[Packet]:
        """A closing message."""
        return [self.read(as_object(parse(payload)))]


class JsonDecoder:
    def __init__(self, wire: WireSettings) -> None:
        samples = wire.fields.samples or "samples"
        self._samples = (
            Path(samples)
            if isinstance(samples, str)
            else {name: Path(text) for name, text in samples.items()}
        )
        self._where = [(Path(text), wanted) for text, wanted in wire.where.items()]
        self._facts = JsonFacts(wire, wire.fields)
        self._shapes = Shapes(wire)
        self._parse = parse if _needs_integers(wire) else parse_packed

    def decode(self, payload: bytes) -> list[Packet]:
        document = self._parse(payload)
        if not isinstance(document, LISTS):
            records = [as_object(document)]
        elif not document:
            raise RejectedError("an empty list", DropReason.EMPTY)
        elif not isinstance(document[0], dict):
            records = [{"samples": document}]
        elif len(document) > MAX_RECORDS:
            raise RejectedError(f"a list of over {MAX_RECORDS} objects", DropReason.TOO_LARGE)
        else:
            records = [as_object(record) for record in document]
        return [self._packet(record) for record in records if self._wanted(record)]

    def _wanted(self, record: dict[str, Any]) -> bool:
        return not self._where or all(path.find(record) == value for path, value in self._where)

    def _packet(self, record: dict[str, Any]) -> Packet:
        packet = self._facts.read(record)
        try:
            packet.body, packet.channels = self._read_samples(record)
        except RejectedError as error:
            error.sender = packet.sensor
            raise
        return packet

    def _read_samples(self, record: dict[str, Any]) -> Samples:
        if isinstance(self._samples, Path):
            if (value := self._samples.find(record)) is not None:
                return self._shapes.read(value)
        else:
            found = {name: path.find(record) for name, path in self._samples.items()}
            if present := {name: value for name, value in found.items() if value is not None}:
                return self._shapes.per_channel(present)
        raise RejectedError(f"no samples; found {listing(record)}: set fields.samples")


def _needs_integers(wire: WireSettings) -> bool:
    """True if a list's entries may be bytes or facts. As a double, sensor 7 would be "7.0"."""
    locations = (*wire.fields.facts().values(), *wire.where)
    return wire.byte_lists or any(text.rpartition(".")[2].isdecimal() for text in locations)


def as_object(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        found = "null or a list" if value is None or isinstance(value, LISTS) else describe(value)
        raise RejectedError(f"expected a JSON object, not {found}")
    return value
