"""Which reader a file needs. Its first bytes decide, so a wrong extension does no harm."""

import re
from importlib import import_module
from pathlib import Path

from brinell.errors import BrinellError
from brinell.extras import needs_extra
from brinell.ingest.files.options import ReadOptions
from brinell.ingest.files.source import Source

SIGNATURE_BYTES = 512
# A reader is imported only when it is needed: some are slow to load, and some are an extra.
READERS = {
    "audio": rb"RIF[FX]|RF64|riff|fLaC|ID3[\x02-\x04]",
    "npy": rb"\x93NUMPY|PK\x03\x04.{26}[^\x00]*?\.npy",
    "hdf5": rb"MATLAB 7\.3 MAT|\x89HDF",
    "matlab": rb"MATLAB 5\.0 MAT",
    "parquet": rb"PAR1\x15",
    "tdms": rb"TDSm",
    "uff": rb"\s*-1 *\r?\n +\d+b?[ \d]*\r?\n(?=.*[A-DF-Za-df-z])",
    "lvm": rb"(\xef\xbb\xbf)?LabVIEW Measurement",
}


def open_source(path: Path, options: ReadOptions) -> Source:
    reader = _reader_for(path)
    with needs_extra("files", "this format"):
        module = import_module(f"{__package__}.{reader}")
    source: Source = module.open_source(path, options)
    return source


def _reader_for(path: Path) -> str:
    if path.exists() and not path.is_file():
        raise BrinellError("is a folder or a pipe, not a file")
    with path.open("rb") as file:
        start = file.read(SIGNATURE_BYTES)
    if not start:
        raise BrinellError("is empty")
    for reader, signature in READERS.items():
        if re.match(signature, start, re.DOTALL):
            return reader
    if b"\0" not in start:
        return "text"
    if path.suffix.lower() == ".mat":  # version 4 has no signature
        return "matlab"
    raise BrinellError(
        "is not UTF-8 text, WAV, FLAC, NumPy, MATLAB, Parquet, TDMS or UFF; "
        "from a spreadsheet, save it as CSV UTF-8"
    )
