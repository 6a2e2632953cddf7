"""An alarm event as it is stored and published."""

import uuid
from typing import Self

import msgspec

from brinell.alarms.alarm import Alarm, AlarmEvent, Change
from brinell.diagnosis.verdict import Status


class Alert(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    sensor: str
    time: float
    event: Change
    status: Status
    label: str
    confidence: float
    channel: str
    location: tuple[str, ...]
    reasons: tuple[str, ...]
    clipped: bool
    active: bool  # whether the alarm stands after this event
    shelved_until: float | None
    by: str | None = None  # who gave the command, in their own words
    note: str | None = None

    @classmethod
    def of(
        cls,
        sensor: str,
        alarm: Alarm,
        event: AlarmEvent,
        time: float,
        by: str | None = None,
        note: str | None = None,
    ) -> Self:
        verdict = event.verdict
        return cls(
            id=str(uuid.uuid4()),
            sensor=sensor,
            time=time,
            event=event.change,
            status=verdict.status,
            label=verdict.label,
            confidence=float(verdict.confidence),
            channel=verdict.channel,
            location=verdict.location,
            reasons=verdict.reasons,
            clipped=verdict.clipped,
            active=alarm.active is not None,
            shelved_until=alarm.shelved_until,
            by=by,
            note=note,
        )

    def encode(self) -> bytes:
        return msgspec.json.encode(self)
