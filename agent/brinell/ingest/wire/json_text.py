"""JSON text to Python values."""

from codecs import BOM_UTF8
from typing import Any

import msgspec
import simdjson

from brinell.ingest.wire.drops import DropReason, RejectedError
from brinell.ingest.wire.limits import MAX_CONTAINERS

# Waveforms are looked for this far down, and only in lists and objects of few members.
_DEPTH, _FEW = 3, 16


def parse(payload: bytes) -> Any:
    try:
        return msgspec.json.decode(_text(payload))
    except RecursionError:
        raise RejectedError("the JSON is nested too deeply", DropReason.TOO_LARGE) from None
    except ValueError as error:
        raise RejectedError(f"not valid JSON: {error}") from None


def parse_packed(payload: bytes) -> Any:
    """As `parse`, but a long list of numbers is a memoryview of doubles, for half the CPU."""
    try:
        return _unpack(simdjson.Parser().parse(_text(payload)), _DEPTH)
    except ValueError:
        return parse(payload)  # which says what is wrong and where, and takes huge integers


def _text(payload: bytes) -> bytes:
    # Each list or object costs far more memory than the two bytes that spell it.
    if len(payload) > MAX_CONTAINERS and sum(map(payload.count, b"[{")) > MAX_CONTAINERS:
        raise RejectedError(f"over {MAX_CONTAINERS} lists and objects", DropReason.TOO_LARGE)
    # Windows tools put a byte order mark first, and C firmware sends a string's closing NUL.
    return payload.removeprefix(BOM_UTF8).removesuffix(b"\0")


def _unpack(node: Any, depth: int) -> Any:
    if isinstance(node, simdjson.Object):
        # Of a repeated key the last value counts, but `node[key]` would unpack the first each time.
        if depth and len(node) <= _FEW and len(keys := dict.fromkeys(node)) == len(node):
            return {key: _unpack(node[key], depth - 1) for key in keys}
        return node.as_dict()
    if not isinstance(node, simdjson.Array):
        return node
    if len(node) <= _FEW:
        return [_unpack(item, depth - 1) for item in node] if depth else node.as_list()
    try:
        numbers = memoryview(node.as_buffer(of_type="d")).cast("d")
    except TypeError:
        return node.as_list()
    # simdjson flattens inner lists. Stray ones that leave the count as it is pass for numbers.
    flat = len(numbers) == len(node) and not isinstance(node[0], simdjson.Array)
    return numbers if flat else node.as_list()
