"""Labelled raw signal, kept whole so that training can draw fresh windows from it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from brinell.arrays import Floats, Ints


@dataclass(frozen=True, slots=True, eq=False)
class Segment:
    """An unbroken stretch of one channel, at the dataset's rate, with its mean removed."""

    samples: Floats
    label: int
    recording: Path = Path()
    start: int = 0  # samples into the recording
    bearing: str | None = None
    rpm: float | None = None
    bpfo: float | None = None
    bpfi: float | None = None
    bsf: float | None = None
    channel: str = ""

    @property
    def end(self) -> int:
        return self.start + len(self.samples)

    def part(self, start: int, end: int) -> Self:
        return replace(self, samples=self.samples[start:end], start=self.start + start)


@dataclass(frozen=True, slots=True)
class Windows:
    samples: Floats  # windows x samples
    labels: Ints
    rpm: Floats  # NaN where unknown


@dataclass(frozen=True, slots=True)
class Samples:
    """Transformed windows, real or generated: what a network takes."""

    features: Floats
    labels: Ints

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: slice | np.ndarray) -> "Samples":
        return Samples(self.features[rows], self.labels[rows])

    def of(self, label: int) -> Floats:
        return np.asarray(self.features[self.labels == label])

    def leading(self, count: int | None) -> "Samples":
        """With only the first `count` features, or with all."""
        return Samples(np.ascontiguousarray(self.features[:, :count]), self.labels)

    def __add__(self, other: "Samples") -> "Samples":
        return Samples.joined([self, other])

    @staticmethod
    def joined(parts: Sequence["Samples"]) -> "Samples":
        return Samples(
            np.concatenate([part.features for part in parts]),
            np.concatenate([part.labels for part in parts]),
        )


@dataclass(frozen=True)
class Dataset:
    labels: tuple[str, ...]
    rate: float
    segments: tuple[Segment, ...]
    lowest_rate: float  # the slowest native rate, up to `rate`
    velocity: bool = False

    def holding(self, segments: Iterable[Segment]) -> Self:
        return replace(self, segments=tuple(segments))

    def of_class(self, label: int) -> list[Segment]:
        return [segment for segment in self.segments if segment.label == label]

    def seconds(self) -> Floats:
        """How much signal each class has."""
        totals = np.bincount(self._owners, self._lengths, len(self.labels))
        return (totals / self.rate).astype(np.float32)

    def count(self, length: int, hop: int) -> Ints:
        """How many windows each class has."""
        totals = np.bincount(self._owners, self._places(length, hop), len(self.labels))
        return totals.astype(np.int64)

    def tile(self, length: int, hop: int, limit: int) -> Windows:
        """Every window in order, thinned evenly to at most `limit` in a class."""
        counts = self.count(length, hop)
        picks = [np.linspace(0, n - 1, min(n, limit)).round().astype(np.int64) for n in counts]
        labels = np.repeat(np.arange(len(picks)), [len(each) for each in picks])
        return self._gather(labels, np.concatenate(picks), length, hop)

    def crops(self, labels: Ints, length: int, rng: np.random.Generator) -> Windows:
        """A window from anywhere in the signal of each given class."""
        return self._gather(labels, rng.integers(self.count(length, 1)[labels]), length, 1)

    def pick(self, labels: Ints, rng: np.random.Generator) -> list[Segment]:
        """A segment of each given class. A long recording does not crowd out a short one."""
        order, reach = self._odds
        return [
            self.segments[i] for i in order[reach.searchsorted(labels + rng.random(len(labels)))]
        ]

    @cached_property
    def _odds(self) -> tuple[Ints, np.ndarray]:
        """The segments by class, and their summed odds, which run from c to c + 1 in class c."""
        totals: Counter[tuple[int, Path]] = Counter()
        for each in self.segments:
            totals[each.label, each.recording] += len(each.samples)
        recordings = Counter(label for label, _ in totals)
        odds = self._lengths / [
            totals[each.label, each.recording] * recordings[each.label] for each in self.segments
        ]
        order = np.argsort(self._owners, kind="stable")
        ranks = np.unique(self._owners[order], return_inverse=True)[1]
        return order, odds[order].cumsum() + self._owners[order] - ranks

    @cached_property
    def _owners(self) -> Ints:
        return np.array([segment.label for segment in self.segments], np.int64)

    @cached_property
    def _lengths(self) -> Ints:
        return np.array([len(segment.samples) for segment in self.segments], np.int64)

    def _places(self, length: int, hop: int) -> Ints:
        return np.maximum((self._lengths - length) // hop + 1, 0)

    def _gather(self, labels: Ints, picks: Ints, length: int, hop: int) -> Windows:
        """The `picks`-th window of each of `labels`, counting through the class's segments."""
        order = np.argsort(self._owners, kind="stable")
        firsts = np.concatenate([[0], np.cumsum(self._places(length, hop)[order])])
        wanted = firsts[np.searchsorted(self._owners[order], labels)] + picks
        found = np.searchsorted(firsts, wanted, side="right") - 1
        samples = np.empty((len(labels), length), np.float32)
        rpm = np.empty(len(labels), np.float32)
        starts = (wanted - firsts[found]) * hop
        for row, (index, start) in enumerate(zip(order[found], starts, strict=True)):
            segment = self.segments[index]
            samples[row] = segment.samples[start : start + length]
            rpm[row] = segment.rpm or np.nan
        return Windows(samples, labels, rpm)
