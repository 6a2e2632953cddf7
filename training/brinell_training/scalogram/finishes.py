"""How a generator's last layer becomes an image or a spectrum."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from brinell_training.scalogram.images import level, paint, speckle

_GRAIN_SHARE = 0.9  # at the start, of the most grain that a row could hold
_GRAIN_SURVEY = 64  # images
_SWING_SHARE = 0.75  # of the variance of a row's mean from one image to the next


class Tanh(nn.Module):
    """The paper's output, from 0 to `ceiling`."""

    def __init__(self, ceiling: float) -> None:
        super().__init__()
        self.ceiling = ceiling

    def forward(self, maps: Tensor, labels: Tensor) -> Tensor:
        return (maps.tanh() + 1) * (self.ceiling / 2)


class ClassScale(nn.Module):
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


class PaintedLevel(nn.Module):
    """Lays the output and some grain over the class's mean level in each row, and paints the sum.

    The network is left with what sets a class apart in time: its impacts and their rhythm.
    """

    grain_mean: Tensor
    grain_spread: Tensor

    def __init__(self, examples: list[Tensor]) -> None:
        super().__init__()
        self.scale = ClassScale(examples, level, (0, 3))
        self.swing = Swing(examples)
        spread, mean = torch.std_mean(speckle(_GRAIN_SURVEY), (0, 3), keepdim=True)
        self.register_buffer("grain_mean", mean)
        self.register_buffer("grain_spread", spread)
        self.grain_gain = nn.Parameter(_GRAIN_SHARE * (spread / self.scale.spread).clamp(max=1))

    def forward(self, maps: Tensor, labels: Tensor) -> Tensor:
        grain = (speckle(len(labels)).to(maps.device) - self.grain_mean) / self.grain_spread
        impacts = centred_by_class(_smoothed(maps), labels)
        levels = self.scale(torch.addcmul(impacts, self.grain_gain[labels], grain), labels)
        return paint(self.swing(levels, labels))


class Swing(nn.Module):
    """Makes the rows' means rise and fall together, as they do among the class's real images.

    A fault that rings now loudly and now faintly moves whole bands against each other. The critic
    weighs each row's mean by itself, so it cannot teach that.
    """

    mean: Tensor
    root: Tensor  # of the covariance, by class

    def __init__(self, examples: list[Tensor]) -> None:
        super().__init__()
        profiles = [level(each).mean(dim=(1, 3)).T for each in examples]
        covariances = torch.stack([each.cov(correction=0) for each in profiles])
        variances, directions = torch.linalg.eigh(covariances.double())
        self.register_buffer("mean", torch.stack([each.mean(1, keepdim=True) for each in profiles]))
        self.register_buffer("root", (directions * variances.clamp(min=0).sqrt()[:, None]).float())

    def forward(self, levels: Tensor, labels: Tensor) -> Tensor:
        own = levels.mean(dim=3).mT - self.mean[labels]
        drawn = self.root[labels] @ torch.randn_like(own)
        blend = _SWING_SHARE**0.5 * drawn + (1 - _SWING_SHARE) ** 0.5 * own
        return levels + torch.unsqueeze(blend - own, 1)


def centred_by_class(maps: Tensor, labels: Tensor) -> Tensor:
    """Remove what the batch's images of one class share, and keep their variance.

    A window starts at any moment, so a class's images agree on nothing but their rows' means.
    Without this, a generator drifts from those means and puts its impacts in the same places.
    """
    peers = (labels[:, None] == labels).to(maps.dtype)
    count = peers.sum(dim=1, keepdim=True)
    flat = maps.flatten(1)
    centred = flat - peers @ flat / count
    return (centred * (count / (count - 1).clamp(min=1)).sqrt()).view_as(maps)


def _smoothed(maps: Tensor) -> Tensor:
    """The mean of each column and the one before, which cancels a deconvolution's stripes."""
    return (maps + torch.cat([maps[..., :1], maps[..., :-1]], dim=-1)) / 2
