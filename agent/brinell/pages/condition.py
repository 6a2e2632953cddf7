"""One sensor as the status page lists it."""

import re
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlencode

from brinell.alarms.alarm import ActiveAlarm
from brinell.diagnosis.verdict import RANKS, Status, Verdict
from brinell.service.sensor import Sensor

_DIGITS = re.compile("([0-9]+)")
_UNHEARD = Verdict(0.0, Status.STALE, reasons=("waiting for its first measurement",))


@dataclass(frozen=True, slots=True)
class Condition:
    """A copy, since the agent goes on changing the sensor while a page is drawn."""

    name: str
    verdict: Verdict
    alarm: ActiveAlarm | None
    shelved_until: float | None
    age: float | None  # seconds since its last measurement

    @classmethod
    def of(cls, sensor: Sensor, clock: float) -> Self:
        age = clock - sensor.heard if sensor.measurement else None
        alarm = sensor.alarm
        return cls(sensor.name, sensor.verdict or _UNHEARD, alarm.active, alarm.shelved_until, age)

    @property
    def link(self) -> str:
        """A query, since browsers would take a name such as `..` in a path for a move."""
        return "?" + urlencode({"sensor": self.name})

    @property
    def worst(self) -> Verdict:
        """An alarm stands though its machine stops or its sensor falls silent."""
        if self.alarm and RANKS[self.alarm.verdict.status] < RANKS[self.verdict.status]:
            return self.alarm.verdict
        return self.verdict

    @property
    def handling(self) -> str | None:
        if self.shelved_until is not None:
            return "shelved"
        if self.alarm is None:
            return None
        return "acknowledged" if self.alarm.acknowledged else "alarm"

    def order(self) -> tuple[bool, int, bool, list[str | int]]:
        """Alarms first, then by status, unhandled before handled, and pump-2 before pump-10."""
        pieces = _DIGITS.split(self.name.casefold())
        name = [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]
        return self.alarm is None, RANKS[self.worst.status], self.handling != "alarm", name
