"""`brinell alarm ...`, `brinell sensor ...` and `brinell reload`: commands to a running agent."""

from pathlib import Path
from typing import Annotated

import typer

from brinell.cli.common import Config
from brinell.service.requests import MAX_SHELVE_SECONDS

Sensor = Annotated[str, typer.Argument(help="The sensor's name.")]
Note = Annotated[str | None, typer.Option(help="Kept with the alert.")]

alarm = typer.Typer(help="Acknowledge, shelve or clear a running agent's alarm.")
sensor = typer.Typer(help="Have a running agent relearn, capture or forget a sensor.")


@alarm.command()
def acknowledge(sensor: Sensor, config: Config, note: Note = None) -> None:
    """Mark the alarm as seen. It stands until the machine is well again."""
    _send(config, command="acknowledge", sensor=sensor, note=note)


@alarm.command()
def shelve(
    sensor: Sensor,
    config: Config,
    hours: Annotated[
        float, typer.Option(min=0.01, max=MAX_SHELVE_SECONDS // 3600, help="For how long.")
    ] = 8,
    note: Note = None,
) -> None:
    """Raise and escalate nothing for this sensor for a time."""
    _send(config, command="shelve", sensor=sensor, seconds=hours * 3600, note=note)


@alarm.command()
def unshelve(sensor: Sensor, config: Config, note: Note = None) -> None:
    """End the shelving early."""
    _send(config, command="unshelve", sensor=sensor, note=note)


@alarm.command()
def clear(sensor: Sensor, config: Config, note: Note = None) -> None:
    """End the alarm now. A fault that is still there raises a new one."""
    _send(config, command="clear", sensor=sensor, note=note)


@sensor.command()
def relearn(sensor: Sensor, config: Config, note: Note = None) -> None:
    """Clear any alarm and learn the healthy baseline anew, as after a repair."""
    _send(config, command="relearn", sensor=sensor, note=note)


@sensor.command()
def capture(sensor: Sensor, config: Config) -> None:
    """Keep the waveform of the next five measurements."""
    _send(config, command="capture", sensor=sensor)


@sensor.command()
def forget(sensor: Sensor, config: Config, note: Note = None) -> None:
    """Drop a retired sensor with its alarm, baseline and retained state."""
    _send(config, command="forget", sensor=sensor, note=note)


def reload(config: Config) -> None:
    """Have a running agent read its settings and models again."""
    _send(config, command="reload")


def _send(config: Path, **request: object) -> None:
    from brinell.service.remote import send
    from brinell.service.settings import load_settings

    typer.echo(send(load_settings(config), request))
