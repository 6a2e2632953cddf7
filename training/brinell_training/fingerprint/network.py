"""The default classifier: small enough to cost next to nothing beside its transform."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from brinell.diagnosis.verdict import NORMAL
from brinell.signal.fingerprint import IMPULSIVENESS_FEATURES
from brinell_training.fingerprint.reach import Reach
from brinell_training.method import Task
from brinell_training.physical.variation import SCARCE, Variation

_SPECTRUM_NOISE = 0.2
_OTHER_NOISE = 0.1
_NO_RHYTHM_SHARE = 0.2
_SPLICED_SHARE = 0.7
_MAX_SPLICE = 0.4  # of the spectrum
_REACH_WINDOWS = 1000  # of each class
_MIN_REACH_WINDOWS = 200
# Shares of single, much varied windows; a measurement's mean scatters far less. A faint new fault
# lies near the healthy class, and to call it healthy is the worst mistake.
_FAULT_REACH = 0.95
_HEALTHY_REACH = 0.8


class Blur(nn.Module):
    """Hides, in training, the chance details of a few windows, which would be learned by heart."""

    def __init__(self, bands: int) -> None:
        super().__init__()
        self.bands = bands

    def forward(self, features: Tensor) -> Tensor:
        if not self.training:
            return features
        noise = torch.randn_like(features)
        noise[:, : self.bands] *= _SPECTRUM_NOISE / _OTHER_NOISE
        blurred = features.add(noise, alpha=_OTHER_NOISE)
        # With a stretch of another sample's spectrum spliced in, no one stretch can decide alone.
        spectra = blurred[:, : self.bands]
        start, width, chance = torch.rand(3, len(features), 1, device=features.device)
        places = (torch.arange(self.bands, device=features.device) / self.bands + start) % 1
        spliced = (places < _MAX_SPLICE * width) & (chance < _SPLICED_SHARE)
        partners = torch.randperm(len(features), device=features.device)
        blurred[:, : self.bands] = torch.where(spliced, spectra[partners], spectra)
        # A fault that strikes only now and then shows its rhythm in only some windows.
        rhythm = slice(self.bands + IMPULSIVENESS_FEATURES, None)
        hidden = torch.rand_like(features[:, :1]) < _NO_RHYTHM_SHARE
        blurred[:, rhythm] -= features[:, rhythm] * hidden
        return blurred


class Perceptron(nn.Module):
    """It learns one more class than it serves: strangers.

    The novelty is their log odds, or those of lying out of the best class's reach, if greater.
    """

    def __init__(self, classes: int, inputs: int, bands: int, width: int = 128) -> None:
        super().__init__()
        self.hidden = nn.Sequential(Blur(bands), *hidden_layers(inputs - 1, width))
        self.known = nn.Linear(width, classes)
        self.strange = nn.Linear(width, 1)
        self.reach = Reach(classes, inputs, bands)

    def forward(self, features: Tensor) -> Tensor | tuple[Tensor, Tensor]:
        hidden = self.hidden(features[:, :-1])  # the speed could give the class away
        outputs = with_strangers(self.known(hidden), self.strange(hidden), self.training)
        if isinstance(outputs, Tensor):
            return outputs
        logits, novelty = outputs
        return logits, novelty.maximum(self.reach(features, logits.argmax(dim=1)))


def measure_reach(network: nn.Module, task: Task) -> None:
    """Under physical variation even if fitting had none, since any other day would be out of it."""
    assert isinstance(network, Perceptron)
    session, rng = task.session, task.session.rng("reach")
    count = max(_MIN_REACH_WINDOWS, min(_REACH_WINDOWS, session.scaled(_REACH_WINDOWS)))
    variation = task.method.draw if isinstance(task.method.draw, Variation) else SCARCE
    for label, name in enumerate(task.data.labels):
        varied = task.draw(np.full(count, label), rng, replace(variation, no_rpm_share=0.5))
        network.reach.measure(
            label,
            session.tensor(varied.features),
            session.tensor(task.real.of(label)),
            inside=_HEALTHY_REACH if name == NORMAL else _FAULT_REACH,
        )


def hidden_layers(inputs: int, width: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(inputs, width, bias=False),
        nn.BatchNorm1d(width),
        nn.ReLU(),
        nn.Linear(width, width),
        nn.ReLU(),
    )


def with_strangers(
    logits: Tensor, strange: Tensor, training: bool
) -> Tensor | tuple[Tensor, Tensor]:
    """One more logit in training, and otherwise the logits and the novelty."""
    if training:
        return torch.cat([logits, strange], dim=1)
    return logits, strange[:, 0] - logits.amax(dim=1)
