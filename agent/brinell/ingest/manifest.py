"""Manifests: which recording shows which class. A CSV, or a folder with a sub-folder per class."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from brinell.diagnosis.verdict import NORMAL
from brinell.errors import BrinellError
from brinell.ingest.files import ReadOptions, read_frames
from brinell.ingest.files.numbers import parse_number
from brinell.ingest.frame import Frame

MAX_BYTES = 64 << 20
MAX_TITLE_ROWS = 100
REQUIRED = ("path", "label")
ORDERS = ("bpfo", "bpfi", "bsf")
NUMBERS = ("start", "end", "sample_rate", "scale", "rpm", *ORDERS)
COLUMNS = (*REQUIRED, *NUMBERS, "channel", "unit", "bearing")
# A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
FORMULA = re.compile(r"'*[=+\-@\t\r]")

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
        return read_frames(self.path, self)


def read_manifest(path: Path) -> list[Entry]:
    try:
        entries = _read_table(path)
    except (BrinellError, OSError, csv.Error) as error:
        raise BrinellError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
    spellings = {NORMAL: NORMAL}
    return [
        replace(entry, label=spellings.setdefault(entry.label.casefold(), entry.label))
        for entry in entries
    ]


def write_manifest(path: Path, rows: Iterable[Mapping[str, object]]) -> None:
    """Write rows of column -> value. None leaves a cell empty; paths are written as given."""
    cells = [{column: _to_cell(value) for column, value in row.items()} for row in rows]
    columns = dict.fromkeys([*REQUIRED, *(column for row in cells for column in row)])
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(columns))
        writer.writeheader()
        writer.writerows(cells)


def _to_cell(value: object) -> object:
    text = value.as_posix() if isinstance(value, Path) else value
    return f"'{text}" if isinstance(text, str) and FORMULA.match(text) else text


def _from_cell(cell: str) -> str:
    text = cell.strip()
    return (text.removeprefix("'") if FORMULA.match(text) else text).strip()


def _read_table(path: Path) -> list[Entry]:
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        text = file.read(MAX_BYTES)
    delimiter = ","
    reader = csv.DictReader(io.StringIO(text))
    rows = [{key: _from_cell(row[key]) for key in COLUMNS if row.get(key)} for row in reader]
    return [_entry(row, path.parent, "." if delimiter == "," else None) for row in rows]


def _entry(row: Row, folder: Path, mark: str | None) -> Entry:
    values: dict[str, Any] = dict(row)
    values |= {
        column: parse_number(row[column], mark or ".") for column in NUMBERS if column in row
    }
    return Entry(**values | {"path": folder / row["path"]})
