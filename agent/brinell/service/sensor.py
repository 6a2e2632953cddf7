"""What the running agent knows of one sensor."""

from collections import deque
from dataclasses import dataclass, field

from brinell.alarms.alarm import Alarm
from brinell.diagnosis.verdict import Status, Verdict
from brinell.ingest.frame import Continuity, Frame
from brinell.ingest.segmenter import Segmenter
from brinell.pipeline import Outcome, Track
from brinell.service.settings import SensorSettings

MISSED_BURSTS = 3  # before a burst sensor is stale
REMEMBERED_PAUSES = 12
SHORTEST_PAUSE_SECONDS = 5.0  # bursts closer than this belong to one visit


@dataclass(slots=True)
class Sensor:
    name: str
    settings: SensorSettings
    track: Track
    heard: float  # monotonic time of the last measurement, or of being added
    segmenter: Segmenter = field(default_factory=Segmenter)
    verdict: Verdict | None = None  # None until the first measurement, or until stale
    measurement: Frame | None = None
    measurements: int = 0  # since the agent started
    arrived: float | None = None  # Unix time of its last usable message
    rejection: str | None = None  # why a message was dropped since the last measurement
    stored_revision: int | None = None
    pauses: deque[float] = field(default_factory=lambda: deque(maxlen=REMEMBERED_PAUSES))

    @property
    def alarm(self) -> Alarm:
        return self.track.alarm

    @property
    def is_stale(self) -> bool:
        return self.verdict is not None and self.verdict.status is Status.STALE

    @property
    def interval(self) -> float:
        """The usual time between bursts: a median, so that one outage does not stretch it."""
        return sorted(self.pauses)[(len(self.pauses) - 1) // 2] if self.pauses else 0.0

    def is_overdue(self, clock: float) -> bool:
        return clock - self.heard > max(self.settings.stale_after, MISSED_BURSTS * self.interval)

    def note(self, outcome: Outcome, clock: float) -> None:
        pause = clock - self.heard
        is_burst = outcome.measurement.continuity is Continuity.BURST
        if is_burst and self.measurements and pause >= SHORTEST_PAUSE_SECONDS:
            self.pauses.append(pause)
        self.verdict, self.measurement = outcome.verdict, outcome.measurement
        self.heard, self.rejection = clock, None
        self.measurements += 1

    def go_stale(self, now: float, clock: float) -> None:
        silence = clock - self.heard
        reasons = [f"no measurement for over {int(silence)} s"]
        if self.rejection:
            reasons.append(f"its messages are dropped: {self.rejection}")
        elif self.arrived and now - self.arrived < silence / 2:
            reasons.append(
                'samples arrive, but never a second without a gap; for bursts set mode = "burst"'
            )
        self.verdict = Verdict(now, Status.STALE, reasons=tuple(reasons))
