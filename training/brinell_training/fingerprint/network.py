"""The default classifier: small enough to cost next to nothing beside its transform."""

import torch
from torch import Tensor, nn


class Perceptron(nn.Module):
    """It learns one more class than it serves: strangers, whose log odds are the novelty."""

    def __init__(self, classes: int, inputs: int, width: int = 128) -> None:
        super().__init__()
        self.hidden = nn.Sequential(
            nn.Linear(inputs, width, bias=False),
            nn.BatchNorm1d(width),
            nn.ReLU(),
            nn.Linear(width, width),
            nn.ReLU(),
        )
        self.known = nn.Linear(width, classes)
        self.strange = nn.Linear(width, 1)

    def forward(self, features: Tensor) -> Tensor | tuple[Tensor, Tensor]:
        hidden = self.hidden(features)
        logits, strange = self.known(hidden), self.strange(hidden)
        if self.training:
            return torch.cat([logits, strange], dim=1)
        return logits, strange[:, 0] - logits.amax(dim=1)
