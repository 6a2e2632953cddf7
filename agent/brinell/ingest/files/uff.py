"""Time records (data set 58, text or binary) of the Universal File Format."""

from pathlib import Path
from typing import Any

from pyuff import UFF

from brinell.errors import BrinellError
from brinell.ingest.files.clock import snap_rate
from brinell.ingest.files.options import ReadOptions
from brinell.ingest.files.source import Column, Source, check_loaded_size, from_vectors

FUNCTION = 58
TIME_RESPONSES = (0, 1)  # "general or unknown", and "time response"
FREQUENCY = 18
PARSING_GROWTH = 8  # pyuff makes a Python object of every value
STEP_PRECISION = 5e-6  # the step is written with six digits


def open_source(path: Path, options: ReadOptions) -> Source:
    check_loaded_size(PARSING_GROWTH * path.stat().st_size)
    file = UFF(str(path))
    sets = [file.read_sets(n) for n, kind in enumerate(file.get_set_types()) if kind == FUNCTION]
    records = [record for record in sets if _is_waveform(record)]
    if not records:
        raise BrinellError("holds no evenly sampled time record (data set 58)")
    titles = [record["id1"].strip() for record in records]
    distinct = len(set(titles)) == len(titles) and all(titles)
    columns = [
        Column(
            name=title if distinct else str(number),
            rate=snap_rate(1 / record["abscissa_inc"], STEP_PRECISION),
            unit=record["ordinate_axis_units_lab"].strip(),
            length=record["num_pts"],
        )
        for number, (title, record) in enumerate(zip(titles, records, strict=True), 1)
    ]
    return from_vectors(columns, [record["data"][: record["num_pts"]] for record in records])


def _is_waveform(record: dict[str, Any]) -> bool:
    return bool(
        record["func_type"] in TIME_RESPONSES
        and record["abscissa_spec_data_type"] != FREQUENCY
        and record["abscissa_spacing"] == 1
        and record["abscissa_inc"] > 0
        and record["data"].dtype.kind == "f"
    )
