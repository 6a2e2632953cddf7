"""What an analyst has learned, as versioned MessagePack."""

import msgspec
import numpy as np

from brinell.diagnosis.bearing import Orders
from brinell.diagnosis.regime import Regime
from brinell.diagnosis.verdict import Witness
from brinell.errors import BrinellError

VERSION = 1
_NUMBER = "<f4"


class ChannelMemory(msgspec.Struct):
    regimes: list[Regime]
    faulty_level: float | None
    accuser: Witness | None


class _Versioned(msgspec.Struct):
    version: int


class Memory(_Versioned):
    orders: Orders  # that the depths of bearing lines were learned for
    channels: dict[str, ChannelMemory]


def encode(orders: Orders, channels: dict[str, ChannelMemory]) -> bytes:
    return msgspec.msgpack.encode(Memory(VERSION, orders, channels), enc_hook=_to_bytes)


def decode(snapshot: bytes) -> Memory:
    try:
        version = msgspec.msgpack.decode(snapshot, type=_Versioned).version
        if version != VERSION:
            raise BrinellError(f"the stored baseline has format {version}, not {VERSION}")
        return msgspec.msgpack.decode(snapshot, type=Memory, dec_hook=_to_array)
    except msgspec.DecodeError as error:
        raise BrinellError(f"the stored baseline is damaged: {error}") from error


def _to_bytes(array: np.ndarray) -> bytes:
    return array.astype(_NUMBER).tobytes()


def _to_array(_: type, stored: bytes) -> np.ndarray:
    array = np.frombuffer(stored, _NUMBER).astype(np.float32)
    if not (np.isfinite(array) & (array >= 0)).all():
        raise ValueError("a level is negative or not finite")
    return array
