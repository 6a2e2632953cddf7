"""What the agent publishes, as a live table on a terminal and as plain lines elsewhere."""

import logging
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import msgspec
from rich import box
from rich.console import Console, Group
from rich.live import Live
from rich.logging import RichHandler
from rich.table import Column, Table
from rich.text import Text

from brinell.alarms.alert import Alert
from brinell.diagnosis.verdict import Status

TREND_LENGTH = 12
BARS = "▁▂▃▄▅▆▇█"
COLOURS = {
    Status.FAULT: "bold red",
    Status.ANOMALY: "bold yellow",
    Status.BAD_SIGNAL: "magenta",
    Status.STALE: "magenta",
    Status.LEARNING: "cyan",
    Status.OFF: "dim",
    Status.HEALTHY: "green",
}


class State(msgspec.Struct, frozen=True):
    sensor: str
    status: Status
    label: str
    confidence: float
    indicators: dict[str, float | None]
    unit: str | None
    alarm: str | None

    @property
    def rms(self) -> float:
        return self.indicators.get("rms") or 0.0


Event = State | Alert
View = Callable[[Sequence[Event]], None]


@contextmanager
def plain_view() -> Iterator[View]:
    """A line for each alert, and for each change of a sensor's status or label."""
    began = time.monotonic()
    said: dict[str, tuple[str, str]] = {}

    def show(events: Sequence[Event]) -> None:
        for event in events:
            if isinstance(event, Alert):
                print(_describe(event, began), flush=True)
            elif said.get(event.sensor) != (event.status, event.label):
                said[event.sensor] = (event.status, event.label)
                print(_describe(event, began), flush=True)

    yield show


@contextmanager
def live_view() -> Iterator[View]:
    began = time.monotonic()
    console = Console()
    recent: dict[str, deque[State]] = {}
    # Warnings then scroll away above the table, rather than through it.
    logging.basicConfig(handlers=[RichHandler(console=console, show_path=False)], force=True)

    def show(events: Sequence[Event]) -> None:
        for event in events:
            if isinstance(event, Alert):
                console.print(Text(_describe(event, began), COLOURS[event.status]))
            else:
                recent.setdefault(event.sensor, deque(maxlen=TREND_LENGTH)).append(event)
        footer = Text(f"{_elapsed(began)}  Ctrl-C ends the demo", "dim")
        live.update(Group(_table(recent), footer), refresh=True)

    with Live(console=console, auto_refresh=False) as live:
        yield show


def _describe(event: Event, began: float) -> str:
    finding = f"{event.status}, {event.label}"
    if isinstance(event, Alert):
        finding = "; ".join([f"ALARM {event.event}: {finding}", *event.reasons[:2]])
    return f"{_elapsed(began)}  {event.sensor}: {finding}"


def _elapsed(began: float) -> str:
    return f"{time.monotonic() - began:3.0f} s"


def _table(recent: dict[str, deque[State]]) -> Table:
    table = Table(
        Column("Sensor", overflow="fold"),
        Column("Status", no_wrap=True),
        Column("Label", no_wrap=True),
        Column("RMS", justify="right", no_wrap=True),
        Column("Trend", width=TREND_LENGTH),
        Column("Alarm", no_wrap=True),
        box=box.SIMPLE_HEAD,
        collapse_padding=True,
    )
    for name, states in sorted(recent.items()):
        state = states[-1]
        colour = COLOURS[state.status]
        table.add_row(
            Text(name),
            Text(state.status, colour),
            Text(f"{state.label} {state.confidence:.0%}" if state.confidence else state.label),
            Text(f"{state.rms:#.3g} {state.unit or ''}" if state.rms else ""),
            Text(_trend([each.rms for each in states]), colour),
            Text(state.alarm or "", "bold red"),
        )
    return table


def _trend(levels: Sequence[float]) -> str:
    """At least three times the lowest level fits, so that a steady machine draws a low line."""
    top = max(*levels, 3 * min(levels)) or 1.0
    return "".join(BARS[round(level / top * (len(BARS) - 1))] for level in levels)
