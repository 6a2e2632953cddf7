"""The generator of Table 1, and how its output becomes an image or a spectrum."""

from collections.abc import Callable
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from brinell.signal.scalogram import SIDE
from brinell_training.scalogram.attention import ShuffleAttention
from brinell_training.scalogram.images import COLOURS, level, paint, speckle, spectrum
from brinell_training.scalogram.sizes import Size

NOISE = 100
KERNEL = 4
# Stride and padding of each deconvolution. Sides run 1, 4, 8, 16, 32, 64, 65, 64.
GEOMETRY = ((1, 0), (2, 1), (2, 1), (2, 1), (2, 1), (1, 1), (1, 2))
ATTENTION_AFTER = (2, 5)
_SPECKLE_SHARE = 0.7  # of a row's spread, at the start
_SPECKLE_SURVEY = 64  # images


class Generator(nn.Module):
    """Noise and labels to `channels` x 64 x 64, which `finish` turns into the sample."""

    def __init__(
        self, size: Size, classes: int, channels: int, attention: bool, finish: nn.Module
    ) -> None:
        super().__init__()
        widths = size.generator_widths
        self.classes, self.finish = classes, finish
        self.connection = nn.Linear(NOISE + classes, widths[0])
        self.blocks = nn.ModuleList(
            _Block(
                _deconvolution(size, index, *pair), classes, attention and index in ATTENTION_AFTER
            )
            for index, pair in enumerate(pairwise(widths))
        )
        outputs = channels * SIDE if size.rows_as_channels else channels
        self.last = _deconvolution(size, len(self.blocks), widths[-1], outputs)

    def forward(self, noise: Tensor, labels: Tensor) -> Tensor:
        code = torch.cat([noise, functional.one_hot(labels, self.classes)], dim=1)
        maps = self.connection(code)[..., None, None]
        for block in self.blocks:
            maps = block(maps, labels)
        samples: Tensor = self.finish(self.last(maps).reshape(len(labels), -1, SIDE, SIDE), labels)
        return samples


def image_generator(size: Size, examples: list[Tensor], attention: bool) -> Generator:
    """The spatial branch's. `examples` has real images of each class."""
    if size.rows_as_channels:
        return Generator(size, len(examples), 1, attention, _PaintedLevel(examples))
    return Generator(size, len(examples), COLOURS, attention, _Tanh(1.0))


def spectrum_generator(size: Size, examples: list[Tensor], attention: bool) -> Generator:
    """The frequency branch's."""
    # The largest value of a spectrum is that of a white image.
    ceiling = float(spectrum(torch.ones(1, 1, SIDE, SIDE)).max())
    finish = _ClassScale(examples, spectrum, (0,)) if size.rows_as_channels else _Tanh(ceiling)
    return Generator(size, len(examples), 1, attention, finish)


def _deconvolution(size: Size, index: int, inputs: int, outputs: int) -> nn.ConvTranspose2d:
    stride, padding = GEOMETRY[index]
    return nn.ConvTranspose2d(
        inputs, outputs, size.extent(KERNEL, 1), size.extent(stride, 1), size.extent(padding, 0)
    )


class _Block(nn.Module):
    """A deconvolution, batch norm with a gain and a shift for each class, and ReLU."""

    def __init__(self, deconvolution: nn.ConvTranspose2d, classes: int, attention: bool) -> None:
        super().__init__()
        width = deconvolution.out_channels
        self.deconvolution = nn.Sequential(deconvolution, nn.BatchNorm2d(width, affine=False))
        self.style = nn.Embedding(classes, 2 * width)
        nn.init.zeros_(self.style.weight)
        self.attention = ShuffleAttention(width) if attention else nn.Identity()

    def forward(self, maps: Tensor, labels: Tensor) -> Tensor:
        gain, shift = self.style(labels)[..., None, None].chunk(2, dim=1)
        maps = self.attention(torch.addcmul(shift, self.deconvolution(maps), 1 + gain).relu())
        return maps


class _Tanh(nn.Module):
    """The paper's output, from 0 to `ceiling`."""

    def __init__(self, ceiling: float) -> None:
        super().__init__()
        self.ceiling = ceiling

    def forward(self, maps: Tensor, labels: Tensor) -> Tensor:
        return (maps.tanh() + 1) * (self.ceiling / 2)


class _ClassScale(nn.Module):
    """Reads the output in standard deviations from its class's mean, taken along `axes`.

    A plain generator spends most of a CPU's time on learning those means.
    """

    mean: Tensor
    spread: Tensor

    def __init__(
        self, examples: list[Tensor], view: Callable[[Tensor], Tensor], axes: tuple[int, ...]
    ) -> None:
        super().__init__()
        moments = [
            torch.std_mean(view(each), axes, correction=0, keepdim=True) for each in examples
        ]
        self.register_buffer("spread", torch.cat([spread for spread, _ in moments]))
        self.register_buffer("mean", torch.cat([mean for _, mean in moments]))

    def forward(self, maps: Tensor, labels: Tensor) -> Tensor:
        return torch.addcmul(self.mean[labels], self.spread[labels], maps)


class _PaintedLevel(nn.Module):
    """Adds grain to a generated level, as much as each class's row learns to want, and paints it.

    The network is then left with what sets a class apart in time: its impacts and their rhythm.
    """

    grain_mean: Tensor
    grain_spread: Tensor

    def __init__(self, examples: list[Tensor]) -> None:
        super().__init__()
        self.scale = _ClassScale(examples, level, (0, 3))
        survey = speckle(_SPECKLE_SURVEY)
        self.register_buffer("grain_mean", survey.mean(dim=(0, 3), keepdim=True))
        self.register_buffer("grain_spread", survey.std())
        self.grain_gain = nn.Parameter(torch.full((len(examples), 1, SIDE, 1), _SPECKLE_SHARE))

    def forward(self, maps: Tensor, labels: Tensor) -> Tensor:
        grain = (speckle(len(labels)).to(maps.device) - self.grain_mean) / self.grain_spread
        return paint(self.scale(torch.addcmul(maps, self.grain_gain[labels], grain), labels))
