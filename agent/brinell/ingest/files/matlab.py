"""MATLAB files up to version 7, with structs and cells."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.io import loadmat, whosmat

from brinell.errors import BrinellError
from brinell.ingest.files.options import ReadOptions
from brinell.ingest.files.source import Source, Values, check_loaded_size
from brinell.ingest.files.variables import from_variables

MAX_NESTING = 16
DOUBLE_BYTES = 8


def open_source(path: Path, options: ReadOptions) -> Source:
    check_loaded_size(path.stat().st_size)
    shapes = [shape for _, shape, _ in whosmat(str(path))]
    check_loaded_size(DOUBLE_BYTES * sum(map(math.prod, shapes)))
    contents = loadmat(str(path), simplify_cells=True)
    variables = {name: value for name, value in contents.items() if not name.startswith("__")}
    return from_variables(dict(_flatten("", variables, 0)), options.bursts)


def _flatten(name: str, value: object, depth: int) -> Iterator[tuple[str, Values]]:
    if depth > MAX_NESTING:
        raise BrinellError(f"nests structs or cells more than {MAX_NESTING} deep")
    if isinstance(value, np.ndarray) and value.dtype == object:
        value = list(value.flat)
    if isinstance(value, list):
        value = dict(enumerate(value, 1))
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _flatten(f"{name}.{key}".lstrip("."), member, depth + 1)
    else:
        yield name, np.asarray(value)
