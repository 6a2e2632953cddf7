"""Frames in, verdicts and alarm events out. No socket, file or clock."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from brinell.alarms.alarm import Alarm, AlarmEvent, AlarmTiming
from brinell.allocator import keep_working_memory
from brinell.diagnosis.analyst import Analyst
from brinell.diagnosis.classifier import Classifier
from brinell.diagnosis.machine import Machine
from brinell.diagnosis.verdict import Opinion, Refusal, Verdict
from brinell.ingest.frame import Frame
from brinell.ingest.segmenter import Segmenter


@dataclass(slots=True)
class Track:
    """All that the pipeline remembers of one sensor."""

    analyst: Analyst
    alarm: Alarm
    classifier: Classifier | None
    segmenter: Segmenter = field(default_factory=Segmenter)


@dataclass(frozen=True, slots=True)
class Outcome:
    sensor: str
    measurement: Frame
    verdict: Verdict
    event: AlarmEvent | None


class Pipeline:
    def __init__(self, timing: AlarmTiming | None = None) -> None:
        keep_working_memory()
        self.tracks: dict[str, Track] = {}
        self._timing = timing or AlarmTiming()

    def add_sensor(self, name: str, machine: Machine, classifier: Classifier | None) -> Track:
        track = self.tracks[name] = Track(Analyst(machine), Alarm(self._timing), classifier)
        return track

    def process(self, frames: Iterable[tuple[str, Frame]]) -> list[Outcome]:
        """Take named frames of any size, and judge the measurements that they complete."""
        ready = [
            (name, measurement)
            for name, frame in frames
            for measurement in self.tracks[name].segmenter.push(frame)
        ]
        return list(self.judge(ready))

    def judge(self, measurements: Sequence[tuple[str, Frame]]) -> Iterator[Outcome]:
        """Judge named measurements that are already cut, in order.

        While an outcome is in the caller's hands, its sensor's track is as that one left it.
        """
        opinions = self._classify(measurements)
        for index, (name, measurement) in enumerate(measurements):
            track = self.tracks[name]
            verdict = track.analyst.assess(measurement, opinions.get(index), track.alarm.engaged)
            yield Outcome(name, measurement, verdict, track.alarm.update(verdict))

    def _classify(
        self, measurements: Sequence[tuple[str, Frame]]
    ) -> dict[int, Sequence[Opinion] | Refusal]:
        """One batch per model, across sensors."""
        batches: dict[Classifier, list[int]] = defaultdict(list)
        for index, (name, _) in enumerate(measurements):
            if classifier := self.tracks[name].classifier:
                batches[classifier].append(index)
        opinions: dict[int, Sequence[Opinion] | Refusal] = {}
        for classifier, indices in batches.items():
            batch = [measurements[index][1] for index in indices]
            opinions.update(zip(indices, classifier.classify(batch), strict=True))
        return opinions
