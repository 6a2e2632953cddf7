"""What every format's reader returns: named columns, and a way to read some of them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

BLOCK = 1 << 16  # samples read at a time
MAX_COLUMNS = 1024

Values = NDArray[Any]  # numbers or datetime64; NaN or NaT where a value is missing


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    rate: float | None = None
    unit: str | None = None  # as the file spells it
    head: Values | None = None  # the first values, if the column could be a time or a counter


@dataclass(frozen=True, slots=True)
class Block:
    row: int  # of the first value, counted from the start of the file
    columns: Sequence[Values]


@dataclass(frozen=True, slots=True)
class Source:
    """`read(columns, row)` yields those columns from `row`, or earlier if it cannot seek."""

    columns: Sequence[Column]
    read: Callable[[Sequence[int], int], Iterator[Block]]
    rpm: float | None = None
    bursts: bool = False  # every block stands alone
