"""Adding simulated defects to the data, after which training goes on as with real ones."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from brinell.arrays import Ints
from brinell_training.dataset import Dataset, Segment, Windows
from brinell_training.method import Draw, Method
from brinell_training.physical.variation import pick_segments
from brinell_training.session import Session
from brinell_training.simulated.defects import lay_defect
from brinell_training.simulated.plan import Plan
from brinell_training.splits import HELD_SHARE, Split

DEFECTS = 1000  # of each part
# All of a class's simulated defects together are drawn as often as one real recording of it.
RECORDING = Path("simulation")
_MIN_DEFECTS = 20
_MAX_SAMPLES = 1 << 24  # of each part, so that long windows get fewer defects
_WINDOWS_PER_DEFECT = 2  # leaves room to crop at a higher speed
_HEALTHY = 0  # `normal` is always the first label


def add_defects(
    plan: Plan, method: Method, data: Dataset, split: Split, session: Session
) -> tuple[Method, Dataset, Split]:
    """Each side of the split gets defects of its own, over its own healthy signal."""
    labels = tuple(dict.fromkeys([*data.labels, *plan.labels.values()]))
    length = _WINDOWS_PER_DEFECT * method.window
    count = max(_MIN_DEFECTS, min(DEFECTS, session.scaled(DEFECTS), _MAX_SAMPLES // length))
    rng = session.rng("simulation")
    taught = _defects(plan, split.train, labels, count, length, rng)
    asked = _defects(plan, split.held, labels, round(count * HELD_SHARE), length, rng)

    def extended(real: Dataset, defects: list[Segment]) -> Dataset:
        return replace(real, labels=labels, segments=(*real.segments, *defects))

    bases = split.bases + (split.bases[_HEALTHY],) * (len(labels) - len(data.labels))
    return (
        replace(method, strangers=method.strangers and _from_healthy(method.strangers)),
        extended(data, taught + asked),
        Split(extended(split.train, taught), extended(split.held, asked), bases),
    )


def _defects(
    plan: Plan,
    data: Dataset,
    labels: tuple[str, ...],
    count: int,
    length: int,
    rng: np.random.Generator,
) -> list[Segment]:
    defects = []
    for part, name in plan.labels.items():
        label = labels.index(name)
        for host in pick_segments(data, np.full(count, _HEALTHY), rng):
            start = int(rng.integers(max(len(host.samples) - length, 0) + 1))
            crop, rpm = host.part(start, start + length), host.rpm or plan.rpm
            samples = lay_defect(crop.samples, part, plan.orders, rpm, data.rate, rng)
            defects.append(
                replace(crop, samples=samples, label=label, recording=RECORDING, rpm=rpm)
            )
    return defects


def _from_healthy(strangers: Draw) -> Draw:
    """A defect that rings another structure is here no stranger, but the class itself."""

    def draw(data: Dataset, labels: Ints, length: int, rng: np.random.Generator) -> Windows:
        healthy = replace(data.holding(data.of_class(_HEALTHY)), labels=data.labels[:1])
        return strangers(healthy, labels, length, rng)

    return draw
