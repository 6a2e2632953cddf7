"""LabVIEW measurement files: columns of text under a header, which may recur for each segment."""

from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from brinell.errors import BrinellError
from brinell.ingest.files.clock import snap_rate
from brinell.ingest.files.layout import find_layout, split
from brinell.ingest.files.options import ReadOptions
from brinell.ingest.files.source import Column, Source
from brinell.ingest.files.text import Table, first_lines

TIME = "X_Value"
UNSET_STEP = 1  # what LabVIEW writes for values that have no timing


def open_source(path: Path, options: ReadOptions) -> Source:
    lines = first_lines(path)
    start = next((n + 1 for n, line in enumerate(lines) if line.startswith(TIME)), None)
    if start is None:
        raise BrinellError(f"has no line of column names that starts with {TIME}")
    delimiter = lines[start - 1][len(TIME)]

    def blank_headers(lines: list[str]) -> list[str]:
        return [delimiter if line[:1].isalpha() or line[:1] == "*" else line for line in lines]

    layout = find_layout([lines[start - 1], *blank_headers(lines[start:])])
    table = Table(path, replace(layout, titles=lines[:start]), blank_headers)
    header = {row[0]: row for row in (split(line, delimiter) for line in lines[:start])}

    def cell(key: str, field: int) -> str:
        return "".join(header.get(key, [])[field : field + 1]).strip()

    columns = []
    for field, name, head in zip(layout.fields, layout.names, table.heads(), strict=True):
        if name.startswith(TIME):
            columns.append(Column(TIME, unit="s", head=head))
        elif name != "Comment":
            rate = _rate(cell("Delta_X", field))
            columns.append(Column(name, rate, cell("Y_Unit_Label", field) or None))
    return Source(columns, table.read)


def _rate(written: str) -> float | None:
    step = Decimal(written.replace(",", ".") or UNSET_STEP)
    if step <= 0 or step == UNSET_STEP:
        return None
    rate = 1 / step
    rounding = Decimal(5).scaleb(int(step.as_tuple().exponent) - 1) / step
    return float(rate) if rate % 1 == 0 else snap_rate(float(rate), float(rounding))
