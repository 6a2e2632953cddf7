"""Chooses what goes into the history, and saves it up so that the disk is written seldom."""

import uuid
from collections import defaultdict, deque
from dataclasses import dataclass, field, replace

from brinell.alarms.alarm import ABNORMAL, Change
from brinell.alarms.history import TREND_SECONDS, Capture, Cause, History, TrendPoint
from brinell.diagnosis.verdict import RANKS, Status, Verdict
from brinell.ingest.frame import Continuity, Frame
from brinell.pipeline import Outcome

LEAD_UP = 3  # abnormal measurements kept from before an alarm
FOLLOW_UP = 5  # measurements captured from then on
HEALTHY_EVERY_SECONDS = 86_400
HEALTHY_SPACING_SECONDS = 1.0  # between sensors, so that a fleet's samples are not one big write
WRITE_SECONDS = 2.0
LIVE_POINTS = 120

_CAPTURED_CHANGES = (Change.RAISED, Change.ESCALATED)


@dataclass(slots=True)
class _Reel:
    """One sensor's share."""

    live: deque[TrendPoint] = field(default_factory=lambda: deque(maxlen=LIVE_POINTS))
    loudest: TrendPoint | None = None  # of this trend period, with the period's worst status
    lead_up: deque[Frame] = field(default_factory=lambda: deque(maxlen=LEAD_UP))
    capture: Capture | None = None
    remaining: int = 0
    follows: bool = False  # whether the previous measurement was kept


class Recorder:
    def __init__(self, history: History, now: float) -> None:
        self.history = history
        self._reels: dict[str, _Reel] = defaultdict(_Reel)
        self._captures: list[Capture] = []
        self._waveforms: list[tuple[str, Frame]] = []
        self._last_healthy = {
            capture.sensor: capture.time
            for capture in history.captures()
            if capture.cause is Cause.HEALTHY
        }
        self._last_healthy_of_any = 0.0
        self._written = self._period_began = now

    def live_trend(self, sensor: str) -> list[TrendPoint]:
        """A point for each of the latest measurements. Safe on any thread."""
        reel = self._reels.get(sensor)
        return list(reel.live) if reel else []

    def observe(self, outcome: Outcome, alarmed: bool, now: float) -> None:
        sensor, verdict, reel = outcome.sensor, outcome.verdict, self._reels[outcome.sensor]
        _add_to_trend(reel, verdict, now)
        if reel.capture and not _belongs(verdict, reel.capture):
            reel.capture = None
        if outcome.event and outcome.event.change in _CAPTURED_CHANGES:
            self.start(sensor, Cause.ALARM, outcome.event.verdict, now)
        elif verdict.status is Status.HEALTHY:
            reel.lead_up.clear()
            if not (alarmed or reel.capture) and self._healthy_sample_due(sensor, now):
                self._last_healthy[sensor] = self._last_healthy_of_any = now
                self.start(sensor, Cause.HEALTHY, verdict, now)
        self._keep(reel, outcome)

    def start(self, sensor: str, cause: Cause, verdict: Verdict, now: float) -> Capture:
        """Capture the sensor's next measurements."""
        capture = Capture(uuid.uuid4().hex[:10], sensor, now, cause, verdict.label, verdict.channel)
        self._captures.append(capture)
        reel = self._reels[sensor]
        reel.capture, reel.remaining = capture, FOLLOW_UP
        if cause is Cause.ALARM:
            self._waveforms += [(capture.id, frame) for frame in reel.lead_up]
        reel.lead_up.clear()  # or it would be joined to what comes after this capture
        return capture

    def forget(self, sensor: str) -> None:
        self._reels.pop(sensor, None)
        self._last_healthy.pop(sensor, None)

    def write_if_due(self, now: float) -> None:
        if now // TREND_SECONDS != self._period_began // TREND_SECONDS:
            self.write(now)
        elif abs(now - self._written) >= WRITE_SECONDS:
            self._write([], now)

    def write(self, now: float) -> None:
        trends = [(name, reel.loudest) for name, reel in self._reels.items() if reel.loudest]
        for reel in self._reels.values():
            reel.loudest = None
        self._period_began = now
        self._write(trends, now)

    def _write(self, trends: list[tuple[str, TrendPoint]], now: float) -> None:
        if trends or self._captures or self._waveforms:
            self.history.write(self._captures, self._waveforms, trends)
            self._captures, self._waveforms, self._written = [], [], now

    def _healthy_sample_due(self, sensor: str, now: float) -> bool:
        return (
            abs(now - self._last_healthy.get(sensor, 0.0)) >= HEALTHY_EVERY_SECONDS
            and abs(now - self._last_healthy_of_any) >= HEALTHY_SPACING_SECONDS
        )

    def _keep(self, reel: _Reel, outcome: Outcome) -> None:
        frame = outcome.measurement
        if not (reel.capture or outcome.verdict.status in ABNORMAL):
            reel.follows = False
            return
        if not reel.follows and frame.continuity is Continuity.CONTINUES:
            frame = replace(frame, continuity=Continuity.START)
        reel.follows = True
        if reel.capture is None:
            reel.lead_up.append(frame)
            return
        self._waveforms.append((reel.capture.id, frame))
        reel.remaining -= 1
        if not reel.remaining:
            reel.capture = None


def _belongs(verdict: Verdict, capture: Capture) -> bool:
    """A capture gets one label, so it ends when the machine's condition does."""
    if capture.cause is Cause.ALARM:
        return verdict.status in ABNORMAL
    return capture.cause is Cause.REQUEST or verdict.status is Status.HEALTHY


def _add_to_trend(reel: _Reel, verdict: Verdict, now: float) -> None:
    point = TrendPoint.of(verdict, now)
    reel.live.append(point)
    previous = reel.loudest or point
    loudest = point if (point.rms or 0) >= (previous.rms or 0) else previous
    worst = min(point.status, previous.status, key=RANKS.__getitem__)
    reel.loudest = loudest if loudest.status is worst else loudest._replace(status=worst)
