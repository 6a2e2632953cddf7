"""How channels lie in bytes, in flat numbers and in separate arrays."""

from collections.abc import Mapping

import numpy as np

from brinell.ingest.wire.drops import DropReason, RejectedError, empty
from brinell.ingest.wire.limits import MAX_CHANNELS
from brinell.ingest.wire.packet import BYTE, Body, describe
from brinell.ingest.wire.settings import WireSettings
from brinell.ingest.wire.topics import MAX_NAME_LENGTH


class Layout:
    def __init__(self, wire: WireSettings, channels: int) -> None:
        self._dtype = wire.sample_type
        self._channels = channels
        self._interleaved = wire.interleaved
        self._offset = wire.offset
        self._stride = wire.stride or channels * self._dtype.itemsize

    def arrange(self, flat: Body) -> Body:
        """A view of bytes or flat numbers with a row per channel."""
        if flat.dtype == BYTE:
            dtype, step, offset, stride = self._dtype, self._stride, self._offset, self._stride
        else:
            dtype, step, offset = flat.dtype, self._channels, 0
            stride = step * dtype.itemsize
        length, left_over = divmod(len(flat), step)
        if left_over:
            raise RejectedError(
                f"{len(flat)} bytes do not divide by {step}; check dtype, header, stride, channels"
                if flat.dtype == BYTE
                else f"{len(flat)} numbers do not divide among {step} channels"
            )
        strides = (dtype.itemsize, stride) if self._interleaved else None
        return np.ndarray((self._channels, length), dtype, flat, offset, strides)

    def stack(self, channels: Mapping[str, Body]) -> Body:
        """One row for each of the arrays, which this layout reads as a single channel."""
        check_channel_count(len(channels))
        if not channels or not all(flat.size for flat in channels.values()):
            raise empty()
        rows = {name: self.arrange(flat) for name, flat in channels.items()}
        if any(len(name) > MAX_NAME_LENGTH or not name.isprintable() for name in rows):
            raise RejectedError("a channel's name is too long, or holds a control character")
        if len({row.size for row in rows.values()}) > 1:
            lengths = ", ".join(f"{describe(name)} {row.size}" for name, row in rows.items())
            raise RejectedError(f"channels differ in length ({lengths}); choose with channels")
        with np.errstate(all="ignore"):
            return np.concatenate(list(rows.values()), dtype=np.float32)


def check_channel_count(count: int) -> None:
    if count > MAX_CHANNELS:
        raise RejectedError(f"more than {MAX_CHANNELS} channels", DropReason.TOO_LARGE)
