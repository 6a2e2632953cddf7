"""Adding simulated defects to the data, after which training goes on as with real ones."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import fft

from brinell_training.dataset import Dataset, Segment
from brinell_training.method import Method
from brinell_training.physical.variation import AMPLE, Variation
from brinell_training.session import Session
from brinell_training.simulated.draws import AtTellableSpeeds, WithDecoys, WithRipple
from brinell_training.simulated.network import with_pace_first
from brinell_training.simulated.plan import HEALTHY, Plan
from brinell_training.simulated.scene import Scene
from brinell_training.splits import HELD_SHARE, Split

SCENES = 1500
# All of a class's simulated defects together are drawn as often as one real recording of it.
RECORDING = Path("simulation")
_MIN_SCENES = 20
_MAX_SAMPLES = 1 << 24  # of each part, so that long windows get fewer scenes
_WINDOWS_PER_SCENE = 1.5  # leaves room to crop at a higher speed
_DECOYS_PER_SCENE = 2


def add_defects(
    plan: Plan, method: Method, data: Dataset, split: Split, session: Session
) -> tuple[Method, Dataset, Split]:
    """Each side of the split gets defects of its own, over its own healthy signal."""
    labels = tuple(dict.fromkeys([*data.labels, *plan.labels.values()]))
    length = fft.next_fast_len(round(_WINDOWS_PER_SCENE * method.window), real=True)
    count = max(_MIN_SCENES, min(SCENES, session.scaled(SCENES), _MAX_SAMPLES // length))
    rng = session.rng("simulation")

    def defects(crop: Segment, scene: Scene) -> list[Segment]:
        return [
            replace(crop, samples=scene.with_defect(part), label=labels.index(label))
            for part, label in plan.labels.items()
        ]

    def extended(real: Dataset, added: list[Segment]) -> Dataset:
        return replace(real, labels=labels, segments=(*real.segments, *added))

    taught, asked, decoys = [], [], []
    for crop, scene in _scenes(plan, split.train, count, length, rng):
        taught += defects(crop, scene)
        decoys += [replace(crop, samples=scene.with_decoy()) for _ in range(_DECOYS_PER_SCENE)]
    for crop, scene in _scenes(plan, split.held, round(count * HELD_SHARE), length, rng):
        asked += defects(crop, scene)

    method = _with_draws(method, plan, replace(data.holding(decoys), labels=("decoy",)))
    method = with_pace_first(method, labels, plan.real_faults)
    bases = split.bases + (split.bases[HEALTHY],) * (len(labels) - len(data.labels))
    split = Split(extended(split.train, taught), extended(split.held, asked), bases)
    return method, extended(data, taught + asked), split


def _scenes(
    plan: Plan, data: Dataset, count: int, length: int, rng: np.random.Generator
) -> Iterator[tuple[Segment, Scene]]:
    """Random crops of the healthy signal, and a scene for each."""
    for healthy in data.pick(np.full(count, HEALTHY), rng):
        start = int(rng.integers(max(len(healthy.samples) - length, 0) + 1))
        rpm = healthy.rpm or plan.rpm
        crop = replace(healthy.part(start, start + length), recording=RECORDING, rpm=rpm)
        yield crop, Scene(crop.samples, data.rate, rpm, plan.orders, rng)


def _with_draws(method: Method, plan: Plan, decoys: Dataset) -> Method:
    draw = method.draw
    if isinstance(draw, Variation):
        draw = AtTellableSpeeds(AMPLE)
    draw = WithRipple(draw, plan)
    strangers = method.strangers and WithDecoys(method.strangers, decoys, draw)
    return replace(method, draw=draw, strangers=strangers)
