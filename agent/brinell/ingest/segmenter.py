"""Frames of any size to measurements: one burst, or one second of a stream."""

from collections.abc import Iterable, Iterator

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
        while self._length + (length := frame.length) >= wanted:
            head, frame = split(frame, wanted - self._length)
            self._parts.append(head)
            complete.append(self._take())
        if length:
            self._parts.append(frame)
            self._length += length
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
    first, rpm = parts[0], _mean_speed(parts)
    return Frame(samples, first.rate, first.time, first.unit, rpm, first.channels, continuity)


def split(frame: Frame, at: int) -> tuple[Frame, Frame]:
    """The first `at` samples, and the rest."""
    facts, later = (frame.unit, frame.rpm, frame.channels), frame.time + at / frame.rate
    return (
        Frame(frame.samples[:, :at], frame.rate, frame.time, *facts, frame.continuity),
        Frame(frame.samples[:, at:], frame.rate, later, *facts, Continuity.CONTINUES),
    )


def _end_stretch(segmenter: Segmenter, short: list[Frame]) -> list[Frame]:
    return segmenter.finish() or ([join(short, Continuity.BURST)] if short else [])


def _mean_speed(parts: list[Frame]) -> float | None:
    if len({part.rpm for part in parts}) == 1:
        return parts[0].rpm
    known = [(part.rpm, part.length) for part in parts if part.rpm is not None]
    return sum(rpm * length for rpm, length in known) / sum(length for _, length in known)
