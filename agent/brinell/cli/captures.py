"""`brinell captures ...`: the waveforms that the agent kept."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from brinell.cli.common import Config
from brinell.errors import BrinellError

if TYPE_CHECKING:
    from brinell.alarms.history import History
    from brinell.service.settings import Settings

CaptureId = Annotated[str, typer.Argument(metavar="ID", help="From `brinell captures list`.")]
OneSensor = Annotated[str | None, typer.Option(help="Only this sensor's.")]

captures = typer.Typer(help="List, label and export the waveforms that the agent kept.")


@captures.command("list")
def list_captures(
    config: Config,
    sensor: OneSensor = None,
    as_json: Annotated[bool, typer.Option("--json", help="One object a line.")] = False,
) -> None:
    """Show the captures, oldest first."""
    import msgspec
    from rich.console import Console
    from rich.table import Table

    with _opened(config) as (_, history):
        found = history.captures(sensor)
    if as_json:
        for capture in found:
            typer.echo(msgspec.json.encode(capture._asdict()))
        return
    table = Table("id", "time", "sensor", "cause", "verdict", "your label", box=None)
    for capture in found:
        time = f"{datetime.fromtimestamp(capture.time):%Y-%m-%d %H:%M}"
        table.add_row(
            capture.id, time, capture.sensor, capture.cause, capture.verdict, capture.label
        )
    Console(markup=False, emoji=False).print(table)


@captures.command()
def label(
    capture: CaptureId,
    label: Annotated[str, typer.Argument(help="What was wrong, or `normal`.")],
    config: Config,
) -> None:
    """Say what a capture shows. A labelled capture is kept until you delete it."""
    if not label.strip():
        raise BrinellError("the label is empty")
    with _opened(config) as (_, history):
        history.label(capture, label.strip())


@captures.command()
def delete(capture: CaptureId, config: Config) -> None:
    """Delete a capture."""
    with _opened(config) as (_, history):
        history.delete(capture)


@captures.command()
def export(
    config: Config,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write.")],
    sensor: OneSensor = None,
) -> None:
    """Write labelled and healthy captures as recordings, with a manifest for `brinell train`."""
    from dataclasses import asdict

    from brinell.alarms.captures import export_captures
    from brinell.alarms.store import read_records

    with _opened(config) as (settings, history):
        orders = {
            name: asdict(settings.sensors[source].orders)
            for name, record in read_records(settings.state_dir).items()
            if (source := settings.source_of(record)) is not None
        }
        try:
            manifest = export_captures(history, history.captures(sensor), orders, out)
        except OSError as error:
            raise BrinellError(f"cannot write to {out}: {error.strerror}") from error
    typer.echo(manifest)


@contextmanager
def _opened(config: Path) -> Iterator[tuple["Settings", "History"]]:
    from brinell.alarms.history import FILE_NAME, History
    from brinell.service.settings import load_settings

    settings = load_settings(config)
    if not (settings.state_dir / FILE_NAME).exists():
        raise BrinellError(f"no agent has run with the state directory {settings.state_dir}")
    with closing(History(settings.state_dir, settings.limits.history_mb)) as history:
        yield settings, history
