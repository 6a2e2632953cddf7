"""One sensor's alarm. It counts measurements, not seconds, so replays give the same events."""

from collections import Counter, deque
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

from pydantic import Field, model_validator

from brinell.diagnosis.verdict import NORMAL, Status, Verdict
from brinell.errors import BrinellError
from brinell.options import Options

ABNORMAL = (Status.FAULT, Status.ANOMALY)
ESCALATING_RISE = 2.0  # of the RMS level since the alarm was last announced


class AlarmTiming(Options):
    raise_after: int = Field(3, ge=1)
    raise_within: int = Field(5, ge=1, le=1000)
    clear_after: int = Field(20, ge=1)

    @model_validator(mode="after")
    def _can_raise(self) -> Self:
        if self.raise_after > self.raise_within:
            raise ValueError("raise_after must not exceed raise_within")
        return self


class Change(StrEnum):
    RAISED = "raised"
    ESCALATED = "escalated"
    RELABELLED = "relabelled"
    ACKNOWLEDGED = "acknowledged"
    SHELVED = "shelved"
    UNSHELVED = "unshelved"
    CLEARED = "cleared"


@dataclass(frozen=True, slots=True)
class AlarmEvent:
    change: Change
    verdict: Verdict  # the grounds


@dataclass(frozen=True, slots=True)
class ActiveAlarm:
    since: float
    verdict: Verdict  # as last announced
    level: float
    acknowledged: bool = False


class Alarm:
    def __init__(self, timing: AlarmTiming) -> None:
        self.timing = timing
        self.active: ActiveAlarm | None = None
        self.shelved_until: float | None = None
        self._recent: deque[Verdict] = deque(maxlen=timing.raise_within)
        self._clean_run = 0

    @property
    def engaged(self) -> bool:
        """True while the machine is suspect or being worked on: no time to learn from it."""
        return self.active is not None or self.shelved_until is not None

    def update(self, verdict: Verdict) -> AlarmEvent | None:
        if verdict.status in ABNORMAL:
            self._recent.append(verdict)
            self._clean_run = 0
            return self._worsen() if self.shelved_until is None else None
        if verdict.status in (Status.HEALTHY, Status.LEARNING):
            self._recent.append(verdict)
        # A stopped machine, a broken sensor or a verdict without grounds clears nothing.
        if verdict.status is Status.HEALTHY or (
            verdict.status is Status.LEARNING and verdict.label == NORMAL
        ):
            self._clean_run += 1
            if self.active and self._clean_run >= self.timing.clear_after:
                return self.clear(verdict)
        return None

    def acknowledge(self) -> AlarmEvent:
        self.active = replace(self._require_active(), acknowledged=True)
        return AlarmEvent(Change.ACKNOWLEDGED, self.active.verdict)

    def clear(self, verdict: Verdict) -> AlarmEvent:
        self._require_active()
        self.active = None
        self._recent.clear()
        return AlarmEvent(Change.CLEARED, verdict)

    def shelve(self, until: float, verdict: Verdict) -> AlarmEvent:
        self.shelved_until = until
        return AlarmEvent(Change.SHELVED, verdict)

    def unshelve(self, verdict: Verdict) -> AlarmEvent:
        if self.shelved_until is None:
            raise BrinellError("the sensor is not shelved")
        self.shelved_until = None
        return AlarmEvent(Change.UNSHELVED, verdict)

    def _require_active(self) -> ActiveAlarm:
        if self.active is None:
            raise BrinellError("the sensor has no active alarm")
        return self.active

    def _worsen(self) -> AlarmEvent | None:
        suspect = [verdict for verdict in self._recent if verdict.status in ABNORMAL]
        if len(suspect) < self.timing.raise_after:
            return None
        grounds, votes = _commonest(suspect)
        levels = [verdict.indicators.get("rms", 0.0) for verdict in suspect]
        if self.active is None:
            self.active = ActiveAlarm(grounds.time, grounds, max(levels))
            return AlarmEvent(Change.RAISED, grounds)

        announced = self.active.verdict
        named = grounds.status is Status.FAULT and votes >= self.timing.raise_after
        louder = min(levels) > ESCALATING_RISE * self.active.level
        if louder or (named and announced.status is Status.ANOMALY):
            if announced.status is Status.FAULT and not named:
                grounds = replace(grounds, status=announced.status, label=announced.label)
            self.active = ActiveAlarm(self.active.since, grounds, max(levels))
            return AlarmEvent(Change.ESCALATED, grounds)
        if named and votes == self.timing.raise_within and grounds.label != announced.label:
            self.active = replace(self.active, verdict=grounds)
            return AlarmEvent(Change.RELABELLED, grounds)
        return None


def _commonest(verdicts: list[Verdict]) -> tuple[Verdict, int]:
    """The latest verdict of the commonest kind, and how many are of that kind."""
    votes = Counter((verdict.status, verdict.label) for verdict in verdicts)
    winner = max(reversed(verdicts), key=lambda verdict: votes[verdict.status, verdict.label])
    return winner, votes[winner.status, winner.label]
