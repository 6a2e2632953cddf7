"""Which columns are the signal, the time and the speed. What is unclear is asked, not guessed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from brinell.errors import BrinellError
from brinell.ingest.files.clock import as_numbers
from brinell.ingest.files.headers import SECONDS_PER, split_header, words
from brinell.ingest.files.source import Column
from brinell.ingest.units import find_unit

ALL = "all"
MAX_LISTED = 24
VIBRATION_WORDS = ("acc", "vib", "vel")  # as they begin
FREQUENCY_WORDS = frozenset(["freq", "frequency", "frequenz", "hz", "cpm"])
RISES_PER_FALL = 4  # a time may jitter or restart; a vibration falls as often as it rises
TIME_NAMES = frozenset(
    [
        "t",
        "ts",
        "time",
        "times",
        "timestamp",
        "timestamps",
        "datetime",
        "date",
        "elapsed",
        "epoch",
        "xvalue",
        "zeit",
        "zeitstempel",
        "temps",
        "tiempo",
        "tempo",
    ]
)
OTHER_QUANTITIES = frozenset(
    [
        "battery",
        "class",
        "count",
        "counter",
        "current",
        "gyro",
        "humidity",
        "id",
        "idx",
        "index",
        "label",
        "load",
        "rpm",
        "rssi",
        "seq",
        "speed",
        "status",
        "tach",
        "tacho",
        "temp",
        "temperature",
        "torque",
    ]
)


@dataclass(frozen=True, slots=True)
class Roles:
    """Places in the list of columns."""

    signals: Sequence[int]
    time: int | None
    rpm: int | None


def _candidates(columns: Sequence[Column]) -> list[int]:
    """The columns that could be the vibration."""
    found = [
        index
        for index, column in enumerate(columns)
        if not _is_time(column) and not _is_other_quantity(column)
    ]
    return [index for index in found if not _rises(columns[index])] or found


def choose_signals(columns: Sequence[Column], channel: str | None) -> list[int]:
    if not FREQUENCY_WORDS.isdisjoint(_words(columns[0])) and _rises(columns[0]):
        raise BrinellError(f"holds a spectrum over {columns[0].name!r}; export the waveform")
    if channel is not None and channel.lower() != ALL:
        whole = _matches(columns, channel)
        names = [channel] if whole else [name.strip() for name in channel.split(",")]
        return list(dict.fromkeys(_find(columns, name) for name in names))
    found = _candidates(columns)
    if not found:
        raise BrinellError(
            f"has no column of numbers that looks like a vibration, only {_listed(columns)}; "
            "if one of them is, pass --channel"
        )
    if channel is None and not _are_axes([split_header(columns[i].name)[0] for i in found]):
        raise BrinellError(
            f"has several channels: {_listed(columns, found)}; "
            f"pass --channel with one or more of them, or --channel {ALL}"
        )
    return found


def assign_roles(columns: Sequence[Column], signals: Sequence[int]) -> Roles:
    first = columns[signals[0]]
    if any((columns[i].rate, columns[i].length) != (first.rate, first.length) for i in signals):
        raise BrinellError(
            f"{_listed(columns, signals)} differ in rate or length; pass --channel with one"
        )
    beside = [
        index
        for index, column in enumerate(columns)
        if index not in signals and column.length == first.length
    ]
    times = [index for index in beside if _is_clock(columns[index], leading=index == 0)]
    speeds = [index for index in beside if "rpm" in _words(columns[index])]
    time = max(times, key=lambda index: _clock_quality(columns[index]), default=None)
    return Roles(signals, time, speeds[0] if len(speeds) == 1 else None)


def unit_of(column: Column) -> str | None:
    return column.unit or split_header(column.name)[1]


def _find(columns: Sequence[Column], name: str) -> int:
    matches = _matches(columns, name)
    if len(matches) != 1:
        raise BrinellError(
            f"has {'more than one' if matches else 'no'} channel {name!r}; pass --channel with "
            f"one of: {_listed(columns, matches or _candidates(columns))}"
        )
    return matches[0]


def _matches(columns: Sequence[Column], name: str) -> list[int]:
    """By the whole name, else without its unit, else by a part: `DE` for `X105_DE_time`."""
    usable = {index: column.name for index, column in enumerate(columns) if not _is_time(column)}
    wanted = name.casefold()
    return (
        [index for index, text in usable.items() if text == name]
        or [index for index, text in usable.items() if text.casefold() == wanted]
        or [index for index, text in usable.items() if split_header(text)[0].casefold() == wanted]
        or [index for index, text in usable.items() if wanted in _parts(text)]
    )


def _parts(name: str) -> list[str]:
    """A number is a part only as the place in a matrix, so that 1 never finds a second `ch1`."""
    return [word for word in words(name) if not word.isdigit()] + name.casefold().split(".")[-1:]


def _are_axes(names: Sequence[str]) -> bool:
    """Whether the names belong to one sensor: they differ in an x, y or z and nothing else."""
    if len({len(name) for name in names}) > 1:
        return False
    places = [set(letters) for letters in zip(*map(str.lower, names), strict=False)]
    differing = [letters for letters in places if len(letters) > 1]
    return len(names) == 1 or (
        len(differing) == 1 and differing[0] <= set("xyz") and len(differing[0]) == len(names)
    )


def _listed(columns: Sequence[Column], chosen: Sequence[int] = ()) -> str:
    chosen = chosen or range(len(columns))
    names = [
        columns[index].name + (" (constant)" if _steps(columns[index]) == (0, 0) else "")
        for index in chosen[:MAX_LISTED]
    ]
    return ", ".join(names) + (", ..." if len(chosen) > MAX_LISTED else "")


def _words(column: Column) -> list[str]:
    return words(f"{column.name} {column.unit or ''}")


def _steps(column: Column) -> tuple[int, int] | None:
    """How often the first values rise, and how often they fall."""
    if column.head is None:
        return None
    values = as_numbers(column.head)
    steps = np.diff(values[np.isfinite(values)])
    return int(np.count_nonzero(steps > 0)), int(np.count_nonzero(steps < 0))


def _rises(column: Column) -> bool:
    rises, falls = _steps(column) or (0, 0)
    return rises > RISES_PER_FALL * falls


def _is_time(column: Column) -> bool:
    if column.head is None:
        return False
    name = words(split_header(column.name)[0])
    timed = (unit_of(column) or "").lower() in SECONDS_PER
    if column.head.dtype.kind in "mM" or "".join(name) in TIME_NAMES:
        return True
    return (timed or not TIME_NAMES.isdisjoint(name)) and _rises(column)


def _is_other_quantity(column: Column) -> bool:
    said = _words(column)
    if find_unit(unit_of(column) or "") or any(word.startswith(VIBRATION_WORDS) for word in said):
        return False
    return not OTHER_QUANTITIES.isdisjoint(said)


def _is_clock(column: Column, leading: bool) -> bool:
    """A time that moves, or a first column that only ever rises, such as a row counter."""
    rises, falls = _steps(column) or (0, 0)
    if not _is_time(column):
        return leading and falls == 0 and column.head is not None and 2 * rises > len(column.head)
    if falls and not _rises(column):
        raise BrinellError(f"its rows are not in the order of {column.name!r}; sort them by time")
    return rises > 0


def _clock_quality(column: Column) -> tuple[bool, int]:
    return _is_time(column), (_steps(column) or (0, 0))[0]
