"""Measurements in, verdicts and alarm events out. No socket, file or clock."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from brinell.alarms.alarm import Alarm, AlarmEvent, AlarmTiming
from brinell.allocator import keep_working_memory
from brinell.batching import batches, map_alike
from brinell.diagnosis.analyst import Analyst
from brinell.diagnosis.classifier import Classifier
from brinell.diagnosis.machine import Machine
from brinell.diagnosis.reading import read
from brinell.diagnosis.verdict import Opinion, Refusal, Verdict
from brinell.ingest.frame import Frame

BATCH_SAMPLES = 190_000  # 16 seconds at 12 kHz; larger batches save no more, and leave the cache


@dataclass(slots=True)
class Track:
    """All that the pipeline remembers of one sensor."""

    analyst: Analyst
    alarm: Alarm
    classifier: Classifier | None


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

    def judge(self, measurements: Iterable[tuple[str, Frame]]) -> Iterator[Outcome]:
        """Judge named measurements that are already cut, in order, holding few at a time.

        While an outcome is in the caller's hands, its sensor's track is as that one left it.
        """
        for batch in batches(measurements, lambda named: named[1].samples.size, BATCH_SAMPLES):
            jobs = [(self.tracks[name], measurement) for name, measurement in batch]
            opinions = map_alike(_classify, jobs, lambda job: job[0].classifier)
            readings = read([(measurement, track.analyst.comb) for track, measurement in jobs])
            for index, (name, measurement) in enumerate(batch):
                analyst, alarm = self.tracks[name].analyst, self.tracks[name].alarm
                verdict = analyst.assess(
                    measurement, readings[index], opinions[index], alarm.engaged
                )
                yield Outcome(name, measurement, verdict, alarm.update(verdict))


def _classify(jobs: list[tuple[Track, Frame]]) -> Sequence[Sequence[Opinion] | Refusal | None]:
    """Measurements of sensors that share a model, or have none."""
    if classifier := jobs[0][0].classifier:
        return classifier.classify([measurement for _, measurement in jobs])
    return [None] * len(jobs)
