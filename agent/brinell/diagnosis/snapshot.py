"""What an analyst has learned, as versioned JSON."""

from typing import Any

import msgspec
import numpy as np

from brinell.diagnosis.bearing import Orders
from brinell.diagnosis.regime import Regime
from brinell.errors import BrinellError

VERSION = 1


class ChannelMemory(msgspec.Struct):
    regimes: list[Regime]
    faulty_level: float | None


class _Versioned(msgspec.Struct):
    version: int


class Memory(_Versioned):
    orders: Orders  # that the depths of bearing lines were learned for
    channels: dict[str, ChannelMemory]


def encode(orders: Orders, channels: dict[str, ChannelMemory]) -> bytes:
    return msgspec.json.encode(Memory(VERSION, orders, channels), enc_hook=np.ndarray.tolist)


def decode(snapshot: bytes) -> Memory:
    try:
        version = msgspec.json.decode(snapshot, type=_Versioned).version
        if version != VERSION:
            raise BrinellError(f"the stored baseline has format {version}, not {VERSION}")
        return msgspec.json.decode(snapshot, type=Memory, dec_hook=_to_array)
    except msgspec.DecodeError as error:
        raise BrinellError(f"the stored baseline is damaged: {error}") from error


def _to_array(_: type, values: Any) -> np.ndarray:
    return np.array(values, np.float64)
