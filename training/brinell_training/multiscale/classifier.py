"""MACNN-BiLSTM: a CNN and a BiLSTM for each scale, fused by attention."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from brinell_training.layout import use_channels_last
from brinell_training.multiscale.scales import LENGTHS

_KERNEL = 5
_BIN_SPREAD = 0.5
_BIN_DROPOUT = 0.2  # so that no class rests on a few bins


class MacnnBiLstm(nn.Module):
    def __init__(self, classes: int, channels: int, pool: int) -> None:
        super().__init__()
        self.entry = nn.Sequential(
            nn.BatchNorm1d(sum(LENGTHS), affine=False), nn.Dropout(_BIN_DROPOUT)
        )
        self.branches = nn.ModuleList(_Branch(length, channels, pool) for length in LENGTHS)
        width = len(LENGTHS) * 2 * channels
        self.scale_attention = nn.Linear(width, len(LENGTHS))
        self.head = nn.Linear(width, classes)
        use_channels_last(self)

    def forward(self, features: Tensor) -> Tensor:
        scales = self.entry(features).split(list(LENGTHS), dim=1)
        summaries = torch.stack(
            [branch(scale) for branch, scale in zip(self.branches, scales, strict=True)], dim=1
        )
        weights = self.scale_attention(summaries.flatten(1)).softmax(dim=1) * len(LENGTHS)
        logits: Tensor = self.head((weights[:, :, None] * summaries).flatten(1))
        return logits


class _Branch(nn.Module):
    def __init__(self, length: int, channels: int, pool: int) -> None:
        super().__init__()
        self.pool = pool
        self.first = _block(1, channels)
        # Convolutions and pooling cannot tell one frequency from another; these let them.
        self.bin_gain = nn.Parameter(torch.randn(channels, 1, length) * _BIN_SPREAD)
        self.bin_offset = nn.Parameter(torch.randn(channels, 1, length) * _BIN_SPREAD)
        self.rest = nn.Sequential(_block(channels, channels), _block(channels, channels))
        self.lstm = nn.LSTM(channels, channels, bidirectional=True)
        self.attention = nn.Linear(2 * channels, 1)

    def forward(self, spectrum: Tensor) -> Tensor:
        spectrum = spectrum[:, None, None]
        first = self.first(spectrum) + self.bin_gain * spectrum + self.bin_offset
        # The activation never falls, so it gives the same after pooling as before, for less work.
        pooled = functional.max_pool2d(self.rest(first) + first, (1, self.pool))
        memory: Tensor = self.lstm(functional.leaky_relu(pooled)[:, :, 0].permute(2, 0, 1))[0]
        weights: Tensor = self.attention(memory).softmax(dim=0)
        return (weights * memory).sum(dim=0)


def _block(inputs: int, outputs: int) -> nn.Module:
    """A 1-D convolution written as 2-D, for which onnxruntime has faster kernels."""
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, (1, _KERNEL), padding=(0, _KERNEL // 2), bias=False),
        nn.BatchNorm2d(outputs),
        nn.LeakyReLU(),
    )
