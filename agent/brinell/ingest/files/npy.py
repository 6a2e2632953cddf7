"""NumPy's .npy and .npz. Pickles are never loaded."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from brinell.ingest.files.options import ReadOptions
from brinell.ingest.files.source import Source, Values, check_loaded_size
from brinell.ingest.files.variables import from_variables


def open_source(path: Path, options: ReadOptions) -> Source:
    loaded = np.load(path, mmap_mode="r", allow_pickle=False)
    if isinstance(loaded, np.ndarray):
        return from_variables(dict(_fields("", loaded)), options.bursts)
    with loaded:
        check_loaded_size(sum(member.file_size for member in loaded.zip.infolist()))
        variables = dict(field for name in loaded for field in _fields(name, loaded[name]))
    return from_variables(variables, options.bursts)


def _fields(name: str, array: Values) -> Iterator[tuple[str, Values]]:
    if array.dtype.names is None:
        yield name, np.asarray(array)
    for field in array.dtype.names or ():
        yield f"{name}.{field}".lstrip("."), np.asarray(array[field])
