"""The one form that samples take, whatever message or file they came from."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from brinell.arrays import Floats

MIN_RATE = 100.0
MAX_RATE = 1_000_000.0


class Unit(StrEnum):
    """Every acceleration is converted to g on arrival, and every velocity to mm/s."""

    G = "g"
    MM_PER_S = "mm/s"


class Continuity(Enum):
    """How a frame joins the previous frame of the same sensor."""

    START = auto()  # a stream's first frame, or the first after a gap
    CONTINUES = auto()  # no sample is missing in between
    BURST = auto()  # stands alone


@dataclass(slots=True)
class Frame:
    """Finite samples with no gap inside. Treat as read-only: the array may be shared."""

    samples: Floats  # channels x samples
    rate: float  # Hz
    time: float = 0.0  # of the first sample: Unix seconds, or seconds into a file
    unit: Unit | None = None  # None: an acceleration on an unknown scale
    rpm: float | None = None
    channels: tuple[str, ...] = ("",)  # a lone channel needs no name
    continuity: Continuity = Continuity.START

    @property
    def length(self) -> int:
        return int(self.samples.shape[1])

    @property
    def duration(self) -> float:
        return self.length / self.rate
