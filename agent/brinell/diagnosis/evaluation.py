"""Scoring a model on labelled recordings, through the agent's own classifier."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from brinell.arrays import Floats, Ints
from brinell.diagnosis.classifier import Classifier
from brinell.diagnosis.verdict import UNKNOWN, Refusal
from brinell.errors import BrinellError
from brinell.ingest.manifest import Entry
from brinell.ingest.segmenter import measurements

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Confusion:
    labels: tuple[str, ...]
    counts: Ints  # true class x predicted class

    @classmethod
    def of(cls, labels: tuple[str, ...], truth: Ints, predicted: Ints) -> Self:
        size = len(labels)
        return cls(labels, np.bincount(truth * size + predicted, None, size**2).reshape(size, size))

    @property
    def support(self) -> Ints:
        return np.asarray(self.counts.sum(axis=1))

    @property
    def recall(self) -> Floats:
        return np.asarray(self.counts.diagonal() / np.maximum(self.support, 1))

    @property
    def precision(self) -> Floats:
        return np.asarray(self.counts.diagonal() / np.maximum(self.counts.sum(axis=0), 1))

    @property
    def balanced_accuracy(self) -> float:
        return float(self.recall[self.support > 0].mean())

    @property
    def mean_precision(self) -> float:
        return float(self.precision[self.support > 0].mean())


@dataclass(frozen=True)
class Evaluation:
    confusion: Confusion  # of single windows; a class that the model lacks has no recall
    measurements: int  # each channel counts as one
    unknown_share: float


def evaluate(classifier: Classifier, entries: Sequence[Entry]) -> Evaluation:
    known = classifier.card.labels
    spellings = {label.casefold(): label for label in known}
    names = [spellings.get(entry.label.casefold(), entry.label) for entry in entries]
    labels = tuple(dict.fromkeys([*known, *names]))
    if foreign := labels[len(known) :]:
        log.warning("the model lacks these classes, which score 0: %s", ", ".join(foreign))
    counts = np.zeros((len(labels), len(labels)), np.int64)
    opinions: Counter[str] = Counter()
    for entry, name in zip(entries, names, strict=True):
        row = counts[labels.index(name)]
        refusal = None
        for measurement in measurements(entry.frames()):
            (channels,) = classifier.score([measurement])
            if isinstance(channels, Refusal):
                refusal = channels
                opinions[UNKNOWN] += len(measurement.samples)
                continue
            for scores in channels:
                row += np.bincount(scores.logits.argmax(axis=1), minlength=len(labels))
                opinions[classifier.opinion(scores).label] += 1
        if refusal:
            log.warning("%s is not fully scored: %s", entry.path, refusal.reason)
    if not counts.any():
        raise BrinellError("the model could score none of these recordings")
    total = opinions.total()
    return Evaluation(Confusion(labels, counts), total, opinions[UNKNOWN] / total)
