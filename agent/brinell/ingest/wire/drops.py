"""Why a message was not analysed."""

from dataclasses import dataclass
from enum import StrEnum


class DropReason(StrEnum):
    EMPTY = "empty"
    RETAINED = "retained"
    TOO_LARGE = "too_large"
    MALFORMED = "malformed"
    NOT_FINITE = "not_finite"
    BAD_RATE = "bad_rate"
    BAD_NAME = "bad_name"
    BAD_SPEED = "bad_speed"
    SENSOR_LIMIT = "sensor_limit"
    DUPLICATE = "duplicate"
    LATE = "late"
    INCOMPLETE = "incomplete"
    HISTORICAL = "historical"
    NO_BIRTH = "no_birth"


@dataclass(frozen=True, slots=True)
class Drop:
    """One rejected message. Its sensor may never have been admitted, so keep no state for it."""

    sensor: str | None
    source: int | None
    reason: DropReason
    detail: str


class RejectedError(Exception):
    """The sender's fault, as opposed to ours. It never leaves this package."""

    def __init__(self, detail: str, reason: DropReason = DropReason.MALFORMED) -> None:
        super().__init__(detail)
        self.reason = reason
        self.sender: str | None = None  # the sensor's id, if the message got as far as giving it


def duplicate() -> RejectedError:
    return RejectedError("the same message came before", DropReason.DUPLICATE)


def late() -> RejectedError:
    return RejectedError("the stream had moved on without it", DropReason.LATE)


def empty() -> RejectedError:
    return RejectedError("no samples", DropReason.EMPTY)
