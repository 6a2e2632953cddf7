"""A manifest's recordings to a dataset at the model's rate."""

import logging
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from brinell.diagnosis.verdict import NORMAL, UNKNOWN
from brinell.errors import BrinellError
from brinell.ingest.frame import Continuity, Frame, Unit
from brinell.ingest.manifest import Entry
from brinell.ingest.segmenter import join
from brinell.signal.resample import resample
from brinell_training.dataset import Dataset, Segment

log = logging.getLogger(__name__)

MAX_CLASSES = 256
MAX_SAMPLES = 1 << 30  # 4 GiB; a day of one channel at 12 kHz
_STRETCH_SAMPLES = 1 << 22  # resampled at once, so a long file is never whole at its own rate


def load_dataset(entries: Sequence[Entry], rate: float, window: int) -> Dataset:
    """Every channel of every row is an example of the row's label."""
    labels = _labels(entries)
    segments: list[Segment] = []
    kinds: dict[bool, Entry] = {}
    lowest_rate, total = rate, 0
    for entry in entries:
        before = len(segments)
        for stretch in _stretches(entry.frames()):
            found = _segments(stretch, entry, labels.index(entry.label), rate)
            segments += found
            kinds[stretch.unit is Unit.MM_PER_S] = entry
            lowest_rate = min(lowest_rate, stretch.rate)
            total += sum(len(each.samples) for each in found)
            if total > MAX_SAMPLES:
                hours = MAX_SAMPLES / rate / 3600
                raise BrinellError(f"more than {hours:.0f} hours of signal; shorten the manifest")
        if len(segments) == before:
            log.warning("%s is left out: it is flat", entry.path)
    if len(kinds) > 1:
        raise BrinellError(
            f"{kinds[True].path} holds velocity and {kinds[False].path} acceleration; "
            "one model takes one of them"
        )
    data = Dataset(labels, rate, tuple(segments), lowest_rate, velocity=True in kinds)
    return drop_short(data, window)


def drop_short(data: Dataset, window: int) -> Dataset:
    kept = [each for each in data.segments if len(each.samples) >= window]
    for path in sorted({each.recording for each in data.segments} - {s.recording for s in kept}):
        log.warning("%s is left out: it has no unbroken %.3g s", path, window / data.rate)
    return data.holding(kept)


def _labels(entries: Sequence[Entry]) -> tuple[str, ...]:
    """`normal` first, then the rest by name."""
    labels = sorted({entry.label for entry in entries}, key=lambda name: (name != NORMAL, name))
    if labels != [NORMAL] and not 2 <= len(labels) <= MAX_CLASSES:
        raise BrinellError(f"training takes 2 to {MAX_CLASSES} different labels, not {len(labels)}")
    if UNKNOWN in map(str.casefold, labels):
        raise BrinellError(f"the label {UNKNOWN!r} is reserved; name the class, or drop its rows")
    if NORMAL not in labels:
        log.warning("no row is labelled %r, so this model will call every signal a fault", NORMAL)
    return tuple(labels)


def _stretches(frames: Iterable[Frame]) -> Iterator[Frame]:
    parts: list[Frame] = []
    size = 0
    for frame in frames:
        if parts and (frame.continuity is not Continuity.CONTINUES or size >= _STRETCH_SAMPLES):
            yield join(parts, Continuity.BURST)
            parts, size = [], 0
        parts.append(frame)
        size += frame.samples.size
    if parts:
        yield join(parts, Continuity.BURST)


def _segments(stretch: Frame, entry: Entry, label: int, rate: float) -> list[Segment]:
    centred = stretch.samples - stretch.samples.mean(axis=1, keepdims=True)
    channels = zip(stretch.channels, centred, strict=True)
    return [
        Segment(
            resample(samples[None], stretch.rate, rate)[0],
            label,
            recording=entry.path.resolve(),
            start=round(stretch.time * rate),
            bearing=entry.bearing,
            rpm=stretch.rpm,
            bpfo=entry.bpfo,
            bpfi=entry.bpfi,
            bsf=entry.bsf,
            channel=name or entry.channel or "",
        )
        for name, samples in channels
        if np.ptp(samples) > 0
    ]
