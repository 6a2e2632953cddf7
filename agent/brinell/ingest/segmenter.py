"""Frames of any size to measurements: one burst, or one second of a stream."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from brinell.ingest.frame import Continuity, Frame

MEASUREMENT_SECONDS = 1.0
SHORTEST_SECONDS = 0.9  # what is left before a gap still counts if it is this long


class Segmenter:
    """Cuts one sensor's stream. The cuts do not depend on how it was split into frames."""

    def __init__(self) -> None:
        self.discarded = 0  # samples left over before gaps, too few to analyse
        self._parts: list[Frame] = []
        self._length = 0
        self._layout: object = None
        self._continuity = Continuity.START

    def push(self, frame: Frame) -> list[Frame]:
        """The measurements that this frame completes."""
        if frame.continuity is Continuity.BURST:
            return [*self.finish(), frame]
        layout = (frame.rate, frame.unit, frame.channels)
        follows = frame.continuity is Continuity.CONTINUES and layout == self._layout
        complete = [] if follows else self.finish()
        self._layout = layout

        wanted = round(frame.rate * MEASUREMENT_SECONDS)
        while self._length + frame.length >= wanted:
            head, frame = _split(frame, wanted - self._length)
            self._parts.append(head)
            complete.append(self._take())
        if frame.length:
            self._parts.append(frame)
            self._length += frame.length
        return complete

    def finish(self) -> list[Frame]:
        """End the stream here; the next frame starts another."""
        long_enough = self._parts and self._length >= SHORTEST_SECONDS * self._parts[0].rate
        last = [self._take()] if long_enough else []
        self.discarded += sum(part.samples.size for part in self._parts)
        self._parts, self._length = [], 0
        self._continuity = Continuity.START
        return last

    def _take(self) -> Frame:
        measurement = join(self._parts, self._continuity)
        self._parts, self._length = [], 0
        self._continuity = Continuity.CONTINUES
        return measurement


def measurements(frames: Iterable[Frame]) -> Iterator[Frame]:
    """A whole recording's measurements.

    A stretch between gaps that is too short for even one is kept whole, as a burst.
    """
    segmenter = Segmenter()
    short: list[Frame] = []  # the current stretch, until it yields a measurement
    for frame in frames:
        if frame.continuity is not Continuity.CONTINUES:
            yield from _end_stretch(segmenter, short)
        complete = segmenter.push(frame)
        if complete:
            short = []
        elif frame.continuity is not Continuity.CONTINUES:
            short = [frame]
        elif short:
            short.append(frame)
        yield from complete
    yield from _end_stretch(segmenter, short)


def join(parts: list[Frame], continuity: Continuity) -> Frame:
    """Consecutive frames as one, with a copy of their samples and their mean speed."""
    samples = np.concatenate([part.samples for part in parts], axis=1)
    return replace(parts[0], samples=samples, rpm=_mean_speed(parts), continuity=continuity)


def _end_stretch(segmenter: Segmenter, short: list[Frame]) -> list[Frame]:
    return segmenter.finish() or ([join(short, Continuity.BURST)] if short else [])


def _split(frame: Frame, at: int) -> tuple[Frame, Frame]:
    head = replace(frame, samples=frame.samples[:, :at])
    tail = replace(frame, samples=frame.samples[:, at:], time=frame.time + at / frame.rate)
    return head, tail


def _mean_speed(parts: list[Frame]) -> float | None:
    if all(part.rpm == parts[0].rpm for part in parts):
        return parts[0].rpm
    known = [(part.rpm, part.length) for part in parts if part.rpm is not None]
    return sum(rpm * length for rpm, length in known) / sum(length for _, length in known)
