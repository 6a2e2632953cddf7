"""Obeys, answers and records commands."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import msgspec

from brinell.alarms.alarm import AlarmEvent
from brinell.alarms.history import Cause
from brinell.alarms.store import CommandRecord, Store
from brinell.errors import BrinellError
from brinell.service import requests
from brinell.service.fleet import Fleet, standing
from brinell.service.sensor import Sensor


class _Envelope(msgspec.Struct):
    id: requests.Name | None = None


def answer(
    payload: bytes, fleet: Fleet, store: Store, reload: Callable[[], None], now: float
) -> bytes:
    """The reply to one command."""
    command_id = None
    with suppress(ValueError, RecursionError):  # a request that is wrong still gets its id back
        command_id = msgspec.json.decode(payload, type=_Envelope).id
    if command_id and (earlier := store.reply_to(command_id)):
        return earlier
    try:
        request = _decode(payload)
        if isinstance(request, requests.Reload):
            reload()
            outcome = "reloaded"
        else:
            outcome = _obey(request, fleet, now)
        reply = requests.Reply(command_id, ok=True, message=outcome)
    except BrinellError as error:
        reply = requests.Reply(command_id, ok=False, message=str(error))
    encoded = msgspec.json.encode(reply)
    store.add_command(CommandRecord(command_id, now, payload, encoded))
    return encoded


def _decode(payload: bytes) -> requests.AnyRequest:
    try:
        request: requests.AnyRequest = msgspec.json.decode(payload, type=requests.AnyRequest)
    except (ValueError, RecursionError) as error:
        raise BrinellError(f"not a valid command: {error}") from error
    return request


def _obey(request: requests.SensorRequest, fleet: Fleet, now: float) -> str:
    sensor = fleet.find(request.sensor)
    if isinstance(request, requests.Capture):
        capture = fleet.recorder.start(sensor.name, Cause.REQUEST, standing(sensor, now), now)
        return f"capturing the next measurements as {capture.id}"
    if event := _change_alarm(request, sensor, now):
        fleet.announcer.alert(sensor, event, now, request.by, request.note)
    if isinstance(request, requests.Forget):
        fleet.forget(sensor.name)
        return "forgotten"
    if isinstance(request, requests.Relearn):
        sensor.track.analyst.relearn()
    fleet.save(sensor)
    fleet.announcer.state(sensor)
    return event.change if event and not isinstance(request, requests.Relearn) else "relearning"


def _change_alarm(request: requests.SensorRequest, sensor: Sensor, now: float) -> AlarmEvent | None:
    alarm, grounds = sensor.alarm, standing(sensor, now)
    match request:
        case requests.Acknowledge():
            return alarm.acknowledge()
        case requests.Shelve(seconds=seconds):
            return alarm.shelve(now + seconds, grounds)
        case requests.Unshelve():
            return alarm.unshelve(grounds)
    # An alarm would freeze the new baseline, and one of a forgotten sensor would never end.
    if alarm.active or isinstance(request, requests.Clear):
        command = type(request).__name__.lower()
        return alarm.clear(replace(grounds, reasons=(f"cleared by the command {command}",)))
    return None
