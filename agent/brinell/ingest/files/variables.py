"""Files of named variables: signals, rate and speed are found by what they are."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from brinell.errors import BrinellError
from brinell.ingest.files.clock import snap_rate
from brinell.ingest.files.source import BLOCK, Block, Column, Source, Values, from_vectors
from brinell.ingest.frame import MIN_RATE

MAX_CHANNELS = 64  # in one matrix
MIN_SAMPLES = 16  # shorter vectors are settings, not signals
RATE_NAME = r"(?:fs|sr|sampl(?:e|ing)[_ ]?(?:rate|freq(?:uency)?))(?:_?hz)?"


def from_variables(variables: Mapping[str, Values], bursts: bool) -> Source:
    """Names are dotted paths. One matrix holds a burst a row, if asked or if too wide otherwise."""
    rpm = _number(variables, r".*rpm")
    arrays = {
        name: array.squeeze()
        for name, array in variables.items()
        if array.size >= MIN_SAMPLES and array.dtype.kind in "iufmM"
    }
    facts = _Facts(variables, arrays)
    matrices = {name: array for name, array in arrays.items() if array.ndim == 2}
    too_wide = any(min(matrix.shape) > MAX_CHANNELS for matrix in matrices.values())
    if len(matrices) == 1 and (bursts or (too_wide and len(arrays) == 1)):
        name, rows = matrices.popitem()
        return _from_bursts(rows, replace(facts.column(name), name="1"), rpm)
    vectors = dict(pair for name, array in arrays.items() for pair in _vectors(name, array))
    if not vectors or too_wide:
        found = [f"{name} {array.dtype}{list(array.shape)}" for name, array in variables.items()]
        raise BrinellError(
            f"needs a vector of at least {MIN_SAMPLES} real numbers, up to {MAX_CHANNELS} of them "
            f"in a matrix, or one matrix and --bursts; found: {', '.join(found[:20]).strip()}"
        )
    columns = [
        replace(facts.column(name), head=vector[:BLOCK], length=len(vector))
        for name, vector in vectors.items()
    ]
    source = from_vectors(columns, list(vectors.values()))
    could_be_bursts = [len(vectors)] == list(map(len, matrices.values()))
    return replace(source, rpm=rpm, could_be_bursts=could_be_bursts)


class _Facts:
    """A rate or a unit speaks for the signals in the nearest struct or group that holds any."""

    def __init__(self, variables: Mapping[str, Values], signals: Iterable[str]) -> None:
        scopes: dict[str, dict[str, Values]] = {
            scope: {} for name in ("", *signals) for scope in _outwards(name)
        }
        for name, array in variables.items():
            scopes[next(scope for scope in _outwards(name) if scope in scopes)][name] = array
        self._rates = {scope: _rate(members) for scope, members in scopes.items()}
        self._units = {scope: _text(members, "units?") for scope, members in scopes.items()}

    def column(self, name: str) -> Column:
        rate = next(filter(None, map(self._rates.get, _outwards(name))), None)
        unit = next(filter(None, map(self._units.get, _outwards(name))), None)
        return Column(name, rate, self._units.get(name), shared_unit=unit)


def _outwards(name: str) -> list[str]:
    """`a.b` gives `a.b`, `a`, and the empty name of the file itself."""
    parts = name.split(".")
    return [".".join(parts[:length]) for length in range(len(parts), -1, -1)]


def _rate(variables: Mapping[str, Values]) -> float | None:
    interval = _number(variables, "dt")
    bare = _number(variables, "rate")  # in some files, the shaft's
    return (
        _number(variables, RATE_NAME)
        or (snap_rate(1 / interval, 0) if interval else None)
        or (bare if bare and bare >= MIN_RATE else None)
    )


def _scalars(variables: Mapping[str, Values], pattern: str, kinds: str) -> set[str | float]:
    return {
        array.item()
        for name, array in variables.items()
        if array.size == 1
        and array.dtype.kind in kinds
        and re.fullmatch(pattern, name.rpartition(".")[2], re.IGNORECASE)
    }


def _number(variables: Mapping[str, Values], pattern: str) -> float | None:
    """The value of the variables so named, if they agree."""
    values = [float(value) for value in _scalars(variables, pattern, "iuf")]
    return values[0] if len(values) == 1 and 0 < values[0] < float("inf") else None


def _text(variables: Mapping[str, Values], pattern: str) -> str | None:
    values = _scalars(variables, pattern, "U")
    return str(values.pop()) if len(values) == 1 else None


def _vectors(name: str, array: Values) -> Iterator[tuple[str, Values]]:
    if array.ndim == 1:
        yield name or "1", array
    elif array.ndim == 2 and min(array.shape) <= MAX_CHANNELS:
        for number, vector in enumerate(array if len(array) < array.shape[1] else array.T, 1):
            yield f"{name}.{number}".lstrip("."), vector


def _from_bursts(rows: Values, column: Column, rpm: float | None) -> Source:
    count, length = rows.shape
    return Source(
        [column],
        lambda _, row: (Block(n * length, [rows[n]]) for n in range(row // length, count)),
        rpm,
        bursts=True,
    )
