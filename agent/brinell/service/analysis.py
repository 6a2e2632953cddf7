"""One turn of the main job: a batch of messages to states, alerts and captures."""

import time
from collections.abc import Iterable

from brinell.ingest.frame import Frame
from brinell.ingest.wire.intake import Delivery
from brinell.service.fleet import Fleet
from brinell.service.inbox import Interruption, Message
from brinell.service.metrics import Throughput


def analyse(fleet: Fleet, batch: Iterable[Message | Interruption], counts: Throughput) -> None:
    ready: list[tuple[str, Frame]] = []
    for item in batch:
        if isinstance(item, Interruption):
            fleet.intake.interrupt(item.topic)
        else:
            counts.messages += 1
            deliveries = fleet.intake.receive(item.topic, item.payload, item.retained, item.arrived)
            ready += _cut(fleet, deliveries, item.arrived, counts)
    _judge(fleet, ready, counts)


def analyse_overdue(fleet: Fleet, now: float, counts: Throughput) -> None:
    """Frames that were held back for a late message, which has not come."""
    _judge(fleet, _cut(fleet, fleet.intake.expire(now), now, counts), counts)


def _cut(
    fleet: Fleet, deliveries: list[Delivery], arrived: float, counts: Throughput
) -> list[tuple[str, Frame]]:
    ready = []
    for delivery in deliveries:
        name = delivery.sensor
        sensor = fleet.sensors.get(name) or fleet.admit(name, delivery.source)
        sensor.arrived = arrived
        segmenter = sensor.segmenter
        discarded = segmenter.discarded
        for measurement in segmenter.push(delivery.frame):
            ready.append((name, measurement))
            counts.awaiting_state.append(arrived)
        counts.discarded += segmenter.discarded - discarded
    return ready


def _judge(fleet: Fleet, ready: list[tuple[str, Frame]], counts: Throughput) -> None:
    now, clock = time.time(), time.monotonic()
    for outcome in fleet.pipeline.judge(ready):
        sensor = fleet.sensors[outcome.sensor]
        sensor.note(outcome, clock)
        counts.measurements += 1
        counts.samples += outcome.measurement.samples.size
        fleet.announcer.state(sensor)
        fleet.recorder.observe(outcome, sensor.alarm.engaged, now)
        if outcome.event:
            fleet.announcer.alert(sensor, outcome.event, outcome.verdict.time)
            fleet.save(sensor)
        else:
            fleet.save_if_changed(sensor)
