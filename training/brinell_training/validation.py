"""Comparing and calibrating networks on held-aside signal.

Left as it is, scarce held-aside signal gives every network a perfect score, so it is varied.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from torch import nn

from brinell.arrays import Floats, Ints
from brinell.diagnosis.card import Calibration
from brinell.diagnosis.evaluation import Confusion
from brinell_export.scoring import score_features
from brinell_training.dataset import Samples
from brinell_training.method import Draw, Task
from brinell_training.physical.variation import Variation

STRESS = Variation(
    speed_share=0.5,
    max_speed_ratio=1.5,
    mounting_db=3.0,
    swell_db=2.0,
    noise_share=0.6,
    snr_db=(0.0, 20.0),
)
TIE_ERRORS = 2.0  # standard errors of the difference in log loss
TIE_LOSS = 0.01
_WINDOWS = 1500
_MIN_PER_CLASS = 30
_TEMPERATURES = (0.5, 50.0)


@dataclass(frozen=True)
class Trial:
    """A network, and how it fared under changed speed and noise."""

    network: nn.Module
    losses: Floats  # by window, at the temperature that suits the network best
    accuracy: float

    @property
    def log_loss(self) -> float:
        return float(self.losses.mean())


@dataclass(frozen=True)
class Contest:
    """The same recipe with the GAN and without it."""

    with_gan: Trial
    without_gan: Trial

    @property
    def margin(self) -> float:
        """The largest difference in log loss that counts as a tie."""
        differences = self.with_gan.losses - self.without_gan.losses
        return max(TIE_LOSS, TIE_ERRORS * float(differences.std()) / len(differences) ** 0.5)

    @property
    def gan_loses(self) -> bool:
        return self.with_gan.log_loss > self.without_gan.log_loss + self.margin

    @property
    def gan_wins(self) -> bool:
        return self.with_gan.log_loss < self.without_gan.log_loss - self.margin

    @property
    def scores(self) -> dict[str, float]:
        return {
            "log_loss_with_gan": self.with_gan.log_loss,
            "log_loss_without_gan": self.without_gan.log_loss,
        }


@dataclass(frozen=True)
class Validation:
    held: Task

    def trial(self, network: nn.Module) -> Trial:
        labels = self._stressed.labels
        logits = score_features(network, self._stressed.features).logits
        confusion = Confusion.of(self.held.data.labels, labels, logits.argmax(axis=1))
        losses = _losses(logits / best_temperature(logits, labels), labels)
        return Trial(network, losses, confusion.balanced_accuracy)

    def calibration(self, network: nn.Module) -> Calibration:
        """Under the changes that the network was trained to bear."""
        samples = self._draw(self.held.method.draw)
        scores = score_features(network, samples.features)
        temperature = best_temperature(scores.logits, samples.labels)
        if not self.held.method.strangers:
            return Calibration(temperature=temperature)
        limit = max(0.0, float(np.quantile(scores.novelty, self.held.method.familiar_share)))
        return Calibration(temperature=temperature, max_novelty=limit)

    @cached_property
    def _stressed(self) -> Samples:
        return self._draw(STRESS)

    def _draw(self, how: Draw) -> Samples:
        held = self.held
        each = max(_MIN_PER_CLASS, min(_WINDOWS, held.session.scaled(_WINDOWS)) // held.classes)
        labels = np.tile(np.arange(held.classes), each)
        return held.draw(labels, held.session.rng("validation"), how)


def best_temperature(logits: Floats, labels: Ints) -> float:
    """Temperature scaling (Guo et al., 2017)."""
    found = minimize_scalar(lambda t: _losses(logits / t, labels).mean(), bounds=_TEMPERATURES)
    return float(found.x)


def _losses(logits: Floats, labels: Ints) -> Floats:
    return np.asarray(-log_softmax(logits, axis=1)[np.arange(len(labels)), labels])
