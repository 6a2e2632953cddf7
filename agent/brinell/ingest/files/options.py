"""What a user can say about a file that the file may not say itself."""

import math
from dataclasses import dataclass

from brinell.errors import BrinellError
from brinell.ingest.frame import MAX_RATE, MIN_RATE
from brinell.ingest.units import parse_unit

MAX_QUANTITY = 1e9  # seconds or rpm


@dataclass(frozen=True, slots=True, kw_only=True)
class ReadOptions:
    """Whatever is given here replaces what the file states."""

    sample_rate: float | None = None
    channel: str | None = None  # names separated by commas, or "all"
    unit: str | None = None  # of the values after `scale`
    scale: float = 1.0
    rpm: float | None = None
    start: float | None = None  # seconds into the file
    end: float | None = None
    bursts: bool = False  # each row of a two-dimensional array is a burst, not a channel

    def __post_init__(self) -> None:
        if self.sample_rate is not None:
            check_rate(self.sample_rate)
        if self.unit is not None:
            parse_unit(self.unit)
        if self.scale == 0 or not math.isfinite(self.scale):
            raise BrinellError(f"scale must be a finite number other than 0, not {self.scale:g}")
        for name, value in (("rpm", self.rpm), ("start", self.start), ("end", self.end)):
            if value is not None and not 0 <= value < MAX_QUANTITY:
                raise BrinellError(f"{name} must be from 0 to {MAX_QUANTITY:g}, not {value:g}")
        if self.end is not None and self.end <= (self.start or 0):
            raise BrinellError(f"end ({self.end:g} s) must be after start ({self.start or 0:g} s)")


def check_rate(rate: float) -> None:
    if not MIN_RATE <= rate <= MAX_RATE:
        raise BrinellError(
            f"a sample rate of {rate:g} Hz is outside {MIN_RATE:.0f} to {MAX_RATE:,.0f} Hz"
        )
