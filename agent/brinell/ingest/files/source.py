"""What every format's reader returns: named columns, and a way to read some of them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from numpy.typing import NDArray

from brinell.errors import BrinellError

BLOCK = 1 << 16  # samples read at a time
MAX_COLUMNS = 1024
MAX_LOADED_BYTES = 2 << 30  # for the formats that cannot be read piece by piece

Values = NDArray[Any]  # numbers, datetimes or times of day; NaN or NaT where one is missing


@dataclass(frozen=True, slots=True)
class Column:
    name: str  # a number from 1 where the file gives none
    rate: float | None = None
    unit: str | None = None  # as the file spells it
    head: Values | None = None  # the first values, if the column could be other than a signal
    length: int | None = None  # if columns can differ in it
    # Stated for several columns at once, so of their signals and not of a time or a speed.
    shared_unit: str | None = None


@dataclass(frozen=True, slots=True)
class Block:
    row: int  # of the first value, counted from the start of the file
    columns: Sequence[Values]


@dataclass(frozen=True, slots=True)
class Source:
    """`read(columns, row)` yields those columns from `row`, or from earlier if it cannot seek."""

    columns: Sequence[Column]
    read: Callable[[Sequence[int], int], Iterator[Block]]
    rpm: float | None = None
    bursts: bool = False  # every block stands alone
    could_be_bursts: bool = False  # the columns are the rows of one matrix


def from_vectors(columns: Sequence[Column], vectors: Sequence[Values]) -> Source:
    def read(chosen: Sequence[int], row: int) -> Iterator[Block]:
        for first in range(row, len(vectors[chosen[0]]), BLOCK):
            yield Block(first, [vectors[index][first : first + BLOCK] for index in chosen])

    return Source(columns, read)


def check_loaded_size(size: int) -> None:
    if size > MAX_LOADED_BYTES:
        raise BrinellError(
            f"this format is loaded whole, and {size >> 20} MiB is past the limit of "
            f"{MAX_LOADED_BYTES >> 20} MiB; save it as WAV, .npy, Parquet or CSV"
        )


def check_not_interleaved(tags: Sequence[str]) -> None:
    """Refuse a table in which a column of tags deals the rows out to several channels."""
    kinds = list(dict.fromkeys(tags))
    changes = sum(before != after for before, after in pairwise(tags))
    if 1 < len(kinds) <= len(tags) / 4 and changes > 0.8 * len(tags):
        listed = ", ".join(kind[:20] for kind in kinds)
        raise BrinellError(f"its rows take turns among {listed}; give each a column of its own")


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise BrinellError(f"has over {MAX_COLUMNS} columns; save a signal down one column")
