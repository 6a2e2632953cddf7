"""MATLAB version 7.3, and the plain HDF5 that it is built on."""

from pathlib import Path

import h5py
import numpy as np

from brinell.ingest.files.options import ReadOptions
from brinell.ingest.files.source import Source, Values, check_loaded_size
from brinell.ingest.files.variables import from_variables


def open_source(path: Path, options: ReadOptions) -> Source:
    with h5py.File(path, "r") as file:
        names: list[str] = []
        file.visit(names.append)
        datasets = {name: file[name] for name in names if _holds_values(name, file[name])}
        check_loaded_size(sum(dataset.nbytes for dataset in datasets.values()))
        variables = {name.replace("/", "."): _load(dataset) for name, dataset in datasets.items()}
        for owner in (file, *datasets.values()):
            for key, value in owner.attrs.items():
                variables[f"{owner.name}.{key}"] = np.asarray(value).ravel()[:1]
    return from_variables(variables, options.bursts)


def _holds_values(name: str, node: object) -> bool:
    """Not MATLAB's own bookkeeping, nor a pointer to some other file."""
    return (
        isinstance(node, h5py.Dataset)
        and not name.startswith("#subsystem#")
        and not node.external
        and not node.is_virtual
    )


def _load(dataset: h5py.Dataset) -> Values:
    values = np.asarray(dataset[()])
    matlab_class = dataset.attrs.get("MATLAB_class")
    if matlab_class in (b"char", "char"):
        return np.asarray("".join(map(chr, values.flat)))
    return values if matlab_class is None else values.T  # MATLAB stores column by column
