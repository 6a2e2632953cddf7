"""What the diagnosis says about one measurement."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

NORMAL = "normal"
UNKNOWN = "unknown"


class Status(StrEnum):
    """Listed worst first."""

    FAULT = "fault"
    ANOMALY = "anomaly"
    BAD_SIGNAL = "bad_signal"
    STALE = "stale"
    LEARNING = "learning"
    OFF = "off"
    HEALTHY = "healthy"


RANKS = {status: rank for rank, status in enumerate(Status)}  # the worst is 0


class Witness(StrEnum):
    """On whose word a measurement is a fault or an anomaly."""

    MODEL = "model"
    EVIDENCE = "evidence"
    BASELINE = "baseline"
    EARLY_BASELINE = "early_baseline"  # one that is unfinished, or from another speed
    ZONE = "zone"


@dataclass(frozen=True, slots=True)
class Opinion:
    """A model's view of one channel of one measurement."""

    label: str  # one of the model's classes, or UNKNOWN
    confidence: float
    classes: Sequence[str] = field(default=(), compare=False)  # all that the model knows
    simulated: bool = False  # the model has seen no real fault with this label


@dataclass(frozen=True, slots=True)
class Refusal:
    """Why a model cannot judge a measurement at all."""

    reason: str


@dataclass(frozen=True, slots=True)
class Verdict:
    """One measurement's diagnosis, from the channel that looks worst."""

    time: float
    status: Status
    label: str = UNKNOWN
    confidence: float = 0.0
    channel: str = ""
    location: tuple[str, ...] = ()  # the parts that bearing evidence found
    reasons: tuple[str, ...] = ()  # in plain words
    indicators: Mapping[str, float] = field(default_factory=dict)
    unit: str | None = None  # of the `rms` and `peak` indicators
    zone: str | None = None  # ISO velocity zone, A to D
    rpm: float | None = None
    clipped: bool = False
    gathering: bool = False  # nothing is found, but a slow shaft has yet to turn enough to tell
