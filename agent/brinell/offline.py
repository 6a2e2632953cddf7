"""The agent's pipeline, run over one whole recording."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from brinell.alarms.alarm import AlarmEvent
from brinell.diagnosis.classifier import Classifier
from brinell.diagnosis.machine import Machine
from brinell.diagnosis.summary import summarise
from brinell.diagnosis.verdict import Status, Verdict
from brinell.ingest.frame import Continuity, Frame
from brinell.ingest.segmenter import measurements
from brinell.pipeline import Pipeline


@dataclass(slots=True)
class Diagnosis:
    verdicts: list[Verdict] = field(default_factory=list)
    alarms: list[AlarmEvent] = field(default_factory=list)
    seconds: float = 0.0  # of signal behind the verdicts
    rate: float = 0.0
    bursts: bool = False  # the measurements are not seconds of a stream
    gaps: int = 0
    skipped: float = 0.0  # seconds that were read, but in pieces too short to be among them

    @property
    def verdict(self) -> Verdict:
        """For the recording as a whole."""
        return summarise(self.verdicts)

    @property
    def statuses(self) -> Counter[Status]:
        return Counter(verdict.status for verdict in self.verdicts)


@dataclass(slots=True)
class _Tally:
    seconds: float = 0.0
    starts: int = 0

    def count(self, frame: Frame) -> Frame:
        self.seconds += frame.duration
        self.starts += frame.continuity is Continuity.START
        return frame


def diagnose(frames: Iterable[Frame], machine: Machine, classifier: Classifier | None) -> Diagnosis:
    """Judge at least one frame, holding few samples at a time.

    Scraps between gaps are judged as bursts, apart from the stream, so that a few of them cannot
    outvote it. Whichever kind makes up more of the recording speaks for it.
    """
    pipeline = Pipeline()
    tally = _Tally()
    kinds = {"stream": Diagnosis(), "bursts": Diagnosis(bursts=True)}
    for kind in kinds:
        pipeline.add_sensor(kind, machine, classifier)
    cut = measurements(map(tally.count, frames))
    for outcome in pipeline.judge((_kind(measurement), measurement) for measurement in cut):
        diagnosis = kinds[outcome.sensor]
        diagnosis.verdicts.append(outcome.verdict)
        diagnosis.seconds += outcome.measurement.duration
        diagnosis.rate = outcome.measurement.rate
        if outcome.event:
            diagnosis.alarms.append(outcome.event)
    most = max(kinds.values(), key=lambda diagnosis: diagnosis.seconds)
    skipped = round(tally.seconds - most.seconds, 6) or 0.0
    return replace(most, gaps=max(tally.starts - 1, 0), skipped=skipped)


def _kind(measurement: Frame) -> str:
    return "bursts" if measurement.continuity is Continuity.BURST else "stream"
