"""Blocks of a file to frames: converted, cut at every gap, and trimmed to the span asked for."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from brinell.arrays import Floats
from brinell.errors import BrinellError
from brinell.ingest.files.clock import Clock, as_numbers
from brinell.ingest.files.options import ReadOptions
from brinell.ingest.files.plan import Plan
from brinell.ingest.files.source import Block, Source, Values
from brinell.ingest.frame import Continuity, Frame

SPEED_SECONDS = 0.25  # how often a column of speeds is looked at


@dataclass(frozen=True, slots=True)
class _Run:
    """Consecutive rows of a file."""

    position: int  # in samples from the start, counting missing ones
    columns: list[Values]  # the signals, then the speed if there is one
    after_gap: bool = False


def to_frames(source: Source, plan: Plan, options: ReadOptions) -> Iterator[Frame]:
    first = round((options.start or 0) * plan.rate)
    last = math.inf if options.end is None else round(options.end * plan.rate)
    expected: int | None = None  # the position that would continue the last frame
    rpm, empty = plan.rpm, True
    for run in _runs(source, plan, first):
        if run.position >= last:
            break
        if run.after_gap:
            expected = None
        samples = _convert(run, plan)
        for start, stop in _spans(samples, first - run.position, last - run.position, plan):
            if plan.roles.rpm is not None:
                rpm = _speed(run.columns[-1][start:stop], rpm)
            position = run.position + start
            joined = Continuity.CONTINUES if position == expected else Continuity.START
            continuity = Continuity.BURST if source.bursts else joined
            time = position / plan.rate
            piece = samples[:, start:stop]
            yield Frame(piece, plan.rate, time, plan.unit, rpm, plan.channels, continuity)
            expected, empty = run.position + stop, False
    if empty:
        until = "its end" if options.end is None else f"{options.end:g} s"
        raise BrinellError(f"holds no samples from {options.start or 0:g} s to {until}")


def _runs(source: Source, plan: Plan, first: int) -> Iterator[_Run]:
    roles = plan.roles
    wanted = [index for index in (*roles.signals, roles.rpm, roles.time) if index is not None]
    if plan.clock:
        return _timed_runs(source.read(wanted, 0), plan.clock)
    return (_Run(block.row, list(block.columns)) for block in source.read(wanted, first))


def _timed_runs(blocks: Iterator[Block], clock: Clock) -> Iterator[_Run]:
    position = 0
    for block in blocks:
        *columns, stamps = block.columns
        times = as_numbers(stamps)
        if not (timed := np.isfinite(times)).all():  # the rows around tell if a sample is lost
            times, columns = times[timed], [column[timed] for column in columns]
        gaps = clock.gaps(times)
        for start, stop in pairwise(sorted({0, *gaps, len(times)})):
            position += gaps.get(start, 0)
            yield _Run(position, [column[start:stop] for column in columns], start in gaps)
            position += stop - start


def _convert(run: _Run, plan: Plan) -> Floats:
    samples = np.empty((len(plan.factors), len(run.columns[0])), np.float32)
    with np.errstate(over="ignore", invalid="ignore"):  # what overflows becomes a gap
        for channel, column, factor in zip(samples, run.columns, plan.factors, strict=False):
            np.multiply(column, factor, out=channel, dtype=np.result_type(column, np.float32))
    return samples


def _spans(samples: Floats, first: int, last: float, plan: Plan) -> Iterator[tuple[int, int]]:
    """The stretches from `first` to `last` in which every channel has a value."""
    present = np.logical_and.reduce(np.isfinite(samples))
    present[: max(first, 0)] = False
    present[int(min(last, len(present))) :] = False
    edges = np.flatnonzero(np.diff(present, prepend=False, append=False))
    longest = len(present) if plan.roles.rpm is None else round(plan.rate * SPEED_SECONDS)
    for start, stop in edges.reshape(-1, 2).tolist():
        yield from pairwise([*range(start, stop, longest), stop])


def _speed(speeds: Values, previous: float | None) -> float | None:
    known = speeds[np.isfinite(speeds)]
    return abs(float(np.median(known))) if len(known) else previous
