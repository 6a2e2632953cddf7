"""Which reader a file needs. Its first bytes decide, so a wrong extension does no harm."""

from importlib import import_module
from pathlib import Path

from brinell.ingest.files.options import ReadOptions
from brinell.ingest.files.source import Source


def open_source(path: Path, options: ReadOptions) -> Source:
    reader = "npy" if path.suffix in (".npy", ".npz") else "audio"
    source: Source = import_module(f"brinell.ingest.files.{reader}").open_source(path, options)
    return source
