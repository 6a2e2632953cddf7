"""The generator of Table 1, for images or for their spectra."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from brinell.signal.scalogram import SIDE
from brinell_training.layout import use_channels_last
from brinell_training.scalogram.attention import ShuffleAttention
from brinell_training.scalogram.finishes import ClassScale, PaintedLevel, Tanh
from brinell_training.scalogram.images import COLOURS, spectrum
from brinell_training.scalogram.sizes import Size

NOISE = 100
KERNEL = 4
# Stride and padding of each deconvolution. Sides run 1, 4, 8, 16, 32, 64, 65, 64.
GEOMETRY = ((1, 0), (2, 1), (2, 1), (2, 1), (2, 1), (1, 1), (1, 2))
ATTENTION_AFTER = (2, 5)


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
            _Block(size, index, classes, attention) for index in range(len(widths) - 1)
        )
        outputs = channels * SIDE if size.compact else channels
        self.last = _deconvolution(size, len(self.blocks), widths[-1], outputs)
        use_channels_last(self)

    def forward(self, noise: Tensor, labels: Tensor) -> Tensor:
        code = torch.cat([noise, functional.one_hot(labels, self.classes)], dim=1)
        maps = self.connection(code)[..., None, None]
        for block in self.blocks:
            maps = block(maps, labels)
        samples: Tensor = self.finish(self.last(maps).reshape(len(labels), -1, SIDE, SIDE), labels)
        return samples


def image_generator(size: Size, examples: list[Tensor], attention: bool) -> Generator:
    """The spatial branch's. `examples` has real images of each class."""
    if size.compact:
        return Generator(size, len(examples), 1, attention, PaintedLevel(examples))
    return Generator(size, len(examples), COLOURS, attention, Tanh(1.0))


def spectrum_generator(size: Size, examples: list[Tensor], attention: bool) -> Generator:
    """The frequency branch's."""
    # The largest value of a spectrum is that of a white image.
    ceiling = float(spectrum(torch.ones(1, 1, SIDE, SIDE)).max())
    finish = ClassScale(examples, spectrum, (0,)) if size.compact else Tanh(ceiling)
    return Generator(size, len(examples), 1, attention, finish)


def _deconvolution(size: Size, index: int, inputs: int, outputs: int) -> nn.ConvTranspose2d:
    stride, padding = GEOMETRY[index]
    return nn.ConvTranspose2d(
        inputs, outputs, size.extent(KERNEL, 1), size.extent(stride, 1), size.extent(padding, 0)
    )


class _Block(nn.Module):
    """A deconvolution, a normalisation with a gain and a shift for each class, and ReLU."""

    def __init__(self, size: Size, index: int, classes: int, attention: bool) -> None:
        super().__init__()
        inputs, width = size.generator_widths[index : index + 2]
        self.deconvolution = nn.Sequential(
            _deconvolution(size, index, inputs, width),
            # Batches of a few classes have unsteady statistics.
            nn.GroupNorm(1, width, affine=False)
            if size.compact
            else nn.BatchNorm2d(width, affine=False),
        )
        self.style = nn.Embedding(classes, 2 * width)
        nn.init.zeros_(self.style.weight)
        self.activation = nn.Sequential(nn.ReLU())
        if attention and index in ATTENTION_AFTER:
            self.activation.append(ShuffleAttention(width))

    def forward(self, maps: Tensor, labels: Tensor) -> Tensor:
        gain, shift = self.style(labels)[..., None, None].chunk(2, dim=1)
        styled: Tensor = self.activation(torch.addcmul(shift, self.deconvolution(maps), 1 + gain))
        return styled
