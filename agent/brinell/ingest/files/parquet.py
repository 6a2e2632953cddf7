"""Parquet tables."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow.parquet import ParquetFile

from brinell.errors import BrinellError
from brinell.ingest.files.cells import TIME_OF_DAY, parse_number, times_of_day
from brinell.ingest.files.headers import words
from brinell.ingest.files.options import ReadOptions
from brinell.ingest.files.source import (
    BLOCK,
    Block,
    Column,
    Source,
    Values,
    check_not_interleaved,
    check_width,
)
from brinell.ingest.files.variables import RATE_NAME

SAMPLE_ROWS = 100


def open_source(path: Path, options: ReadOptions) -> Source:
    with ParquetFile(path) as file:
        check_width(len(file.schema_arrow))
        rate = _stated_rate(file.schema_arrow.metadata or {})
        head = next(file.iter_batches(BLOCK, use_threads=False), None)
    if head is None:
        raise BrinellError("holds no samples")
    names = [name for name in head.schema.names if _usable(head[name])]
    for name in head.schema.names:
        if name not in names or "id" in words(name):
            check_not_interleaved(list(map(str, head[name][:SAMPLE_ROWS])))

    def read(chosen: Sequence[int], _: int) -> Iterator[Block]:
        wanted, row = [names[index] for index in chosen], 0
        with ParquetFile(path) as file:
            for batch in file.iter_batches(BLOCK, columns=wanted, use_threads=False):
                yield Block(row, [_values(batch[name]) for name in wanted])
                row += len(batch)

    return Source([Column(name, rate, head=_values(head[name])) for name in names], read)


def _stated_rate(metadata: dict[bytes, bytes]) -> float | None:
    for key, value in metadata.items():
        if re.fullmatch(RATE_NAME.encode(), key, re.IGNORECASE):
            return parse_number(value.decode(), ".")
    return None


def _is_text(array: pa.Array) -> bool:
    return array.type in (pa.string(), pa.large_string())


def _usable(array: pa.Array) -> bool:
    if _is_text(array):
        return bool(TIME_OF_DAY.search(str(array[0])))
    kinds = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
    return any(is_kind(array.type) for is_kind in kinds) or _is_time(array)


def _is_time(array: pa.Array) -> bool:
    return bool(pa.types.is_timestamp(array.type) or pa.types.is_duration(array.type))


def _values(array: pa.Array) -> Values:
    if _is_text(array):
        return times_of_day(array.to_numpy(zero_copy_only=False))
    if not _is_time(array):
        array = array.cast(pa.float64(), safe=False)
    return np.asarray(array.to_numpy(zero_copy_only=False))
