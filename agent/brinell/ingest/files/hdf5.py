"""MATLAB version 7.3, and the plain HDF5 that it is built on."""

from pathlib import Path

import h5py
import numpy as np

from brinell.ingest.files.options import ReadOptions
from brinell.ingest.files.source import Source, Values, check_loaded_size
from brinell.ingest.files.variables import from_variables

MATLAB_BOOKKEEPING = "#subsystem#"


def open_source(path: Path, options: ReadOptions) -> Source:
    with h5py.File(path, "r") as file:
        names: list[str] = []
        file.visit(names.append)
        nodes = {name: file[name] for name in names if not name.startswith(MATLAB_BOOKKEEPING)}
        datasets = {name: node for name, node in nodes.items() if _holds_values(node)}
        check_loaded_size(sum(dataset.nbytes for dataset in datasets.values()))
        variables = {name: _load(dataset) for name, dataset in datasets.items()}
        for name, node in {"": file, **nodes}.items():
            for key, value in node.attrs.items():
                variables.setdefault(f"{name}/{key}".lstrip("/"), np.asarray(value).ravel()[:1])
    dotted = {name.replace("/", "."): _decoded(values) for name, values in variables.items()}
    return from_variables(dotted, options.bursts)


def _holds_values(node: object) -> bool:
    """Not a group, nor a pointer to some other file."""
    return isinstance(node, h5py.Dataset) and not node.external and not node.is_virtual


def _load(dataset: h5py.Dataset) -> Values:
    values = np.asarray(dataset[()])
    matlab_class = dataset.attrs.get("MATLAB_class")
    if matlab_class in (b"char", "char"):
        return np.asarray("".join(map(chr, values.flat)))
    return values if matlab_class is None else values.T  # MATLAB stores column by column


def _decoded(values: Values) -> Values:
    """h5py gives most kinds of text as bytes."""
    text = values.item() if values.size == 1 else None
    if isinstance(text, bytes):
        text = text.decode(errors="replace")
    return np.asarray(text) if isinstance(text, str) else values
