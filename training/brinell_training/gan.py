"""The parts that every GAN shares."""

import copy
from collections.abc import Callable, Iterable

import numpy as np
import torch
from torch import Tensor, nn

from brinell.arrays import Ints
from brinell_training.dataset import Samples
from brinell_training.method import Task

PENALTY_WEIGHT = 10.0  # Gulrajani et al., 2017
MIN_GENERATED = 100  # of a class, so that data which is already balanced gains from a GAN too
_GENERATION_BATCH = 256


def gradient_penalty(
    critic: Callable[[Tensor], Tensor], real: Tensor, fake: Tensor, *, one_sided: bool = False
) -> Tensor:
    """How far the critic's slope is from 1 (or only above it) between real and fake samples."""
    share = torch.rand(len(real), *[1] * (real.ndim - 1), device=real.device)
    between = torch.lerp(real, fake, share).detach().requires_grad_()
    (slope,) = torch.autograd.grad(critic(between).sum(), between, create_graph=True)
    excess: Tensor = torch.linalg.vector_norm(slope.flatten(1), dim=1) - 1
    return (excess.relu() if one_sided else excess).square().mean()


def gan_optimiser(parameters: Iterable[Tensor], learning_rate: float) -> torch.optim.Adam:
    return torch.optim.Adam(parameters, learning_rate, betas=(0.5, 0.9), fused=True)


def descend(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    """One step. Only this optimiser's parameters get gradients, which spares the opponent's."""
    optimiser.zero_grad()
    parameters = [each for group in optimiser.param_groups for each in group["params"]]
    torch.autograd.backward(loss, inputs=parameters)
    optimiser.step()


class Averaged(nn.Module):
    """A running mean of a generator's weights, which makes steadier samples than the last ones."""

    def __init__(self, generator: nn.Module, decay: float = 0.99) -> None:
        super().__init__()
        self.generator = copy.deepcopy(generator).requires_grad_(False).eval()
        self.decay = decay

    @torch.no_grad()
    def follow(self, generator: nn.Module, step: int) -> None:
        # Early weights are forgotten faster, or a short run would end near its random start.
        decay = min(self.decay, (1 + step) / (10 + step))
        for mean, latest in zip(self.generator.parameters(), generator.parameters(), strict=True):
            mean.lerp_(latest, 1 - decay)
        for kept, current in zip(self.generator.buffers(), generator.buffers(), strict=True):
            kept.copy_(current)


def labels_to_generate(task: Task, classes: Ints) -> Ints:
    """The label of each sample that it takes to bring `classes` up to the largest class."""
    target = max(task.sizes.max(), task.sizes[classes].min() + MIN_GENERATED)
    return np.repeat(classes, np.maximum(target - task.sizes[classes], 0))


@torch.no_grad()
def generate(task: Task, labels: Ints, generator: Callable[[Tensor], Tensor]) -> Samples:
    """Run `generator`, which takes labels, in batches."""
    batches = torch.split(task.session.tensor(labels), _GENERATION_BATCH)
    return Samples(np.concatenate([generator(batch).cpu().numpy() for batch in batches]), labels)
