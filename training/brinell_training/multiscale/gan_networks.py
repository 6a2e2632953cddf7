"""The generator and critic of one scale of MS-PGAN. One pair serves all fault classes.

Both work on spectra that are standardised by class and bin.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn

_WIDTHS = (2, 4, 2, 1)  # of the generator's hidden layers, times the base width; the critic mirrors
_LENGTHS = (5, 12, 24, 50)
_KERNELS = (4, 2, 4)  # with stride 2, these turn each length into the next
_SLOPE = 0.2


class Generator(nn.Module):
    """A source spectrum and a class to a spectrum of that class.

    The first and last layers span the whole spectrum, so they are written as linear layers.
    """

    def __init__(self, length: int, classes: int, width: int) -> None:
        super().__init__()
        channels = [width * each for each in _WIDTHS]
        self.entry = nn.Linear(length, channels[0] * _LENGTHS[0])
        self.label = nn.Embedding(classes, channels[0] * _LENGTHS[0])
        layers: list[nn.Module] = [nn.Unflatten(1, (channels[0], _LENGTHS[0]))]
        for (inputs, outputs), kernel in zip(pairwise(channels), _KERNELS, strict=True):
            layers += [
                nn.BatchNorm1d(inputs),
                nn.ReLU(),
                nn.ConvTranspose1d(inputs, outputs, kernel, stride=2, bias=False),
            ]
        last = nn.Linear(channels[-1] * _LENGTHS[-1], length)
        self.body = nn.Sequential(
            *layers, nn.BatchNorm1d(channels[-1]), nn.ReLU(), nn.Flatten(), last
        )
        nn.init.zeros_(last.weight)
        nn.init.zeros_(last.bias)
        self.carry = nn.Parameter(torch.ones(length))

    def forward(self, source: Tensor, labels: Tensor) -> Tensor:
        # The narrow body cannot pass on the variation of single bins, so a shortcut does.
        change: Tensor = self.body(self.entry(source) + self.label(labels))
        return self.carry * source + change


class Critic(nn.Module):
    """A linear score and no batch norm, as a gradient penalty requires."""

    def __init__(self, length: int, classes: int, width: int) -> None:
        super().__init__()
        channels = [width * each for each in reversed(_WIDTHS)]
        layers: list[nn.Module] = [
            nn.Linear(length, channels[0] * _LENGTHS[-1]),
            nn.Unflatten(1, (channels[0], _LENGTHS[-1])),
        ]
        for (inputs, outputs), kernel in zip(pairwise(channels), reversed(_KERNELS), strict=True):
            layers += [nn.LeakyReLU(_SLOPE), nn.Conv1d(inputs, outputs, kernel, stride=2)]
        self.body = nn.Sequential(*layers, nn.LeakyReLU(_SLOPE), nn.Flatten())
        self.score = nn.Linear(channels[-1] * _LENGTHS[0], 1)
        self.label = nn.Parameter(torch.zeros(classes, channels[-1] * _LENGTHS[0]))

    def forward(self, spectra: Tensor, labels: Tensor) -> Tensor:
        # The class enters by projection (Miyato and Koyama, 2018).
        hidden = self.body(spectra)
        score: Tensor = self.score(hidden)[:, 0] + (self.label[labels] * hidden).sum(dim=1)
        return score
