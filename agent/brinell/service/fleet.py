"""The sensors that the agent watches: who is known, who is stored, and who has gone quiet."""

import logging
import time
from collections.abc import Callable

from brinell.alarms.recorder import Recorder
from brinell.alarms.store import SensorRecord, Store
from brinell.diagnosis.verdict import Status, Verdict
from brinell.errors import BrinellError
from brinell.ingest.wire.intake import Drop, Intake
from brinell.pipeline import Pipeline
from brinell.service.announcer import Announcer
from brinell.service.models import Models
from brinell.service.sensor import Sensor
from brinell.service.settings import Settings

# A name becomes a known sensor after this many measurements. Until then it is not stored,
# and gives its place up when it falls silent in a crowded fleet.
MEASUREMENTS_TO_BE_KNOWN = 3
CROWDED = 0.9  # of the sensor limit

log = logging.getLogger(__name__)


class Fleet:
    def __init__(
        self,
        settings: Settings,
        models: Models,
        store: Store,
        recorder: Recorder,
        announcer: Announcer,
        on_drop: Callable[[Drop], None],
    ) -> None:
        self.sensors: dict[str, Sensor] = {}
        self.intake = Intake(settings.sensors, settings.limits.sensors, on_drop)
        self.pipeline = Pipeline(settings.alarm)
        self.recorder = recorder
        self.announcer = announcer
        self._settings = settings
        self._models = models
        self._store = store
        self._named = dict(self.intake.named_sensors)  # these go stale even if they never speak
        for name, source in self._named.items():
            self.admit(name, source)
        for name, record in store.records.items():
            if name not in self._named and (former := settings.source_of(record)) is not None:
                self.intake.reserve(name, former)
                self.admit(name, former)

    def admit(self, name: str, source: int) -> Sensor:
        table = self._settings.sensors[source]
        classifier = self._models.get(self._settings.model_for(table))
        track = self.pipeline.add_sensor(name, table, classifier)
        sensor = Sensor(name, table, track, heard=time.monotonic())
        if record := self._store.records.get(name):
            self._restore(sensor, record)
        self.sensors[name] = sensor
        return sensor

    def find(self, name: str) -> Sensor:
        if name not in self.sensors:
            raise BrinellError(f"this agent knows no sensor {name!r}")
        return self.sensors[name]

    def forget(self, name: str) -> None:
        del self.sensors[name], self.pipeline.tracks[name]
        self.intake.forget(name)
        self.recorder.forget(name)
        self.announcer.withdraw(name)
        self._store.delete_sensor(name)

    def use_models(self, settings: Settings, models: Models) -> None:
        """Swap models between two measurements; nothing else about the sensors changes."""
        self._settings, self._models = settings, models
        for sensor in self.sensors.values():
            sensor.track.classifier = models.get(settings.model_for(sensor.settings))

    def succeed(self, earlier: dict[str, Sensor]) -> None:
        """Take over from the sensors of earlier settings."""
        for name, old in earlier.items():
            if sensor := self.sensors.get(name):
                sensor.verdict, sensor.measurement = old.verdict, old.measurement
                sensor.heard = old.heard
            else:  # no longer watched, so its last state must not stand
                self.announcer.withdraw(name)

    def save(self, sensor: Sensor) -> None:
        table, alarm, analyst = sensor.settings, sensor.alarm, sensor.track.analyst
        record = SensorRecord(
            table.topic, alarm.active, alarm.shelved_until, sensor.interval, table.where
        )
        self._store.save_sensor(sensor.name, record, analyst.snapshot())
        sensor.stored_revision = analyst.revision

    def save_if_changed(self, sensor: Sensor) -> None:
        known = (
            sensor.stored_revision is not None or sensor.measurements >= MEASUREMENTS_TO_BE_KNOWN
        )
        if known and sensor.track.analyst.revision != sensor.stored_revision:
            self.save(sensor)

    def save_all(self) -> None:
        for sensor in self.sensors.values():
            if sensor.measurements and sensor.stored_revision is not None:
                self.save(sensor)

    def watch_the_clock(self, now: float) -> None:
        """End shelving that has run out, and mark sensors that have gone quiet."""
        clock = time.monotonic()
        crowded = len(self.sensors) >= CROWDED * self._settings.limits.sensors
        for sensor in list(self.sensors.values()):
            until = sensor.alarm.shelved_until
            if until is not None and now >= until:
                self.announcer.alert(sensor, sensor.alarm.unshelve(standing(sensor, now)), now)
                self.announcer.state(sensor)
                self.save(sensor)
            if not sensor.is_stale and sensor.is_overdue(clock):
                sensor.go_stale(now, clock)
                self.announcer.state(sensor)
            known = sensor.stored_revision is not None or sensor.name in self._named
            if crowded and sensor.is_stale and not known:
                self.forget(sensor.name)

    def _restore(self, sensor: Sensor, record: SensorRecord) -> None:
        sensor.alarm.active = record.alarm
        sensor.alarm.shelved_until = record.shelved_until
        if record.interval:
            sensor.pauses.append(record.interval)
        try:
            sensor.track.analyst.restore(self._store.baseline(sensor.name))
        except BrinellError as error:
            log.warning("%r learns its baseline anew: %s", sensor.name, error)
        sensor.stored_revision = sensor.track.analyst.revision


def standing(sensor: Sensor, now: float) -> Verdict:
    """The grounds to quote in an alert that no measurement caused."""
    if sensor.alarm.active:
        return sensor.alarm.active.verdict
    return sensor.verdict or Verdict(now, Status.STALE)
