"""The dual-branch GAN. The GANs that the paper compares it with are settings of it."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss

from brinell.arrays import Ints
from brinell_training.dataset import Samples
from brinell_training.gan import Averaged, descend, gan_optimiser, generate, labels_to_generate
from brinell_training.method import Augmentation, Task
from brinell_training.scalogram.branch import ACWGAN_GP, CWGAN_GP, Branch, Objective
from brinell_training.scalogram.critic import Critic
from brinell_training.scalogram.generator import NOISE, image_generator, spectrum_generator
from brinell_training.scalogram.images import COLOURS, spectrum
from brinell_training.scalogram.sizes import Size

BATCH = 32
ALPHA = 0.01  # the adversarial losses' share of the generators' loss; the rest is the MSE
_DECAY = 0.5  # the last share of the steps, over which the learning rates fall to nothing


@dataclass(frozen=True)
class Gan:
    """An augmenter. The defaults are the paper's proposal."""

    size: Size
    objective: Objective = ACWGAN_GP
    frequency_branch: bool = True
    attention: bool = True

    def __call__(self, task: Task) -> Augmentation:
        trained = self.train(task)
        samples = trained.sample(task, labels_to_generate(task, np.arange(task.classes)))
        # The served classifier is this critic's auxiliary head, where it has the same layers.
        carries_over = self.objective.auxiliary and self.attention
        weights = trained.spatial.critic.state_dict() if carries_over else None
        return Augmentation(samples, weights=weights)

    def train(self, task: Task) -> "Networks":
        session, size = task.session, self.size
        stage = session.stage("gan")
        networks = Networks(self, task).to(session.device)
        branches = networks.branches
        generators = gan_optimiser(
            (each for branch in branches for each in branch.generator.parameters()),
            size.generator_rate,
        )
        critics = gan_optimiser(
            (each for branch in branches for each in branch.critic.parameters()), size.critic_rate
        )
        steps = session.scaled(size.gan_steps)
        for step in stage.steps(steps, networks=networks, generators=generators, critics=critics):
            pace = min(1, (1 - step / steps) / _DECAY)
            generators.param_groups[0]["lr"] = size.generator_rate * pace
            critics.param_groups[0]["lr"] = size.critic_rate * pace
            classes = stage.rng.integers(task.classes, size=BATCH // size.class_run)
            batch = task.draw(classes.repeat(size.class_run), stage.rng)
            real, labels = session.tensor(batch.features), session.tensor(batch.labels)

            fakes = networks.forge(labels)
            descend(critics, networks.critic_loss(real, fakes, labels, step))
            descend(generators, networks.generator_loss(fakes, labels))
            networks.averaged.follow(networks.spatial.generator, step)
        return networks


class Networks(nn.Module):
    """The spatial branch and, if there is one, the frequency branch."""

    def __init__(self, gan: Gan, task: Task) -> None:
        super().__init__()
        size, real, attention = gan.size, task.real, gan.attention
        examples = [torch.from_numpy(real.features[real.labels == k]) for k in range(task.classes)]
        self.spatial = Branch(
            image_generator(size, examples, attention),
            Critic(size, task.classes, COLOURS, attention),
            gan.objective,
            size,
        )
        self.branches = [self.spatial]
        if gan.frequency_branch:
            narrow = size.of_frequency_branch()
            self.frequency = Branch(
                spectrum_generator(narrow, examples, attention),
                Critic(narrow, task.classes, 1, attention),
                CWGAN_GP,
                narrow,
            )
            self.branches.append(self.frequency)
        self.averaged = Averaged(self.spatial.generator)

    def forge(self, labels: Tensor) -> list[Tensor]:
        """What each branch makes of the same noise and labels."""
        noise = _noise(labels)
        return [branch.generator(noise, labels) for branch in self.branches]

    def critic_loss(self, real: Tensor, fakes: list[Tensor], labels: Tensor, step: int) -> Tensor:
        image, *spectra = (fake.detach() for fake in fakes)
        loss = self.spatial.critic_loss(real, image, labels, step)
        if spectra:
            loss = loss + self.frequency.critic_loss(spectrum(real), spectra[0], labels, step)
        return loss

    def generator_loss(self, fakes: list[Tensor], labels: Tensor) -> Tensor:
        """Equations 18 and 19 in one: each generator gets the gradient of its own equation."""
        image, *spectra = fakes
        loss = self.spatial.generator_loss(image, labels)
        if not spectra:
            return loss
        loss = loss + self.frequency.generator_loss(spectra[0], labels)
        return ALPHA * loss + (1 - ALPHA) * mse_loss(spectrum(image), spectra[0])

    def sample(self, task: Task, labels: Ints) -> Samples:
        return generate(task, labels, lambda batch: self.averaged.generator(_noise(batch), batch))


def _noise(labels: Tensor) -> Tensor:
    return torch.randn(len(labels), NOISE, device=labels.device)
