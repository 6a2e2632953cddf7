"""Shuffle attention: equations 20 to 22 of the paper."""

import torch
from torch import Tensor, nn
from torch.nn import functional

GROUPS = 4


class ShuffleAttention(nn.Module):
    """In each group, gate half the channels by their mean and half place by place, then shuffle."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        half = channels // (2 * GROUPS)
        self.channel_weight = nn.Parameter(torch.zeros(half, 1))
        self.channel_bias = nn.Parameter(torch.ones(half, 1))
        self.spatial_weight = nn.Parameter(torch.zeros(half, 1))
        self.spatial_bias = nn.Parameter(torch.ones(half, 1))

    def forward(self, maps: Tensor) -> Tensor:
        first, second = torch.unflatten(maps.flatten(2), 1, (GROUPS, 2, -1)).unbind(2)
        pooled = first.mean(dim=-1, keepdim=True)
        # Group norm with a group for each channel.
        normalised = functional.layer_norm(second, second.shape[-1:])
        first = first * torch.sigmoid(self.channel_weight * pooled + self.channel_bias)
        second = second * torch.sigmoid(self.spatial_weight * normalised + self.spatial_bias)
        merged = torch.cat([first, second], dim=2).flatten(1, 2)
        return torch.unflatten(merged, 1, (2, -1)).transpose(1, 2).reshape(maps.shape)
