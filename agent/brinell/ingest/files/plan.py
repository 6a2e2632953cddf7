"""How to read a source: what the file states and what the user says, put together."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from brinell.errors import BrinellError
from brinell.ingest.files.clock import Clock
from brinell.ingest.files.headers import DISPLACEMENTS, split_header, unflattened
from brinell.ingest.files.options import ReadOptions, check_rate
from brinell.ingest.files.roles import Roles, assign_roles, choose_signals, unit_of
from brinell.ingest.files.source import Column, Source, check_width
from brinell.ingest.frame import MAX_RATE, MIN_RATE, Unit
from brinell.ingest.units import find_unit

log = logging.getLogger(__name__)

SAME_RATE = 0.01
NO_RATE = "states no sample rate"
PASS_RATE = "pass --sample-rate"


@dataclass(frozen=True, slots=True)
class Plan:
    roles: Roles
    clock: Clock | None
    rate: float
    unit: Unit | None
    factors: Sequence[float]  # from each channel's values to `unit`
    channels: tuple[str, ...]
    rpm: float | None


def make_plan(source: Source, options: ReadOptions) -> Plan:
    columns = source.columns
    check_width(len(columns))
    if not columns:
        raise BrinellError("holds no samples")
    if options.bursts and not source.bursts:
        raise BrinellError("--bursts needs a NumPy or MATLAB file with exactly one matrix")
    try:
        signals = choose_signals(columns, options.channel)
    except BrinellError as error:
        raise BrinellError(". ".join([str(error), *_more_advice(source, options)])) from None
    roles = assign_roles(columns, signals)
    if options.rpm is not None:
        roles = Roles(signals, roles.time, None)
    chosen = [columns[index] for index in signals]
    clock = _clock(columns, roles)
    unit, factors = _conversion(chosen, options)
    names = tuple(split_header(column.name)[0] for column in chosen)
    if len(set(names)) < len(names):
        names = tuple(column.name for column in chosen)
    rate = _rate(chosen[0].rate, clock, options.sample_rate)
    rpm = source.rpm if options.rpm is None else options.rpm
    return Plan(roles, clock, rate, unit, factors, names if len(names) > 1 else ("",), rpm)


def _clock(columns: Sequence[Column], roles: Roles) -> Clock | None:
    if roles.time is None or (head := columns[roles.time].head) is None:
        return None
    return Clock(columns[roles.time].name, head, unit_of(columns[roles.time]))


def _more_advice(source: Source, options: ReadOptions) -> Iterator[str]:
    """Spares a user who must name a channel a second attempt."""
    columns = source.columns
    if source.could_be_bursts:
        yield "If its rows are bursts, pass --bursts"
    if not options.sample_rate and not any(column.rate for column in columns):
        clock = _clock(columns, assign_roles(columns, [len(columns) - 1]))
        if clock is None or clock.rate is None:
            yield f"It also {NO_RATE}; {PASS_RATE}"


def _rate(stated: float | None, clock: Clock | None, given: float | None) -> float:
    timed = clock.rate if clock else None
    own = stated or timed
    if given:
        if own and abs(given / own - 1) > SAME_RATE:
            log.warning("reading at %g Hz as asked, though the file says %g Hz", given, own)
        return given
    if not own:
        raise BrinellError(f"{NO_RATE}{_why_no_rate(clock)}; {PASS_RATE}")
    if timed and abs(timed / own - 1) > SAME_RATE:
        raise BrinellError(f"states {own:g} Hz, but its times give {timed:g} Hz; {PASS_RATE}")
    check_rate(own)
    return own


def _why_no_rate(clock: Clock | None) -> str:
    if clock is None or not clock.step:
        return ""
    readings = [
        f"{rate:g} Hz if it is in {unit}"
        for unit, seconds in (("ms", 1e-3), ("us", 1e-6), ("ns", 1e-9))
        if MIN_RATE <= (rate := clock.rate_in(seconds)) <= MAX_RATE
    ]
    hint = f" ({', '.join(readings)})" if readings else ""
    return (
        f", and column {clock.name!r} rises by {clock.step:.4g} a row but names no known unit{hint}"
    )


def _conversion(columns: Sequence[Column], options: ReadOptions) -> tuple[Unit | None, list[float]]:
    spellings = [
        options.unit or unflattened(unit_of(column) or column.shared_unit or "")
        for column in columns
    ]
    for spelling in spellings:
        if "\N{REPLACEMENT CHARACTER}" in spelling:
            raise BrinellError(f"the unit {spelling!r} is not in UTF-8; pass --unit")
        if spelling.lower() in DISPLACEMENTS:
            raise BrinellError(f"holds a displacement ({spelling}), not acceleration or velocity")
    found = [find_unit(spelling) or (None, 1.0) for spelling in spellings]
    if len({unit for unit, _ in found}) > 1:
        listed = ", ".join(
            f"{column.name}: {spelling or 'none'}"
            for column, spelling in zip(columns, spellings, strict=True)
        )
        raise BrinellError(f"the channels' units differ ({listed}); pass --channel or --unit")
    return found[0][0], [factor * options.scale for _, factor in found]
