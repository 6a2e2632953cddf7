"""Files of named variables: signals, rate and speed are found by what they are."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence

from brinell.errors import BrinellError
from brinell.ingest.files.options import ReadOptions
from brinell.ingest.files.source import BLOCK, Block, Column, Source, Values

log = logging.getLogger(__name__)

MAX_CHANNELS = 64  # a matrix with more rows and more columns than this holds bursts
MIN_SAMPLES = 16  # shorter vectors are settings, not signals
RATE_NAME = re.compile(r"(^|\.)(fs|sr|rate_?hz|sampl(e|ing)[_ ]?(rate|freq(uency)?)(_?hz)?)$", re.I)
RPM_NAME = re.compile(r"rpm$", re.I)


def from_variables(variables: Mapping[str, Values], options: ReadOptions) -> Source:
    numeric = {name: array for name, array in variables.items() if array.dtype.kind in "iufM"}
    scalars = {
        name: float(array.item())
        for name, array in numeric.items()
        if array.size == 1 and array.dtype.kind != "M"
    }
    rate = _only(scalars, RATE_NAME)
    rpm = _only(scalars, RPM_NAME)
    arrays = {name: array.squeeze() for name, array in numeric.items() if array.size >= MIN_SAMPLES}
    if len(arrays) == 1:
        (array,) = arrays.values()
        if array.ndim == 2 and (options.bursts or min(array.shape) > MAX_CHANNELS):
            return _from_bursts(array, rate, rpm)
    vectors = dict(pair for name, array in arrays.items() for pair in _vectors(name, array))
    if not vectors:
        shapes = [f"{name or 'an array'} {array.shape}" for name, array in variables.items()]
        raise BrinellError(f"holds no vector of real numbers; found: {', '.join(shapes[:20])}")
    columns = [Column(name, rate, head=vector[:BLOCK]) for name, vector in vectors.items()]
    return from_vectors(columns, list(vectors.values()), rpm)


def from_vectors(
    columns: Sequence[Column], vectors: Sequence[Values], rpm: float | None = None
) -> Source:
    def read(chosen: Sequence[int], row: int) -> Iterator[Block]:
        if len({len(vectors[index]) for index in chosen}) > 1:
            lengths = [f"{columns[index].name} ({len(vectors[index])})" for index in chosen]
            raise BrinellError(f"these differ in length: {', '.join(lengths)}")
        for first in range(row, len(vectors[chosen[0]]), BLOCK):
            yield Block(first, [vectors[index][first : first + BLOCK] for index in chosen])

    return Source(columns, read, rpm)


def _only(scalars: Mapping[str, float], pattern: re.Pattern[str]) -> float | None:
    """The value of the scalars so named, if they agree."""
    values = {value for name, value in scalars.items() if pattern.search(name) and value > 0}
    return values.pop() if len(values) == 1 else None


def _vectors(name: str, array: Values) -> Iterator[tuple[str, Values]]:
    if array.ndim == 1:
        yield name or "1", array
    elif array.ndim == 2 and min(array.shape) <= MAX_CHANNELS:
        for number, vector in enumerate(array if len(array) < array.shape[1] else array.T, 1):
            yield f"{name}.{number}".lstrip("."), vector


def _from_bursts(rows: Values, rate: float | None, rpm: float | None) -> Source:
    count, length = rows.shape
    log.info("reading %d rows as bursts of %d samples", count, length)

    def read(chosen: Sequence[int], row: int) -> Iterator[Block]:
        return (Block(burst * length, [rows[burst]]) for burst in range(row // length, count))

    return Source([Column("1", rate)], read, rpm, bursts=True)
