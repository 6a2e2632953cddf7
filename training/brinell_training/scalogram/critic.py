"""The discriminator of Table 1. Its auxiliary classifier is the model that is served."""

import torch
from torch import Tensor, nn

from brinell.signal.scalogram import SIDE
from brinell_training.layout import use_channels_last
from brinell_training.scalogram.attention import ShuffleAttention
from brinell_training.scalogram.sizes import Size

STRIDES = (2, 1, 2, 1, 2, 1, 2, 2)
ATTENTION_AFTER = (2, 6)
LEAK = 0.2
DROPOUT = 0.5
_FINAL_SIDE = 2
_MEAN_REMOVED = 0.7
_TEXTURE_GAIN = 2.0


class Critic(nn.Module):
    """Called, it gives the class logits. `judge` also says how real the images look."""

    def __init__(self, size: Size, classes: int, channels: int, attention: bool) -> None:
        super().__init__()
        self.compact = size.compact
        inputs, outputs = channels * SIDE if size.compact else channels, size.critic_widths
        self.layers = nn.Sequential(*_layers(size, inputs, attention))
        features = outputs[-1] + inputs if size.compact else outputs[-1] * _FINAL_SIDE**2
        self.classify = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(features, classes))
        self.realism = nn.Linear(features, 1)
        self.realism_by_class = nn.Embedding(classes, features)
        # A two-sided penalty holds a critic to whichever sign it starts with, so start with none.
        nn.init.zeros_(self.realism.weight)
        nn.init.zeros_(self.realism_by_class.weight)
        use_channels_last(self)

    def forward(self, images: Tensor) -> Tensor:
        logits: Tensor = self.classify(self.features(images))
        return logits

    def judge(self, images: Tensor, labels: Tensor | None) -> tuple[Tensor, Tensor]:
        """How real each image looks, as one of its class if `labels` are given; and the logits."""
        features = self.features(images)
        realism = self.realism(features).squeeze(1)
        if labels is not None:
            realism = realism + (self.realism_by_class(labels) * features).sum(dim=1)
        return realism, self.classify(features)

    def features(self, images: Tensor) -> Tensor:
        if not self.compact:
            return torch.flatten(self.layers(2 * images - 1), 1)
        rows = images.flatten(1, 2)
        # The rows' means say much about the class, so the heads see them directly. The layers see
        # mostly what moves in time, which the means would otherwise swamp.
        means = 2 * rows.mean(dim=2) - 1
        moving = rows - ((1 + _MEAN_REMOVED * means) / 2)[:, :, None]
        texture = self.layers(2 * _TEXTURE_GAIN * moving[:, :, None])
        return torch.cat([texture.mean(dim=(2, 3)), means], dim=1)


def _layers(size: Size, inputs: int, attention: bool) -> list[nn.Module]:
    layers: list[nn.Module] = []
    for index, (width, stride) in enumerate(zip(size.critic_widths, STRIDES, strict=True)):
        convolution = nn.Conv2d(inputs, width, size.extent(3, 1), stride, size.extent(1, 0))
        nn.init.kaiming_normal_(convolution.weight, LEAK)
        layers.append(convolution)
        if index and not size.compact:
            # Batch norm would couple the samples of the gradient penalty.
            layers.append(nn.GroupNorm(1, width))
        layers.append(nn.LeakyReLU(LEAK))
        if attention and index in ATTENTION_AFTER:
            layers.append(ShuffleAttention(width))
        inputs = width
    return layers
