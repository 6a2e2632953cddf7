"""CSV, TSV and other columns of text. NumPy parses all that it can; odd lines go by hand."""

import logging
import math
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from brinell.errors import BrinellError
from brinell.ingest.files.cells import (
    TIMESTAMP_BYTES,
    is_gap,
    parse_number,
    reads_either_way,
    times_of_day,
)
from brinell.ingest.files.headers import is_unit
from brinell.ingest.files.layout import Layout, find_layout, split
from brinell.ingest.files.options import ReadOptions
from brinell.ingest.files.source import Block, Column, Source, Values
from brinell.ingest.files.variables import RATE_NAME

log = logging.getLogger(__name__)

BLOCK_CHARACTERS = 4 << 20
MAX_LINE = 1 << 16
BY_HAND_LINES = 32  # a larger piece that NumPy refuses is cut up and offered again
PIECES = 16
UNREADABLE_ALLOWED = 0.02  # of a block's lines: notes, repeated headers, a footer
FOOTER_LINES = 20

_SWAP_MARKS = str.maketrans(",.", ".,")
_STATED_RATE = re.compile(
    rf"\b{RATE_NAME}\W{{0,3}}?(k?hz)?[\s:=,;\])\"]*(\d[\d.,]*(?:e\+?\d+)?)(?<![.,])[\s,;\"]*(khz)?",
    re.IGNORECASE,
)
_STATED_UNIT = re.compile(r"[#%\s\"]*units?[\s:=,;\"]+([^\s,;\"]+)[\s,;\"]*", re.IGNORECASE)


def open_source(path: Path, options: ReadOptions) -> Source:
    layout = find_layout(next(line_blocks(path), []))
    rate = _stated_rate(layout)
    stated = [match[1] for line in layout.titles if (match := _STATED_UNIT.fullmatch(line))]
    unit = stated[0] if len(stated) == 1 and is_unit(stated[0]) else None
    table = Table(path, layout, lambda: line_blocks(path))
    columns = [
        Column(name, rate, own_unit or None, head, shared_unit=unit)
        for name, own_unit, head in zip(layout.names, layout.units, table.heads(), strict=True)
    ]
    return Source(columns, table.read)


class Table:
    """The rows of a text file whose layout is known."""

    def __init__(
        self, path: Path, layout: Layout, blocks: Callable[[], Iterator[list[str]]]
    ) -> None:
        self._path = path
        self._layout = layout
        self._blocks = blocks
        self._unreadable: list[tuple[int, str]] = []  # line and cell, in the current block

    def heads(self) -> Sequence[Values]:
        lines = next(self._blocks())[len(self._layout.titles) :]
        return self._parse_block(lines, self._layout.fields, 0)

    def read(self, chosen: Sequence[int], _: int) -> Iterator[Block]:
        fields = [self._layout.fields[index] for index in chosen]
        skip = line = len(self._layout.titles)
        row, warned = 0, False
        for lines in self._blocks():
            del lines[:skip]
            self._unreadable.clear()
            columns = self._parse_block(lines, fields, line + 1)
            if self._unreadable:
                number, cell = min(self._unreadable)
                first = f"line {number}: {cell[:40]!r}"
                if len(self._unreadable) > FOOTER_LINES + UNREADABLE_ALLOWED * len(lines):
                    raise BrinellError(f"{first} and many after it are no numbers")
                if not warned:
                    log.warning("%s: %s is no number; such cells are gaps", self._path, first)
                    warned = True
            yield Block(row, columns)
            skip, line, row = 0, line + len(lines), row + len(columns[0])

    def _parse_block(self, lines: list[str], fields: Sequence[int], number: int) -> list[Values]:
        try:
            return self._parse_quickly(lines, fields)
        except (ValueError, UserWarning):
            return self._parse(_spell_out_gaps(lines, self._layout), fields, number)

    def _parse(self, lines: list[str], fields: Sequence[int], number: int) -> list[Values]:
        try:
            return self._parse_quickly(lines, fields)
        except (ValueError, UserWarning):
            if len(lines) <= BY_HAND_LINES:
                return self._parse_by_hand(lines, fields, number)
        size = math.ceil(len(lines) / PIECES)
        pieces = [
            self._parse(lines[start : start + size], fields, number + start)
            for start in range(0, len(lines), size)
        ]
        return [np.concatenate(column) for column in zip(*pieces, strict=True)]

    def _parse_quickly(self, lines: list[str], fields: Sequence[int]) -> list[Values]:
        layout, delimiter = self._layout, self._layout.delimiter
        if layout.decimal == ",":
            lines = "\n".join(lines).translate(_SWAP_MARKS).split("\n")
            delimiter = delimiter and delimiter.translate(_SWAP_MARKS)
        kinds = [("", TIMESTAMP_BYTES if field in layout.timestamps else "f8") for field in fields]
        with warnings.catch_warnings(action="error"):  # NumPy only warns of an empty piece
            table = np.loadtxt(
                lines, kinds, None, delimiter, usecols=fields, ndmin=1, quotechar='"'
            )
        if len(table) != len(lines) and (layout.blank_is_gap or len(table) != _filled(lines)):
            raise ValueError("lines were skipped, or joined by a stray quote")
        columns = [table[name] for name in table.dtype.names or ()]
        return [times_of_day(cells) if cells.dtype.kind == "S" else cells for cells in columns]

    def _parse_by_hand(self, lines: list[str], fields: Sequence[int], first: int) -> list[Values]:
        layout = self._layout
        rows = {
            number: split(line, layout.delimiter)
            for number, line in enumerate(lines, first)
            if layout.blank_is_gap or line.strip() or layout.delimiter in set(line)
        }
        columns = []
        for field in fields:
            cells = {number: row[field] if field < len(row) else "" for number, row in rows.items()}
            if field in layout.timestamps:
                encoded = [cell.encode() for cell in cells.values()]
                columns.append(times_of_day(np.array(encoded, TIMESTAMP_BYTES)))
            else:
                columns.append(np.array([self._number(*pair) for pair in cells.items()], float))
        return columns

    def _number(self, line: int, cell: str) -> float:
        value = parse_number(cell, self._layout.decimal)
        if value is None and not is_gap(cell):
            self._unreadable.append((line, cell))
        return math.nan if value is None else value


def _spell_out_gaps(lines: list[str], layout: Layout) -> list[str]:
    """NumPy refuses an empty cell, but takes `nan`."""
    if layout.blank_is_gap:
        return [line or "nan" for line in lines]
    text = "\n".join(["", *lines, ""])
    if mark := layout.delimiter:
        for before, after in ((mark, mark), (mark, mark), ("\n", mark), (mark, "\n")):
            text = text.replace(before + after, f"{before}nan{after}")
    return text.split("\n")[1:-1]


def _filled(lines: list[str]) -> int:
    return len(lines) - lines.count("")


def line_blocks(path: Path) -> Iterator[list[str]]:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        while text := file.read(BLOCK_CHARACTERS):
            lines = (text + file.readline(MAX_LINE)).removesuffix("\n").split("\n")
            if max(map(len, lines)) >= MAX_LINE:
                raise BrinellError(
                    f"has a line of over {MAX_LINE} characters; save a signal down one column"
                )
            yield lines


def _stated_rate(layout: Layout) -> float | None:
    """From a title such as `Sample rate: 25.6 kHz`."""
    rates = set()
    for match in filter(None, map(_STATED_RATE.search, layout.titles)):
        prefix, digits, suffix = match.groups()
        value = parse_number(digits, ".") or parse_number(digits, ",")
        if value and not reads_either_way(digits):
            rates.add(value * (1000 if (prefix or suffix or "").lower() == "khz" else 1))
    return rates.pop() if len(rates) == 1 else None
