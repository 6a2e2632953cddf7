"""Holding data aside by bearing, by recording or by time. No sample lies on both sides."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import numpy as np

from brinell.errors import BrinellError
from brinell_training.dataset import Dataset, Segment

HELD_SHARE = 0.25
_ROUNDING = 2  # samples by which rows that only touch can seem to overlap

Sides = tuple[list[Segment], list[Segment]]


class Basis(StrEnum):
    """What keeps a class's held-aside data apart from its training data, strongest first."""

    BEARING = "bearing"
    RECORDING = "recording"
    TIME = "time"


@dataclass(frozen=True)
class Split:
    train: Dataset
    held: Dataset
    bases: tuple[Basis, ...]  # by class


def split_dataset(data: Dataset, window: int) -> Split:
    """Split each class on the strongest basis that it allows."""
    _refuse_contradictions(data)
    train: list[Segment] = []
    held: list[Segment] = []
    bases = []
    held_bearings: dict[Hashable, bool] = {}  # a bearing seen in several classes keeps its side
    for label, name in enumerate(data.labels):
        segments = data.of_class(label)
        if sides := _by_group(segments, lambda each: each.bearing, held_bearings):
            bases.append(Basis.BEARING)
        elif sides := _by_group(segments, lambda each: each.recording, {}):
            bases.append(Basis.RECORDING)
        elif sides := _by_time(segments, window):
            bases.append(Basis.TIME)
        else:
            raise BrinellError(
                f"class {name!r} has too little signal: it needs at least "
                f"{2 * window / data.rate:.3g} s, half of it to check the model on"
            )
        train += sides[0]
        held += sides[1]
    return Split(data.holding(train), data.holding(held), tuple(bases))


def longest_window(data: Dataset) -> int:
    """The most samples for which every class has a window to learn from and one to hold aside."""
    rooms = []
    for label in range(len(data.labels)):
        spans = {(each.recording, each.start): len(each.samples) for each in data.of_class(label)}
        longest, second, *_ = [*sorted(spans.values(), reverse=True), 0, 0]
        rooms.append(max(longest // 2, second))
    return min(rooms)


def _by_group(
    segments: Sequence[Segment], key: Callable[[Segment], Hashable], held: dict[Hashable, bool]
) -> Sides | None:
    """Hold whole groups aside. `held` has the sides already decided, and gains the new ones."""
    sizes: Counter[Hashable] = Counter()
    for segment in segments:
        sizes[key(segment)] += len(segment.samples)
    if None in sizes or len(sizes) < 2:
        return None
    wanted = HELD_SHARE * sizes.total()
    taken = sum(size for group, size in sizes.items() if held.get(group))
    # Smallest first, so that the bulk of a lopsided class is left to learn from.
    for group in sorted(sizes, key=sizes.__getitem__):
        if group not in held:
            held[group] = taken == 0 or taken + sizes[group] / 2 < wanted
            taken += sizes[group] * held[group]
    sides = tuple([each for each in segments if held[key(each)] == side] for side in (False, True))
    return (sides[0], sides[1]) if all(sides) else None


def _by_time(segments: Sequence[Segment], window: int) -> Sides | None:
    """Cut one recording at a moment, the same for every channel, and hold the rest aside."""
    if not segments:
        return None
    spans = sorted({(each.start, len(each.samples)) for each in segments})
    ends = np.cumsum([length for _, length in spans])
    kept = ends[-1] - max(window, round(ends[-1] * HELD_SHARE))
    index = int(np.searchsorted(ends, kept))
    start, length = spans[index]
    # Short bursts may leave no window on one side of the ideal cut; their edges always do.
    for moment in (start + length - int(ends[index] - kept), start + length, start):
        cuts = [(each, max(moment - each.start, 0)) for each in segments]
        early = [each.part(0, cut) for each, cut in cuts if min(cut, len(each.samples)) >= window]
        late = [
            each.part(cut, len(each.samples))
            for each, cut in cuts
            if len(each.samples) - cut >= window
        ]
        if early and late:
            return early, late
    return None


def _refuse_contradictions(data: Dataset) -> None:
    """The same samples under two labels cannot be learned, and could land on both sides."""
    furthest: dict[tuple[Path, str], Segment] = {}
    for each in sorted(data.segments, key=lambda each: each.start):
        earlier = furthest.setdefault((each.recording, each.channel), each)
        if earlier.label != each.label and each.start + _ROUNDING < earlier.end:
            raise BrinellError(
                f"{each.recording} is listed as both {data.labels[earlier.label]!r} "
                f"and {data.labels[each.label]!r} from {each.start / data.rate:g} s"
            )
        if each.end > earlier.end:
            furthest[each.recording, each.channel] = each
