"""Whether generated samples are fit to train on, judged by real ones that the GAN never saw."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import pairwise_distances_argmin_min

from brinell.arrays import Floats
from brinell.diagnosis.evaluation import Confusion
from brinell_training.dataset import Samples
from brinell_training.method import Task

MAX_ACCURACY_LOSS = 0.05
MAX_COPIES = 0.05
MIN_SPREAD = 0.25
COPY_DISTANCE = 1 / 3  # of the usual distance from a held-aside sample to its nearest in training
_PER_CLASS = 300
_MAX_DIMENSIONS = 512
_SHRINKAGE = 0.1
_SHIFTS = 16  # between one counted window and the next
_MAX_SHIFTED = 1000


@dataclass(frozen=True)
class Check:
    generated_accuracy: float  # of a linear classifier trained on generated samples alone
    real_accuracy: float  # of the same classifier trained on the real ones
    copies: float  # the share of generated samples that all but repeat a training sample
    spread: float  # variation within a class, as a share of the real samples'

    @property
    def failures(self) -> list[str]:
        findings = {
            f"a classifier trained on them scores {self.generated_accuracy:.1%}, against "
            f"{self.real_accuracy:.1%} when trained on real samples": (
                self.generated_accuracy >= self.real_accuracy - MAX_ACCURACY_LOSS
            ),
            f"{self.copies:.0%} of them are copies of training samples": self.copies <= MAX_COPIES,
            f"they vary only {self.spread:.0%} as much as real samples": self.spread >= MIN_SPREAD,
        }
        return [finding for finding, passed in findings.items() if not passed]


def check_samples(task: Task, generated: Samples, held: Samples) -> Check:
    generated, real, held = (
        each.leading(task.method.learned)
        for each in (thinned(generated, _PER_CLASS), task.real, held)
    )
    classes = np.unique(generated.labels)
    # A GAN may leave plentiful classes alone; the classifier still has to know them.
    few = thinned(real, _PER_CLASS)
    teaching = generated + few[~np.isin(few.labels, classes)]
    copied, spreads = [], []
    for label in classes:
        fake, seen, unseen = (_flat(samples.of(label)) for samples in (generated, real, held))
        copied.append(_copied(fake, np.concatenate([seen, _shifted(task, label)]), unseen))
        spreads.append(_spread(fake, seen, unseen))
    return Check(
        generated_accuracy=_probe(task, teaching, held),
        real_accuracy=_probe(task, few, held),
        copies=float(np.concatenate(copied).mean()),
        spread=float(np.median(spreads)),
    )


def thinned(samples: Samples, limit: int, classes: Sequence[int] | None = None) -> Samples:
    """At most `limit` evenly spaced samples of each class, or of each of `classes`."""
    groups = [
        np.flatnonzero(samples.labels == each) for each in classes or np.unique(samples.labels)
    ]
    rows = [
        each[np.linspace(0, len(each) - 1, min(len(each), limit), dtype=int)] for each in groups
    ]
    return samples[np.concatenate(rows)]


def describe(features: Floats) -> Floats:
    """A short vector for each sample. Images are summarised over time, their last axis."""
    if features.ndim > 2:
        features = np.concatenate([features.mean(axis=-1), features.std(axis=-1)], axis=1)
    rows = _flat(features)
    starts = np.arange(0, rows.shape[1], -(-rows.shape[1] // _MAX_DIMENSIONS))
    return np.asarray(np.add.reduceat(rows, starts, axis=1))


def _probe(task: Task, teaching: Samples, held: Samples) -> float:
    rows = describe(teaching.features[:, task.method.ignored :]).astype(np.float64)
    # Twice over with a trace of noise, so that lone or identical samples have a covariance too.
    noise = np.random.default_rng(0).normal(0, 1e-6, (2 * len(rows), rows.shape[1]))
    probe = LinearDiscriminantAnalysis("lsqr", _SHRINKAGE, np.full(task.classes, 1 / task.classes))
    probe.fit(np.tile(rows, (2, 1)) + noise, np.tile(teaching.labels, 2))
    predicted = probe.predict(describe(held.features[:, task.method.ignored :]))
    return Confusion.of(task.data.labels, held.labels, predicted).balanced_accuracy


def _shifted(task: Task, label: int) -> Floats:
    """Training windows at a fine hop, since a GAN that is fed fresh crops could copy any."""
    data = task.data.holding(task.data.of_class(label))
    hop = max(1, task.method.hop // _SHIFTS)
    samples = task.transform(data.tile(task.method.window, hop, _MAX_SHIFTED))
    return _flat(samples.leading(task.method.learned).features)


def _copied(generated: Floats, real: Floats, held: Floats) -> np.ndarray:
    nearest, usual = (pairwise_distances_argmin_min(each, real)[1] for each in (generated, held))
    return np.asarray(nearest <= COPY_DISTANCE * np.median(usual))


def _spread(generated: Floats, real: Floats, held: Floats) -> float:
    reference = real if len(real) > 1 else np.concatenate([real, held])
    return float(np.sqrt(generated.var(axis=0).sum() / (reference.var(axis=0).sum() + 1e-30)))


def _flat(features: Floats) -> Floats:
    return features.reshape(len(features), -1)
