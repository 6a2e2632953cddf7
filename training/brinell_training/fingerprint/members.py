"""The committee's networks. Each gives a score to every class, and one more to strangers."""

import torch
from torch import Tensor, nn

from brinell_training.fingerprint.layout import Layout

_OVERLAP = 4  # stretches that hold any one band, away from the ends
_MAX_SPLICE = 0.6  # of the spectrum
_SPLICED_SHARE = 0.7


class Stretches(nn.Module):
    """A perceptron for each of `count` overlapping stretches of the spectrum.

    None sees the level of its stretch, which is what another day or load changes most.
    """

    reading: Tensor

    def __init__(self, outputs: int, bands: int, count: int, width: int = 32) -> None:
        super().__init__()
        size = _OVERLAP * bands // (count + _OVERLAP - 1)
        starts = torch.linspace(0, bands - size, count).round().long()
        self.register_buffer("reading", starts[:, None] + torch.arange(size), persistent=False)
        self.first = nn.Parameter(torch.randn(count, size, width) / (3 * size) ** 0.5)
        self.first_bias = nn.Parameter(torch.zeros(count, 1, width))
        self.last = nn.Parameter(torch.randn(count, width, outputs) / (10 * width) ** 0.5)
        self.last_bias = nn.Parameter(torch.zeros(count, 1, outputs))

    def forward(self, spectra: Tensor) -> Tensor:
        """Stretches x windows x outputs."""
        level_blind = self.first - self.first.mean(dim=1, keepdim=True)
        stretches = spectra.T[self.reading].transpose(1, 2)
        return (stretches @ level_blind + self.first_bias).relu() @ self.last + self.last_bias


class Generalist(nn.Module):
    """A perceptron on the spectrum and the impacts together."""

    def __init__(self, classes: int, layout: Layout, width: int = 128) -> None:
        super().__init__()
        self.bands = layout.bands
        self.hidden = hidden_layers(layout.sound.stop, width)
        self.known = nn.Linear(width, classes)
        self.strange = nn.Linear(width, 1)

    def forward(self, features: Tensor) -> Tensor:
        hidden = self.hidden(self._spliced(features) if self.training else features)
        return torch.cat([self.known(hidden), self.strange(hidden)], dim=1)

    def _spliced(self, features: Tensor) -> Tensor:
        """With a stretch of another sample's spectrum, so that it must heed the impacts too."""
        count, device = len(features), features.device
        spectra, impacts = features[:, : self.bands], features[:, self.bands :]
        start, width, chance = torch.rand(3, count, 1, device=device)
        places = (torch.arange(self.bands, device=device) / self.bands + start) % 1
        spliced = (places < _MAX_SPLICE * width) & (chance < _SPLICED_SHARE)
        partners = spectra[torch.randperm(count, device=device)]
        return torch.cat([torch.where(spliced, partners, spectra), impacts], dim=1)


def stranger_odds(scores: Tensor) -> Tensor:
    """The log odds of a stranger, whose score is the last, against the best class."""
    return scores[:, -1] - scores[:, :-1].amax(dim=1)


def hidden_layer(inputs: int, width: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, width, bias=False), nn.BatchNorm1d(width), nn.ReLU())


def hidden_layers(inputs: int, width: int) -> nn.Sequential:
    return hidden_layer(inputs, width).extend([nn.Linear(width, width), nn.ReLU()])
