"""What a short stretch of traffic decodes to, in words for whoever connects the sensors."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from brinell.ingest.frame import Continuity, Frame
from brinell.ingest.segmenter import Segmenter
from brinell.ingest.wire.intake import Delivery, Drop, DropReason, Intake
from brinell.ingest.wire.settings import WireSettings

_LONGER_THAN_ANY_WAIT = 1e9  # seconds


@dataclass(slots=True)
class _Sighting:
    latest: Frame
    segmenter: Segmenter = field(default_factory=Segmenter)
    measurement: Frame | None = None
    measurements: int = 0
    seconds: float = 0.0
    starts: int = 0


class Survey:
    def __init__(self, tables: Sequence[WireSettings], max_sensors: int) -> None:
        self._tables = tables
        self._max_sensors = max_sensors
        self._intake = Intake(tables, max_sensors, self._note_drop)
        self._sightings: list[dict[str, _Sighting]] = [{} for _ in tables]
        self._drops: Counter[tuple[int | None, str | None, DropReason]] = Counter()
        self._details: dict[tuple[int | None, str | None, DropReason], str] = {}
        self.subscriptions = self._intake.subscriptions
        self.messages = 0

    @property
    def silent_topics(self) -> list[str]:
        tables = zip(self._tables, self._sightings, strict=True)
        return [table.topic for table, sightings in tables if not sightings]

    def hear(self, topic: str, payload: bytes, retained: bool, now: float) -> None:
        self.messages += 1
        self._note(self._intake.receive(topic, payload, retained, now))

    def finish(self, now: float) -> None:
        self._note(self._intake.expire(now + _LONGER_THAN_ANY_WAIT))

    def report(self, objection: Callable[[int, Frame], str | None]) -> Iterator[str]:
        """`objection` says why a table's model would refuse a measurement."""
        for source, table in enumerate(self._tables):
            yield table.topic
            lines = []
            for name, sighting in sorted(self._sightings[source].items()):
                lines += _describe(name, sighting)
                if sighting.measurement and (reason := objection(source, sighting.measurement)):
                    lines.append(f"  the model refuses it: {reason}")
            for key, count in self._drops.items():
                if key[0] == source:
                    who = f"{key[1]}: " if key[1] else ""
                    lines.append(f"{who}{count} dropped as {key[2]}: {self._details[key]}")
            for line in lines or [
                "no samples; check topic, where and fields, or listen for longer"
            ]:
                yield f"  {line}"

    def _note(self, deliveries: list[Delivery]) -> None:
        for delivery in deliveries:
            frame = delivery.frame
            sighting = self._sightings[delivery.source].setdefault(
                delivery.sensor, _Sighting(frame)
            )
            sighting.latest = frame
            sighting.seconds += frame.duration
            sighting.starts += frame.continuity is Continuity.START
            for measurement in sighting.segmenter.push(frame):
                sighting.measurement = measurement
                sighting.measurements += 1

    def _note_drop(self, drop: Drop) -> None:
        key = (drop.source, drop.sensor, drop.reason)
        if key not in self._drops and len(self._drops) >= self._max_sensors:
            key = (drop.source, None, drop.reason)
        self._drops[key] += 1
        self._details[key] = drop.detail


def _describe(name: str, sighting: _Sighting) -> list[str]:
    frame = sighting.measurement or sighting.latest
    gaps = max(sighting.starts - 1, 0)
    speed = "speed unknown" if frame.rpm is None else f"{frame.rpm:g} rpm"
    lines = [
        f"{name}: {sighting.seconds:.2f} s at {frame.rate:g} Hz, {speed}, "
        f"measurements {sighting.measurements}, gaps {gaps}"
    ]
    for channel, row in zip(frame.channels, frame.samples.astype(np.float64), strict=True):
        lines.append(
            f"  {channel + ': ' if channel else ''}RMS {row.std():.4g}, offset {row.mean():.4g} "
            f"({frame.unit or 'no unit'})"
        )
    if gaps and not sighting.measurements:
        lines.append('  never a second without a gap: set mode = "burst", or check time_unit')
    return lines
