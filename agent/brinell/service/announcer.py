"""States and alerts as consumers see them."""

import logging

import msgspec

from brinell.alarms.alarm import AlarmEvent
from brinell.alarms.alert import Alert
from brinell.alarms.store import Store
from brinell.service import topics
from brinell.service.link import Link
from brinell.service.sensor import Sensor

log = logging.getLogger(__name__)


class Announcer:
    """Holds states back until `publish`, so that none tells of something not yet stored."""

    def __init__(self, store: Store, link: Link) -> None:
        self._store = store
        self._link = link
        self._encoder = msgspec.json.Encoder(enc_hook=float)  # NumPy's scalars
        self._states: list[tuple[str, bytes]] = []

    def state(self, sensor: Sensor) -> None:
        if sensor.verdict is None:
            return
        active = sensor.alarm.active
        fields = {
            "sensor": sensor.name,
            **{key: getattr(sensor.verdict, key) for key in sensor.verdict.__dataclass_fields__},
            "alarm": active and ("acknowledged" if active.acknowledged else "active"),
            "shelved_until": sensor.alarm.shelved_until,
            "agent": self._link.agent,
            "run": self._link.run,
        }
        self._states.append((sensor.name, self._encoder.encode(fields)))

    def withdraw(self, name: str) -> None:
        """An empty retained message deletes the one that the broker holds."""
        self._states.append((name, b""))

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
        for name, payload in states:
            self._link.publish(topics.state(name), payload, retain=True)
