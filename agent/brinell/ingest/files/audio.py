"""WAV and FLAC. Integer samples are read as -1 to 1."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import soundfile

from brinell.ingest.files.options import ReadOptions
from brinell.ingest.files.source import BLOCK, Block, Column, Source


def open_source(path: Path, options: ReadOptions) -> Source:
    info = soundfile.info(path)

    def read(columns: Sequence[int], row: int) -> Iterator[Block]:
        with soundfile.SoundFile(path) as audio:
            row = audio.seek(min(row, audio.frames))
            while len(block := audio.read(BLOCK, dtype="float32", always_2d=True)):
                yield Block(row, [block[:, column] for column in columns])
                row += len(block)

    names = [str(number + 1) for number in range(info.channels)]
    return Source([Column(name, float(info.samplerate)) for name in names], read)
