"""Adding simulated defects to the data, after which training goes on as with real ones."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from brinell.arrays import Floats, Ints
from brinell_training.dataset import Dataset, Segment, Windows
from brinell_training.method import Draw, Method
from brinell_training.physical.variation import pick_segments
from brinell_training.session import Session
from brinell_training.simulated.defects import Host
from brinell_training.simulated.plan import Plan
from brinell_training.splits import HELD_SHARE, Split

DEFECTS = 1000  # of each part
# All of a class's simulated defects together are drawn as often as one real recording of it.
RECORDING = Path("simulation")
_MIN_DEFECTS = 20
_MAX_SAMPLES = 1 << 24  # of each part, so that long windows get fewer defects
_WINDOWS_PER_DEFECT = 2  # leaves room to crop at a higher speed
_DECOYS_PER_DEFECT = 2
_DECOY_SHARE = 0.7  # of the strangers
_HEALTHY = 0  # `normal` is always the first label


def add_defects(
    plan: Plan, method: Method, data: Dataset, split: Split, session: Session
) -> tuple[Method, Dataset, Split]:
    """Each side of the split gets defects of its own, over its own healthy signal."""
    labels = tuple(dict.fromkeys([*data.labels, *plan.labels.values()]))
    length = _WINDOWS_PER_DEFECT * method.window
    count = max(_MIN_DEFECTS, min(DEFECTS, session.scaled(DEFECTS), _MAX_SAMPLES // length))
    overlay = partial(_overlay, plan, length, session.rng("simulation"))

    def defects(side: Dataset, count: int) -> list[Segment]:
        return [
            replace(each, label=labels.index(label))
            for part, label in plan.labels.items()
            for each in overlay(side, count, partial(Host.with_defect, part=part))
        ]

    def extended(real: Dataset, added: list[Segment]) -> Dataset:
        return replace(real, labels=labels, segments=(*real.segments, *added))

    taught, asked = defects(split.train, count), defects(split.held, round(count * HELD_SHARE))
    if method.strangers:
        decoys = overlay(split.train, _DECOYS_PER_DEFECT * count, Host.with_decoy)
        decoy_data = replace(data.holding(decoys), labels=("decoy",))
        method = replace(method, strangers=_Strangers(method.strangers, decoy_data, method.draw))
    bases = split.bases + (split.bases[_HEALTHY],) * (len(labels) - len(data.labels))
    split = Split(extended(split.train, taught), extended(split.held, asked), bases)
    return method, extended(data, taught + asked), split


def _overlay(
    plan: Plan,
    length: int,
    rng: np.random.Generator,
    data: Dataset,
    count: int,
    change: Callable[[Host], Floats],
) -> list[Segment]:
    """Random crops of the healthy signal, changed."""
    segments = []
    for healthy in pick_segments(data, np.full(count, _HEALTHY), rng):
        start = int(rng.integers(max(len(healthy.samples) - length, 0) + 1))
        crop, rpm = healthy.part(start, start + length), healthy.rpm or plan.rpm
        samples = change(Host(crop.samples, data.rate, rpm, plan.orders, rng))
        segments.append(replace(crop, samples=samples, recording=RECORDING, rpm=rpm))
    return segments


@dataclass(frozen=True)
class _Strangers:
    """Decoys, and the method's usual strangers."""

    usual: Draw
    decoys: Dataset
    draw: Draw

    def __call__(
        self, data: Dataset, labels: Ints, length: int, rng: np.random.Generator
    ) -> Windows:
        # Made of healthy signal alone: a defect that rings another structure is here no stranger.
        healthy = replace(data.holding(data.of_class(_HEALTHY)), labels=data.labels[:1])
        count = int(len(labels) * _DECOY_SHARE)
        decoys = self.draw(self.decoys, np.zeros_like(labels[:count]), length, rng)
        usual = self.usual(healthy, labels[count:], length, rng)
        samples = np.concatenate([decoys.samples, usual.samples])
        return Windows(samples, labels, np.concatenate([decoys.rpm, usual.rpm]))
