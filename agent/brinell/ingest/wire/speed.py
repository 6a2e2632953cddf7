"""Shaft speeds that arrive on a topic of their own."""

from collections import OrderedDict

from brinell.ingest.wire.drops import DropReason, RejectedError
from brinell.ingest.wire.framing import checked_rpm
from brinell.ingest.wire.json_decoder import Path
from brinell.ingest.wire.json_text import parse
from brinell.ingest.wire.packet import number
from brinell.ingest.wire.settings import Speed
from brinell.ingest.wire.topics import Pattern

MAX_SPEEDS = 65_536  # per table; the one updated longest ago makes way


class Speeds:
    """The latest speed for each value of the speed topic's wildcards."""

    def __init__(self, settings: Speed) -> None:
        self.pattern = Pattern(settings.topic)
        self._settings = settings
        self._path = Path(settings.path)
        # Keyed by hash, so that long topics cost no memory.
        self._latest: OrderedDict[int, tuple[float, float]] = OrderedDict()

    def update(self, levels: tuple[str, ...], payload: bytes, now: float) -> None:
        try:
            value = parse(payload)
            speed = number(self._path.find(value) if isinstance(value, dict) else value)
        except (RejectedError, ValueError, TypeError, OverflowError):
            detail = f"a speed must be a number, bare or in JSON at {self._path.text!r}"
            raise RejectedError(detail, DropReason.BAD_SPEED) from None
        key = hash(levels)
        self._latest[key] = checked_rpm(speed * self._settings.scale), now
        self._latest.move_to_end(key)
        if len(self._latest) > MAX_SPEEDS:
            self._latest.popitem(last=False)

    def rpm(self, levels: tuple[str, ...], now: float) -> float | None:
        """A sensor takes the speed whose wildcard levels are the first of its own."""
        latest = self._latest.get(hash(levels[: self.pattern.wildcards]))
        return latest[0] if latest and abs(now - latest[1]) <= self._settings.max_age else None
