"""The `brinell` executable. Commands import their heavy parts only when they run."""

import logging
import sys

import typer

from brinell.cli import (
    captures,
    check,
    control,
    demo,
    diagnose,
    evaluate,
    export,
    fetch,
    replay,
    run,
    train,
)
from brinell.errors import BrinellError

app = typer.Typer(
    help="Vibration fault diagnosis for rotating machines.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    demo.demo,
    run.run,
    check.check,
    diagnose.diagnose,
    replay.replay,
    train.train,
    export.export,
    evaluate.evaluate,
    fetch.fetch_cwru,
    control.reload,
):
    app.command()(command)
app.add_typer(control.alarm, name="alarm", no_args_is_help=True)
app.add_typer(control.sensor, name="sensor", no_args_is_help=True)
app.add_typer(captures.captures, name="captures", no_args_is_help=True)


def main() -> None:
    logging.basicConfig(format="%(levelname)s %(message)s", stream=sys.stderr)
    for package in ("brinell", "brinell_training", "brinell_export"):
        logging.getLogger(package).setLevel(logging.INFO)
    try:
        app()
    except BrinellError as error:
        sys.exit(f"error: {error}")
