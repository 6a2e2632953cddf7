"""One generator with its critic, and the losses between them."""

from dataclasses import dataclass
from enum import Enum, auto

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, softplus

from brinell_training.gan import gradient_penalty
from brinell_training.scalogram.critic import Critic
from brinell_training.scalogram.generator import Generator
from brinell_training.scalogram.sizes import Size

PENALTY_WEIGHT = 5.0  # the paper's lambda


class Distance(Enum):
    JENSEN_SHANNON = auto()  # the original GAN's
    WASSERSTEIN = auto()


@dataclass(frozen=True)
class Objective:
    distance: Distance = Distance.WASSERSTEIN
    penalised: bool = True
    conditional: bool = True  # the critic is told the class
    auxiliary: bool = True  # the critic also names the class


ACWGAN_GP = Objective()
CWGAN_GP = Objective(auxiliary=False)
ACGAN = Objective(Distance.JENSEN_SHANNON, penalised=False, conditional=False)
DCGAN = Objective(Distance.JENSEN_SHANNON, penalised=False, auxiliary=False)
DCGAN_GP = Objective(Distance.JENSEN_SHANNON, auxiliary=False)


class Branch(nn.Module):
    def __init__(
        self, generator: Generator, critic: Critic, objective: Objective, size: Size
    ) -> None:
        super().__init__()
        self.generator, self.critic, self.objective = generator, critic, objective
        self.size = size

    def critic_loss(self, real: Tensor, fake: Tensor, labels: Tensor, step: int) -> Tensor:
        """Equations 10 and 13. A penalty stands for those skipped since the last one."""
        realism, logits = self._judge(torch.cat([real, fake]), labels.repeat(2))
        of_real, of_fake = realism.chunk(2)
        loss = self._cost(of_real) + self._cost(-of_fake)
        if self.objective.auxiliary:
            loss = loss + cross_entropy(logits[: len(real)], labels)
        interval = self.size.penalty_interval
        if self.objective.penalised and (step + 1) % interval == 0:
            penalty = gradient_penalty(
                lambda images: self._judge(images, labels)[0],
                real,
                fake,
                one_sided=self.size.compact,
            )
            loss = loss + PENALTY_WEIGHT * interval * penalty
        return loss

    def generator_loss(self, fake: Tensor, labels: Tensor) -> Tensor:
        """Equations 11 and 14."""
        realism, logits = self._judge(fake, labels)
        loss = self._cost(realism)
        return loss + cross_entropy(logits, labels) if self.objective.auxiliary else loss

    def _judge(self, images: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        return self.critic.judge(images, labels if self.objective.conditional else None)

    def _cost(self, realism: Tensor) -> Tensor:
        """Low when the images are taken for real."""
        if self.objective.distance is Distance.WASSERSTEIN:
            return -realism.mean()
        return softplus(-realism).mean()
