"""States and alerts as consumers see them."""

import dataclasses
import logging
from operator import attrgetter

import msgspec

from brinell.alarms.alarm import AlarmEvent
from brinell.alarms.alert import Alert
from brinell.alarms.store import Store
from brinell.diagnosis.verdict import Verdict
from brinell.service import topics
from brinell.service.link import Link
from brinell.service.sensor import Sensor

_VERDICT_FIELDS = [field.name for field in dataclasses.fields(Verdict)]
_verdict_values = attrgetter(*_VERDICT_FIELDS)

log = logging.getLogger(__name__)


class Announcer:
    """Holds states back until `publish`, so that none tells of something not yet stored."""

    def __init__(self, store: Store, link: Link) -> None:
        self._store = store
        self._link = link
        self._states: list[tuple[str, bytes]] = []

    def state(self, sensor: Sensor) -> None:
        if sensor.verdict is None:
            return
        active = sensor.alarm.active
        fields = {
            "sensor": sensor.name,
            **dict(zip(_VERDICT_FIELDS, _verdict_values(sensor.verdict), strict=True)),
            "alarm": active and ("acknowledged" if active.acknowledged else "active"),
            "shelved_until": sensor.alarm.shelved_until,
            "agent": self._link.agent,
            "run": self._link.run,
        }
        self._states.append((topics.state(sensor.name), msgspec.json.encode(fields)))

    def withdraw(self, name: str) -> None:
        """An empty retained message deletes the one that the broker holds."""
        self._states.append((topics.state(name), b""))

    def alert(
        self,
        sensor: Sensor,
        event: AlarmEvent,
        time: float,
        by: str | None = None,
        note: str | None = None,
    ) -> None:
        alert = Alert.of(sensor.name, sensor.alarm, event, time, by, note)
        self._store.add_alert(alert)
        log.info("%r: alarm %s (%s, %s)", alert.sensor, alert.event, alert.status, alert.label)

    def publish(self) -> None:
        states, self._states = self._states, []
        self._link.publish_retained(states)
