"""The papers' imbalanced sets, under their own split and under a leak-free one."""

from dataclasses import dataclass, replace

import numpy as np

from brinell.diagnosis.verdict import NORMAL
from brinell.ingest.manifest import read_manifest
from brinell_training.dataset import Dataset
from brinell_training.loading import load_dataset
from tests.support.data import data_folder

RATE = 12_000
LEAKY, LEAK_FREE = "leaky", "leak-free"
SPLITS = (LEAKY, LEAK_FREE)


@dataclass(frozen=True)
class Counts:
    """Windows of one class."""

    normal: int
    fault: int
    test: int


SETS = {
    "A": Counts(800, 400, 200),
    "B": Counts(800, 160, 200),
    "C": Counts(800, 80, 200),
    "D": Counts(800, 40, 200),
    "E": Counts(840, 84, 360),
    "F": Counts(840, 44, 360),
}


def load_rig(rig, window):
    """The scarce task's recordings, whole: the papers' classes, in one condition."""
    entries = read_manifest(data_folder() / rig / "scarce-train.csv")
    return load_dataset([replace(each, start=None, end=None) for each in entries], RATE, window)


def make_set(data: Dataset, counts: Counts, split: str, window: int, hop: int, seed: int):
    """The training and test data. Each window is a segment, so no method can crop new ones."""
    rng = np.random.default_rng(seed)
    total = counts.normal + counts.test
    train, test = [], []
    for label, name in enumerate(data.labels):
        (recording,) = data.of_class(label)
        # A short recording takes a shorter hop. One window is spare, as a gap before the test.
        step = min(hop, (len(recording.samples) - 2 * window) // total)
        starts = np.arange(total) * step
        if split == LEAKY:
            rng.shuffle(starts)
        else:
            starts[-counts.test :] += window
        windows = [recording.part(start, start + window) for start in starts]
        train += windows[: counts.normal if name == NORMAL else counts.fault]
        test += windows[-counts.test :]
    return data.holding(train), data.holding(test)
