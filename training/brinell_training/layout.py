"""How convolutional networks lie in memory."""

import torch
from torch import nn


def use_channels_last(network: nn.Module) -> None:
    """A CPU then trains the same convolutions sooner, as it need not reorder their data."""
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d):
            layer.weight.data = layer.weight.data.to(memory_format=torch.channels_last)
