"""What several commands share."""

import signal
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from brinell.errors import BrinellError

if TYPE_CHECKING:
    from brinell.options import Options

Config = Annotated[Path, typer.Option("--config", metavar="FILE", help="The agent's settings.")]
Model = Annotated[Path | None, typer.Option(metavar="FILE", help="A model from `brinell train`.")]

T = TypeVar("T", bound="Options")


def validated(kind: type[T], **options: object) -> T:
    """From the options that were given. An error names the option as it is typed."""
    from pydantic import ValidationError

    given = {name: value for name, value in options.items() if value is not None}
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        option = "".join(f"--{key}: ".replace("_", "-") for key in problem["loc"])
        raise BrinellError(option + problem["msg"].removeprefix("Value error, ")) from None


def handle_signals(stop: Callable[[], None], hang_up: Callable[[], None]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop())
    if hasattr(signal, "SIGHUP"):  # Windows has none
        signal.signal(signal.SIGHUP, lambda *_: hang_up())
