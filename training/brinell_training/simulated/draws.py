"""What changes about the windows that a classifier learns from, when defects are simulated."""

from dataclasses import dataclass, replace

import numpy as np

from brinell.arrays import Ints
from brinell_training.dataset import Dataset, Windows
from brinell_training.method import Draw
from brinell_training.physical.variation import Variation
from brinell_training.simulated.plan import HEALTHY, Plan

_MAX_RIPPLE = 0.15  # of the amplitude
_DECOY_SHARE = 0.7  # of the strangers


@dataclass(frozen=True)
class AtTellableSpeeds:
    """The usual variation, except that a window with no rpm keeps the speed of its recording.

    At an unknown speed, one part's pace could be any other's.
    """

    usual: Variation

    def __call__(
        self, data: Dataset, labels: Ints, length: int, rng: np.random.Generator
    ) -> Windows:
        samples = np.empty((len(labels), length), np.float32)
        rpm = np.empty(len(labels), np.float32)
        untold = rng.random(len(labels)) < self.usual.no_rpm_share
        for rows, variation in (
            (untold, replace(self.usual, no_rpm_share=1.0, speed_share=0.0)),
            (~untold, replace(self.usual, no_rpm_share=0.0)),
        ):
            if rows.any():
                windows = variation(data, labels[rows], length, rng)
                samples[rows], rpm[rows] = windows.samples, windows.rpm
        return Windows(samples, labels, rpm)


@dataclass(frozen=True)
class WithRipple:
    """The usual windows, with the faint ripple that passing balls cause in sound bearings too."""

    usual: Draw
    plan: Plan

    def __call__(
        self, data: Dataset, labels: Ints, length: int, rng: np.random.Generator
    ) -> Windows:
        windows = self.usual(data, labels, length, rng)
        speeds = np.nan_to_num(windows.rpm, nan=self.plan.rpm) / np.float32(60 * data.rate)
        turns = speeds[:, None] * np.arange(length, dtype=np.float32)
        gains = np.ones_like(turns)
        for order in filter(None, (self.plan.orders.bpfo, self.plan.orders.bpfi)):
            depths, phases = rng.random((2, len(labels), 1), np.float32)
            gains += _MAX_RIPPLE * depths**2 * np.cos(2 * np.pi * (order * turns + phases))
        return replace(windows, samples=windows.samples * gains)


@dataclass(frozen=True)
class WithDecoys:
    """The usual strangers, and decoys that are drawn in the same way as the defects."""

    usual: Draw
    decoys: Dataset
    draw: Draw

    def __call__(
        self, data: Dataset, labels: Ints, length: int, rng: np.random.Generator
    ) -> Windows:
        # Made of healthy signal alone: a defect that rings another structure is here no stranger.
        healthy = replace(data.holding(data.of_class(HEALTHY)), labels=data.labels[:1])
        count = round(len(labels) * _DECOY_SHARE)
        decoys = self.draw(self.decoys, np.zeros_like(labels[:count]), length, rng)
        usual = self.usual(healthy, labels[count:], length, rng)
        samples = np.concatenate([decoys.samples, usual.samples])
        return Windows(samples, labels, np.concatenate([decoys.rpm, usual.rpm]))
