"""Differentiable views of a scalogram: its colours, its level and its spectrum."""

import torch
from torch import Tensor

from brinell.signal.scalogram import WINDOW, levels

COLOURS = 3


def paint(level: Tensor) -> Tensor:
    """The colour map of `brinell.signal.scalogram.paint`, on images x 1 x rows x columns."""
    thirds = torch.arange(COLOURS, device=level.device).view(COLOURS, 1, 1)
    return (COLOURS * level - thirds).clamp(0, 1)


def level(images: Tensor) -> Tensor:
    """The inverse of `paint`."""
    return images.mean(dim=1, keepdim=True)


def spectrum(images: Tensor) -> Tensor:
    """The centred 2-D amplitude spectrum of the level, in one channel.

    The orthonormal FFT and log(1 + x) never magnify a change in the image, so a loss on the
    spectrum cannot drown the critic's, whose slope is held near 1.
    """
    amplitude = torch.fft.fft2(level(images), norm="ortho").abs()
    return torch.log1p(torch.fft.fftshift(amplitude, dim=(-2, -1)))


def speckle(count: int) -> Tensor:
    """The levels of white noise: the random grain that every real scalogram has."""
    return torch.from_numpy(levels(torch.randn(count, WINDOW).numpy())).unsqueeze(1)
