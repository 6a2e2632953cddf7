"""How far a fingerprint lies from all that a class has shown, which tells a new fault."""

import numpy as np
import torch
from scipy import fft
from torch import Tensor, nn

from brinell.arrays import Floats
from brinell.signal.fingerprint import (
    ENVELOPE_BANDS,
    IMPULSIVENESS_FEATURES,
    RHYTHM_FEATURES,
    RHYTHM_STEPS,
)
from brinell_training.fingerprint.layout import Layout

_OUTLINE_TERMS = 24  # of the spectrum's cosine series; finer detail changes with the load
_SHRINKAGE = 0.03
_SPEED_ALLOWANCE = 2.0  # the reach grows with this power of the ratio to a recorded speed
_UNTOLD_RATIO = 1.2  # that is allowed for where no speed is given
_LOG_ODDS = 8.0  # for each factor of e in the squared distance
_TINY = 1e-6


class Reach(nn.Module):
    """The Mahalanobis distance of a short summary from a class, as log odds of lying outside it.

    A class has two Gaussians: for windows without a speed, and with one. Until they are measured,
    everything lies inside.
    """

    outline: Tensor
    pooling: Tensor
    centres: Tensor
    whitening: Tensor
    slowest: Tensor
    fastest: Tensor

    def __init__(self, classes: int, layout: Layout) -> None:
        super().__init__()
        self.layout = layout
        cosines = fft.dct(np.eye(layout.bands, dtype=np.float32), norm="ortho")
        outline, pooling = cosines[:, 1:_OUTLINE_TERMS], _pooling()
        size = outline.shape[1] + pooling.shape[1]
        self.register_buffer("outline", torch.tensor(outline), persistent=False)
        self.register_buffer("pooling", torch.tensor(pooling), persistent=False)
        self.register_buffer("centres", torch.zeros(2 * classes, size))
        self.register_buffer("whitening", torch.zeros(2 * classes, size, size))
        self.register_buffer("slowest", torch.zeros(classes))
        self.register_buffer("fastest", torch.zeros(classes))

    def forward(self, features: Tensor, labels: Tensor) -> Tensor:
        groups, speeds = self._groups(features, labels), features[:, self.layout.speed]
        offsets = self._summary(features) - self.centres.index_select(0, groups)
        whitened = offsets[:, None] @ self.whitening.index_select(0, groups)
        distances = (whitened * whitened).sum(dim=(1, 2))
        # A real change of speed does more to a signal than any imitation of it.
        slowest, fastest = (each.index_select(0, labels) for each in (self.slowest, self.fastest))
        beyond = torch.maximum(slowest - speeds, speeds - fastest).relu()
        return _LOG_ODDS * ((distances + _TINY).log() - _SPEED_ALLOWANCE * beyond)

    def measure(self, label: int, varied: Tensor, recorded: Tensor, inside: float) -> None:
        """From a class's features under physical variation, and as they were recorded.

        The share `inside` of the varied ones lie within the reach.
        """
        self.slowest[label], self.fastest[label] = recorded[:, self.layout.speed].aminmax()
        groups = self._groups(varied, torch.tensor(label))
        for group in set(groups.tolist()):
            summaries = self._summary(varied[groups == group])
            self.centres[group] = summaries.mean(dim=0)
            allowance = 1 if group % 2 else _UNTOLD_RATIO ** (_SPEED_ALLOWANCE / 2)
            self.whitening[group] = _whitening(summaries - self.centres[group], inside) / allowance

    def _summary(self, features: Tensor) -> Tensor:
        spectrum, impacts = features[:, self.layout.spectrum], features[:, self.layout.impacts]
        return torch.cat([spectrum @ self.outline, impacts @ self.pooling], dim=1)

    def _groups(self, features: Tensor, labels: Tensor) -> Tensor:
        has_speed = features[:, self.layout.by_order].amax(dim=1) > 0
        return 2 * labels + has_speed


def _pooling() -> Floats:
    """Keeps the impulsiveness, and sums the rhythm over its places, bands and pairs of steps."""
    steps = np.tile(np.arange(RHYTHM_STEPS), ENVELOPE_BANDS)
    steps = np.append(steps, RHYTHM_STEPS + np.arange(RHYTHM_FEATURES - len(steps)))
    columns = np.append(
        np.arange(IMPULSIVENESS_FEATURES), IMPULSIVENESS_FEATURES + np.tile(steps // 2, 2)
    )
    pooling = np.zeros((len(columns), columns.max() + 1), np.float32)
    pooling[np.arange(len(columns)), columns] = 1
    return np.asarray(pooling / np.sqrt(pooling.sum(axis=0)))


def _whitening(offsets: Tensor, inside: float) -> Tensor:
    """The map under which the class's limit is the unit sphere."""
    count, size = offsets.shape
    ridge = _SHRINKAGE * torch.eye(size, device=offsets.device)
    variances, axes = torch.linalg.eigh(offsets.T @ offsets / count + ridge)
    whitening: Tensor = axes / variances.sqrt()
    distances = (offsets @ whitening).square().sum(dim=1)
    left_out = distances / (1 - distances / count)  # each as if it had no part in the covariance
    return whitening / (left_out.quantile(inside) + _TINY).sqrt()
