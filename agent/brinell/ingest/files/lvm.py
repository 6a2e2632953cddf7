"""LabVIEW measurement files: columns of text under a header, which may recur for each segment."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import partial
from pathlib import Path

import numpy as np

from brinell.errors import BrinellError
from brinell.ingest.files.cells import times_of_day
from brinell.ingest.files.clock import as_numbers, snap_rate
from brinell.ingest.files.layout import find_layout, split
from brinell.ingest.files.options import ReadOptions
from brinell.ingest.files.source import Column, Source
from brinell.ingest.files.text import Table, line_blocks

TIME = "X_Value"
UNSET_STEP = 1  # what LabVIEW writes for values that have no timing
CLOCK_ERROR = 1e-3  # between the segments' start times and the rounded step


def open_source(path: Path, options: ReadOptions) -> Source:
    lines = next(line_blocks(path))
    start = next((n + 1 for n, line in enumerate(lines) if line.startswith(TIME)), None)
    if start is None:
        raise BrinellError(f"has no line of column names that starts with {TIME}")
    delimiter = lines[start - 1][len(TIME)]
    header = {row[0]: row for row in (split(line, delimiter) for line in lines[:start])}

    def cell(key: str, field: int) -> str:
        return "".join(header.get(key, [])[field : field + 1]).strip()

    blocks = partial(_without_headers, path, delimiter, _rate(cell("Delta_X", 1)) or 0.0)
    layout = find_layout([lines[start - 1], *next(blocks())[start:]])
    table = Table(path, replace(layout, titles=lines[:start]), blocks)
    columns = []
    for field, name, head in zip(layout.fields, layout.names, table.heads(), strict=True):
        if name.startswith(TIME):
            columns.append(Column(TIME, unit="s", head=head))
        elif name != "Comment":
            rate = _rate(cell("Delta_X", field))
            columns.append(Column(name, rate, cell("Y_Unit_Label", field) or None))
    return Source(columns, table.read)


def _without_headers(path: Path, delimiter: str, rate: float) -> Iterator[list[str]]:
    """Headers become blank lines, and a gap unless their segment begins where the last ended."""
    began = begins = np.nan
    rows = 0
    for lines in line_blocks(path):
        for number, line in enumerate(lines):
            if not line[:1].isalpha() and line.strip("\t, ")[:1] not in ("", "*"):
                rows += 1
                continue
            lines[number] = ""
            if line.startswith(f"Time{delimiter}"):
                begins = as_numbers(times_of_day(np.array([line.encode()])))[0]
            elif line.startswith(TIME):
                if not abs((begins - began) * rate - rows) < max(CLOCK_ERROR * rows, 1):
                    lines[number] = delimiter
                began, begins, rows = begins, np.nan, 0
        yield lines


def _rate(written: str) -> float | None:
    step = Decimal(written.replace(",", ".") or UNSET_STEP)
    if step <= 0 or step == UNSET_STEP:
        return None
    rate = 1 / step
    rounding = Decimal(5).scaleb(int(step.as_tuple().exponent) - 1) / step
    return float(rate) if rate % 1 == 0 else snap_rate(float(rate), float(rounding))
