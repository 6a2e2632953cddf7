"""Recordings to frames: one reader for training, evaluation, diagnosis and replay.

A format's reader only lists columns (`source`). Choosing among them (`roles`), the rate and
unit (`plan`) and gaps (`clock`, `framing`) then work the same way for every format.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from brinell.errors import BrinellError
from brinell.ingest.files.formats import open_source
from brinell.ingest.files.framing import to_frames
from brinell.ingest.files.options import ReadOptions
from brinell.ingest.files.plan import make_plan
from brinell.ingest.frame import Frame

__all__ = ["ReadOptions", "column_names", "read_frames"]


def read_frames(path: Path, options: ReadOptions | None = None) -> Iterator[Frame]:
    """Yield a recording block by block; each frame's time is in seconds into the file."""
    options = options or ReadOptions()
    with _explaining(path):
        source = open_source(Path(path), options)
        yield from to_frames(source, make_plan(source, options), options)


def column_names(path: Path) -> list[str]:
    with _explaining(path):
        return [column.name for column in open_source(path, ReadOptions()).columns]


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except (BrinellError, OSError) as error:
        raise BrinellError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
    except Exception as error:  # on a damaged file, the formats' libraries raise anything at all
        raise BrinellError(f"{path}: cannot be read and may be damaged ({error})") from error
