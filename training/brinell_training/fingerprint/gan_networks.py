"""The two sides of the normal-to-fault GAN."""

import torch
from torch import Tensor, nn

_NOISE = 16
_LEAK = 0.2


class Generator(nn.Module):
    """A healthy fingerprint, a class and a speed to the fingerprint of that fault.

    It starts as the class's mean, moved by half of whatever sets this healthy window apart.
    """

    means: Tensor
    spreads: Tensor

    def __init__(self, means: Tensor, spreads: Tensor, healthy_label: int, width: int) -> None:
        super().__init__()
        classes, size = means.shape
        self.healthy_label = healthy_label
        self.register_buffer("means", means)
        self.register_buffer("spreads", spreads)
        self.label = nn.Embedding(classes, width)
        self.read = nn.Linear(_NOISE + 1, width)
        self.write = nn.Sequential(
            nn.LeakyReLU(_LEAK),
            nn.Linear(width, width),
            nn.LeakyReLU(_LEAK),
            nn.Linear(width, size),
        )
        self.carry = nn.Parameter(torch.full_like(means, 0.5))
        self.grain = nn.Parameter(torch.full_like(means, 0.5))

    def forward(self, healthy: Tensor, labels: Tensor, speeds: Tensor) -> Tensor:
        noise = torch.randn(len(labels), _NOISE, device=labels.device)
        hidden = self.read(torch.cat([noise, speeds[:, None]], dim=1)) + self.label(labels)
        own = self.write(hidden) + self.grain[labels] * torch.randn_like(healthy)
        carried = self.carry[labels] * (healthy - self.means[self.healthy_label])
        # The rhythm lies where the healthy window's does: on the order or the frequency axis.
        fault: Tensor = self.means[labels] + carried + self.spreads[labels] * own
        return fault * (healthy != 0)


class Critic(nn.Module):
    """Conditioned by projection (Miyato and Koyama, 2018)."""

    def __init__(self, classes: int, size: int, width: int) -> None:
        super().__init__()
        self.hidden = nn.Sequential(
            nn.Linear(size + 1, width),
            nn.LeakyReLU(_LEAK),
            nn.Linear(width, width),
            nn.LeakyReLU(_LEAK),
        )
        self.score = nn.Linear(width, 1)
        self.label = nn.Embedding(classes, width)
        nn.init.zeros_(self.label.weight)

    def forward(self, features: Tensor, labels: Tensor, speeds: Tensor) -> Tensor:
        hidden = self.hidden(torch.cat([features, speeds[:, None]], dim=1))
        scores: Tensor = self.score(hidden)[:, 0] + (hidden * self.label(labels)).sum(dim=1)
        return scores
