"""How a text file is laid out, judged from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from brinell.errors import BrinellError
from brinell.ingest.files.cells import (
    TIME_OF_DAY,
    decimal_mark,
    is_gap,
    is_number,
    reads_either_way,
)
from brinell.ingest.files.headers import is_unit, words
from brinell.ingest.files.source import check_not_interleaved, check_width

MAX_TITLE_LINES = 1000
SAMPLE_LINES = 100
STEADY_LINES = 4  # so many rows of numbers in a row are the data, and not part of a title
SPACES = None  # as a delimiter: any run of white space

_DIGIT = re.compile(r"\d")
_COMMA_FRACTION = re.compile(r'\s*"?[-+\u2212]?\d+(,\d+([eE][-+]?\d+)?)?"?\s*')
_NOT_TWO_INTEGERS = re.compile(r"-0,|,0\d")
_SPACED_HEADER = re.compile(r'"[^"]*"|[^\s(\[]*\s*[(\[].*?[)\]]|\S+')

Row = list[str]


@dataclass(frozen=True, slots=True)
class Layout:
    delimiter: str | None
    decimal: str
    titles: Sequence[str]  # every line before the data
    fields: Sequence[int]  # the places in a row that hold numbers or timestamps
    timestamps: frozenset[int]  # those that hold timestamps
    names: Sequence[str]  # one per field
    units: Sequence[str]
    blank_is_gap: bool  # with one column, an empty cell is an empty line


def split(line: str, delimiter: str | None) -> Row:
    if delimiter is SPACES:
        return line.replace('"', "").split()
    if '"' not in line:
        return line.split(delimiter)
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def find_layout(lines: Sequence[str]) -> Layout:
    filled = [line for line in lines[: MAX_TITLE_LINES + SAMPLE_LINES] if _DIGIT.search(line)]
    sample = filled[-min(SAMPLE_LINES, len(filled) // 2 + 1) :]
    if not sample:
        raise BrinellError("holds no numbers")
    delimiter = _find_delimiter(sample, lines)
    rows = [split(line, delimiter) for line in sample]
    width = Counter(map(len, rows)).most_common(1)[0][0]
    check_width(width)
    columns = [[row[place] for row in rows if place < len(row)] for place in range(width)]
    timestamps = frozenset(n for n, cells in enumerate(columns) if _mostly(cells, _is_timestamp))
    numbers = [n for n, cells in enumerate(columns) if _mostly(cells, is_number)]
    if not numbers:
        raise BrinellError(f"has no column of numbers; a typical line is {sample[-1][:80]!r}")
    fields = sorted({*numbers, *timestamps})
    start = _first_data_line(lines, delimiter, fields)
    names, units = _headers(lines[:start], delimiter, fields, width)
    headers = dict(zip(fields, names, strict=True))
    for place, cells in enumerate(columns):
        if place not in headers or "id" in words(headers[place]):
            check_not_interleaved(cells)
    decimal = _find_decimal(
        [cell for n in numbers for cell in columns[n]], lines[start:], delimiter
    )
    double_spaced = not any(line.strip() for line in lines[start + 1 : start + SAMPLE_LINES : 2])
    blank_is_gap = width == 1 and not double_spaced
    return Layout(delimiter, decimal, lines[:start], fields, timestamps, names, units, blank_is_gap)


def _is_timestamp(cell: str) -> bool:
    return bool(TIME_OF_DAY.search(cell))


def _is_value(cell: str) -> bool:
    return is_number(cell) or _is_timestamp(cell)


def _mostly(cells: Sequence[str], test: Callable[[str], object]) -> bool:
    present = [cell for cell in cells if not is_gap(cell)]
    return 2 * sum(1 for cell in present if test(cell)) > len(present)


def _find_delimiter(sample: Sequence[str], lines: Sequence[str]) -> str | None:
    for delimiter in ";\t|":
        if 2 * sum(delimiter in line for line in sample) > len(sample):
            return delimiter
    if _mostly(sample, _COMMA_FRACTION.fullmatch) and _is_one_column(sample, lines):
        return SPACES
    if _mostly(
        sample, lambda line: len(cells := split(line, SPACES)) > 1 and all(map(is_number, cells))
    ):
        return SPACES
    return "," if _mostly(sample, lambda line: "," in line) else SPACES


def _is_one_column(sample: Sequence[str], lines: Sequence[str]) -> bool:
    """Whether lines such as `9,81` hold one number, not two."""
    titles = takewhile(lambda line: not _COMMA_FRACTION.fullmatch(line), lines)
    header = [line for line in titles if line.strip()][-1:]
    return any(map(_NOT_TWO_INTEGERS.search, sample)) or any("," not in line for line in header)


def _is_data(row: Row, fields: Sequence[int]) -> bool:
    cells = [row[field] for field in fields if field < len(row) and not is_gap(row[field])]
    return len(row) > fields[-1] and all(map(_is_value, cells)) and any(map(is_number, cells))


def _first_data_line(lines: Sequence[str], delimiter: str | None, fields: Sequence[int]) -> int:
    steady: list[int] = []
    for number, line in enumerate(lines[: MAX_TITLE_LINES + SAMPLE_LINES]):
        row = split(line, delimiter)
        if _is_data(row, fields):
            steady.append(number)
        elif not all(map(is_gap, row)) and not (steady and any(map(is_number, row))):
            steady.clear()
        if len(steady) == STEADY_LINES:
            break
    if not steady:
        raise BrinellError(f"has no rows of numbers in its first {MAX_TITLE_LINES} lines")
    return steady[0]


def _headers(
    titles: Sequence[str], delimiter: str | None, fields: Sequence[int], width: int
) -> tuple[Row, Row]:
    """Each field's name, from the last line of words; and its unit, if a line of them follows."""
    rows = [_header_cells(line, delimiter, width) for line in titles if not is_gap(line)]
    rows = [[row[field] for field in fields] for row in rows if len(row) > fields[-1]]
    rows = [row for row in rows if not all(map(is_gap, row)) and not any(map(_is_value, row))]
    units = [""] * len(fields)
    if len(rows) > 1 and any(is_unit(cell.strip("()[]")) for cell in rows[-1]) and all(rows[-2]):
        units = ["" if is_gap(cell) else cell.strip("()[]") for cell in rows.pop()]
    names = rows[-1] if rows else [""] * len(fields)
    return [
        name if name and names.count(name) == 1 else f"{name}.{field + 1}".lstrip(".")
        for name, field in zip(names, fields, strict=True)
    ], units


def _header_cells(line: str, delimiter: str | None, width: int) -> Row:
    line = line.lstrip("#%")
    if delimiter is not SPACES:
        return [cell.strip() for cell in split(line, delimiter)]
    cells = [line] if width == 1 else _SPACED_HEADER.findall(line[: 80 * width])
    return [cell.strip(' "') for cell in cells] if len(cells) == width else []


def _find_decimal(cells: Sequence[str], lines: Sequence[str], delimiter: str | None) -> str:
    if mark := decimal_mark(cells):
        return mark
    unclear = next((cell for cell in cells if "," in cell and reads_either_way(cell)), None)
    if unclear and delimiter != ";":
        raise BrinellError(
            f"cannot tell whether the comma in {unclear.strip()!r} marks decimals or thousands; "
            "save the numbers with a decimal point and no thousands separator"
        )
    # The sample may be all whole numbers, as before a machine starts.
    commas, points = (sum(mark in line for line in lines) for mark in ",.")
    return "," if delimiter != "," and 2 * commas > points else "."
