"""The default classifier: small enough to cost next to nothing beside its transform."""

import torch
from torch import Tensor, nn

from brinell.signal.fingerprint import IMPULSIVENESS_FEATURES

_SPECTRUM_NOISE = 0.4  # about the chance scatter of a band's log power
_OTHER_NOISE = 0.1
_NO_RHYTHM_SHARE = 0.2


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
        # A fault that strikes only now and then shows its rhythm in only some windows.
        rhythm = slice(self.bands + IMPULSIVENESS_FEATURES, None)
        hidden = torch.rand_like(features[:, :1]) < _NO_RHYTHM_SHARE
        blurred[:, rhythm] -= features[:, rhythm] * hidden
        return blurred


class Perceptron(nn.Module):
    """It learns one more class than it serves: strangers, whose log odds are the novelty."""

    def __init__(self, classes: int, inputs: int, bands: int, width: int = 128) -> None:
        super().__init__()
        self.hidden = nn.Sequential(Blur(bands), *hidden_layers(inputs, width))
        self.known = nn.Linear(width, classes)
        self.strange = nn.Linear(width, 1)

    def forward(self, features: Tensor) -> Tensor | tuple[Tensor, Tensor]:
        hidden = self.hidden(features)
        return with_strangers(self.known(hidden), self.strange(hidden), self.training)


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
