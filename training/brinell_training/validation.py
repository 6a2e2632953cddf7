"""Judging networks on held-aside signal under changed speed and noise.

Left as it is, scarce held-aside signal gives every network a perfect score.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from torch import nn

from brinell.arrays import Floats, Ints
from brinell.diagnosis.card import Calibration
from brinell.diagnosis.evaluation import Confusion
from brinell_export.scoring import score_features
from brinell_training.dataset import Samples
from brinell_training.method import Task
from brinell_training.physical.variation import Variation

STRESS = Variation(
    speed_share=0.5, max_speed_ratio=1.5, mounting_db=3.0, swell_db=2.0, snr_db=(0.0, 20.0)
)
TIE_ERRORS = 2.0  # standard errors of the difference in log loss
TIE_LOSS = 0.01
_WINDOWS = 1500
_MIN_PER_CLASS = 30
_TEMPERATURES = (0.5, 10.0)
_FAMILIAR_SHARE = 0.98  # of single held-aside windows, which scatter more than measurements


def stressed(held: Task) -> Samples:
    rng = held.session.rng("validation")
    each = max(_MIN_PER_CLASS, _WINDOWS // held.classes)
    return held.draw(np.tile(np.arange(held.classes), each), rng, STRESS)


@dataclass(frozen=True)
class Trial:
    """A network, and how it fared on the stressed samples."""

    network: nn.Module
    calibration: Calibration
    losses: Floats  # by sample, once calibrated
    accuracy: float

    @classmethod
    def of(cls, network: nn.Module, task: Task, samples: Samples) -> Self:
        scores = score_features(network, samples.features)
        temperature = minimize_scalar(
            lambda t: _losses(scores.logits / t, samples.labels).mean(), bounds=_TEMPERATURES
        ).x
        limit = max(0.0, float(np.quantile(scores.novelty, _FAMILIAR_SHARE)))
        calibration = Calibration(
            temperature=temperature, max_novelty=limit if task.method.strangers else None
        )
        confusion = Confusion.of(task.data.labels, samples.labels, scores.logits.argmax(axis=1))
        losses = _losses(scores.logits / temperature, samples.labels)
        return cls(network, calibration, losses, confusion.balanced_accuracy)

    @property
    def log_loss(self) -> float:
        return float(self.losses.mean())

    def beats(self, other: "Trial") -> bool:
        """Whether its log loss is lower by more than a tie."""
        lead = other.losses - self.losses
        return bool(lead.mean() > max(TIE_LOSS, TIE_ERRORS * lead.std() / len(lead) ** 0.5))


def _losses(logits: Floats, labels: Ints) -> Floats:
    return np.asarray(-log_softmax(logits, axis=1)[np.arange(len(labels)), labels])
