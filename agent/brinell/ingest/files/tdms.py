"""National Instruments' TDMS."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from nptdms import TdmsChannel, TdmsFile

from brinell.ingest.files.clock import snap_rate
from brinell.ingest.files.options import ReadOptions
from brinell.ingest.files.source import BLOCK, Block, Column, Source, check_width

READ_SAMPLES = 32 * BLOCK  # npTDMS reads a whole chunk of the file to return any part of it
UNSET_INCREMENT = 1.0  # what LabVIEW writes for values that have no timing


def open_source(path: Path, options: ReadOptions) -> Source:
    with TdmsFile.open(path) as file:
        channels = _channels(file)
        check_width(len(channels))
        grouped = len({channel.group_name for channel in channels}) > 1
        columns = [_column(channel, grouped) for channel in channels]

    def read(chosen: Sequence[int], row: int) -> Iterator[Block]:
        with TdmsFile.open(path) as file:
            channels = _channels(file)
            for first in range(row, len(channels[chosen[0]]), READ_SAMPLES):
                values = [channels[index].read_data(first, READ_SAMPLES) for index in chosen]
                yield Block(first, values)

    return Source(columns, read)


def _channels(file: TdmsFile) -> list[TdmsChannel]:
    channels = (channel for group in file.groups() for channel in group.channels())
    return [channel for channel in channels if len(channel) > 1 and channel.dtype.kind in "iufM"]


def _column(channel: TdmsChannel, grouped: bool) -> Column:
    increment = float(channel.properties.get("wf_increment") or UNSET_INCREMENT)
    return Column(
        name=f"{channel.group_name}/{channel.name}" if grouped else channel.name,
        rate=None if increment == UNSET_INCREMENT else snap_rate(1 / increment, 0),
        unit=channel.properties.get("unit_string") or None,
        head=channel.read_data(0, BLOCK),
        length=len(channel),
    )
