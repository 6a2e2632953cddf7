"""Manifests: which recording shows which class. A CSV, or a folder with a sub-folder per class."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from brinell.diagnosis.verdict import NORMAL
from brinell.errors import BrinellError
from brinell.ingest.files import ReadOptions, read_frames
from brinell.ingest.files.cells import decimal_mark, is_missing, parse_number, reads_either_way
from brinell.ingest.files.headers import split_header, words
from brinell.ingest.frame import Frame

MAX_CHARACTERS = 32 << 20
MAX_TITLE_ROWS = 100
REQUIRED = ("path", "label")
ORDERS = ("bpfo", "bpfi", "bsf")
NUMBERS = ("start", "end", "sample_rate", "scale", "rpm", *ORDERS)
COLUMNS = {
    "".join(words(name)): name for name in (*REQUIRED, *NUMBERS, "channel", "unit", "bearing")
}
HEADER_UNITS = {
    "sample_rate": ("hz",),
    **dict.fromkeys(("start", "end"), ("seconds", "s", "sec")),
    **dict.fromkeys(ORDERS, ("orders", "order", "x")),
}
# A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
FORMULA = re.compile(r"'*[=+\-@\t\r]")
OPTION = re.compile(r"(pass )?--(sample-rate|channel|unit)\b")
# What lies beside recordings in a folder: notes, pictures, indexes and systems' own files.
NOT_A_RECORDING = re.compile(
    r"[.~].*|__MACOSX|readme.*|licen[cs]e.*|notes?\.txt"
    r"|.*\.(db|docx?|html?|ini|jpe?g|json|log|md|pdf|png|py|tdms_index|toml|xml|ya?ml)",
    re.IGNORECASE,
)

Row = dict[str, str]


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry(ReadOptions):
    """One row of a manifest."""

    path: Path
    label: str
    bpfo: float | None = None
    bpfi: float | None = None
    bsf: float | None = None
    bearing: str | None = None

    def frames(self) -> Iterator[Frame]:
        try:
            yield from read_frames(self.path, self)
        except BrinellError as error:
            raise BrinellError(OPTION.sub(_as_column, str(error))) from error


def read_manifest(path: Path) -> list[Entry]:
    """Labels that differ only in case are one class, spelt as it first appears."""
    try:
        entries = _read_folder(path) if path.is_dir() else _read_table(path)
    except (BrinellError, OSError, csv.Error) as error:
        raise BrinellError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
    spellings = {NORMAL: NORMAL}
    return [
        replace(entry, label=spellings.setdefault(entry.label.casefold(), entry.label))
        for entry in entries
    ]


def write_manifest(path: Path, rows: Iterable[Mapping[str, object]]) -> None:
    path.write_bytes(format_manifest(rows))


def format_manifest(rows: Iterable[Mapping[str, object]]) -> bytes:
    """From rows of column -> value. None leaves a cell empty; paths are written as given."""
    cells = [{column: _to_cell(value) for column, value in row.items()} for row in rows]
    columns = dict.fromkeys([*REQUIRED, *(column for row in cells for column in row)])
    text = io.StringIO()
    writer = csv.DictWriter(text, list(columns))
    writer.writeheader()
    writer.writerows(cells)
    return text.getvalue().encode()


def _as_column(option: re.Match[str]) -> str:
    column = option[2].replace("-", "_")
    return f"fill in a manifest's column {column}" if option[1] else column


def _to_cell(value: object) -> object:
    text = value.as_posix() if isinstance(value, Path) else value
    return f"'{text}" if isinstance(text, str) and FORMULA.match(text) else text


def _from_cell(cell: str) -> str:
    text = cell.strip()
    return text.removeprefix("'").strip() if FORMULA.match(text) else text


def _read_folder(folder: Path) -> list[Entry]:
    paths = [path.relative_to(folder) for path in sorted(folder.glob("*/**/*")) if path.is_file()]
    entries = [
        Entry(path=folder / path, label=path.parts[0])
        for path in paths
        if not any(map(NOT_A_RECORDING.fullmatch, path.parts))
    ]
    if not entries:
        raise BrinellError("has no sub-folders of recordings; make one per class, or name a CSV")
    return entries


def _read_table(path: Path) -> list[Entry]:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        text = file.read(MAX_CHARACTERS + 1)
    if len(text) > MAX_CHARACTERS:
        raise BrinellError(f"is larger than the limit of {MAX_CHARACTERS >> 20} MiB")
    if "\0" in text:
        raise BrinellError("is not UTF-8 text; from a spreadsheet, save it as CSV UTF-8")
    delimiter = _find_delimiter(text)
    rows = dict(_rows(text, delimiter))
    if not rows:
        raise BrinellError("lists no recordings")
    # No order is in the thousands, so the mark in 3,585 is known: one more digit proves it.
    proofs = [
        row[name] + "0" * (name in ORDERS)
        for row in rows.values()
        for name in NUMBERS
        if name in row
    ]
    mark = decimal_mark(proofs)
    entries = []
    for line, row in rows.items():
        try:
            entries.append(_entry(row, path.parent, mark, delimiter))
        except BrinellError as error:
            raise BrinellError(f"line {line}: {error}") from None
    return entries


def _column(header: str) -> str | None:
    return COLUMNS.get("".join(words(split_header(header)[0])))


def _is_header(cells: list[str]) -> bool:
    return set(REQUIRED) <= set(map(_column, cells))


def _find_delimiter(text: str) -> str:
    for line in islice(io.StringIO(text), MAX_TITLE_ROWS):
        for delimiter in ",;\t|":
            if _is_header(line.replace('"', "").split(delimiter)):
                return delimiter
    start = text[:80].partition("\n")[0]
    raise BrinellError(f"needs a header with the columns path and label; it starts {start!r}")


def _places(header: list[str]) -> dict[str, int]:
    places: dict[str, int] = {}
    for place, text in enumerate(header):
        if name := _column(text):
            unit, expected = split_header(text)[1], HEADER_UNITS.get(name)
            if unit and expected and unit.lower() not in expected:
                raise BrinellError(f"the column {text!r} must be in {expected[0]}")
            if places.setdefault(name, place) != place:
                raise BrinellError(f"has the column {name} twice")
    return places


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, Row]]:
    """Each line's number and its filled cells."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    header = next(filter(_is_header, reader), [])
    places = _places(header)
    for cells in reader:
        row = {name: _from_cell(cells[at]) for name, at in places.items() if at < len(cells)}
        row = {name: cell for name, cell in row.items() if _is_filled(name, cell)}
        is_comment = len(row) == 1 and cells[0].startswith("#")
        if not row or is_comment or cells == header:
            continue
        if any(cell.strip() for cell in cells[len(header) :]):
            raise BrinellError(
                f"line {reader.line_num} has more cells than the header; "
                f"put quotes around any that holds {delimiter!r}"
            )
        yield reader.line_num, row


def _is_filled(name: str, cell: str) -> bool:
    return bool(cell) if name in REQUIRED else not is_missing(cell)


def _entry(row: Row, folder: Path, mark: str | None, delimiter: str) -> Entry:
    for name in REQUIRED:
        if name not in row:
            raise BrinellError(f"has no {name}")
    for cell in row.values():
        if "\N{REPLACEMENT CHARACTER}" in cell:
            raise BrinellError(f"{cell!r} is not in UTF-8; save the manifest as CSV UTF-8")
    values: dict[str, Any] = {
        name: _number(name, cell, mark, delimiter) if name in NUMBERS else cell
        for name, cell in row.items()
    }
    for name in ORDERS:
        if not 0 < values.get(name, 1) < float("inf"):
            raise BrinellError(f"{name} must be above 0")
    values["path"] = folder / row["path"].replace("\\", "/")
    return Entry(**values)


def _number(name: str, cell: str, mark: str | None, delimiter: str) -> float:
    if mark is None and reads_either_way(cell) and ("," in cell or delimiter == ";"):
        raise BrinellError(
            f"{name} {cell!r} could be a fraction or thousands; "
            "write it with no separator, or add a 0 after the last decimal"
        )
    value = parse_number(cell, mark or ".")
    if value is None:
        like = " with a decimal comma, like the others" if mark == "," else ""
        raise BrinellError(f"{name} must be a number{like}, not {cell[:40]!r}")
    return value
