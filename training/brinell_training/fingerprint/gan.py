"""A GAN that learns what each fault does to a healthy fingerprint."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from brinell.diagnosis.verdict import NORMAL
from brinell_training.gan import (
    PENALTY_WEIGHT,
    Averaged,
    descend,
    gan_optimiser,
    generate,
    gradient_penalty,
)
from brinell_training.method import Augmentation, Task

_NOISE = 16
_BATCH = 64
_STATISTICS_SAMPLES = 200  # of each class
_PENALTY_INTERVAL = 4


class Generator(nn.Module):
    """The class's mean, plus what a network makes of the healthy window, plus grain."""

    means: Tensor
    spreads: Tensor

    def __init__(self, means: Tensor, spreads: Tensor, width: int) -> None:
        super().__init__()
        classes, size = means.shape
        self.register_buffer("means", means)
        self.register_buffer("spreads", spreads)
        self.read = nn.Linear(size + _NOISE, width)
        self.label = nn.Embedding(classes, width)
        self.write = nn.Sequential(
            nn.LeakyReLU(0.2), nn.Linear(width, width), nn.LeakyReLU(0.2), nn.Linear(width, size)
        )
        self.grain = nn.Parameter(torch.full_like(means, 0.5))

    def forward(self, healthy: Tensor, labels: Tensor) -> Tensor:
        noise = torch.randn(len(labels), _NOISE, device=labels.device)
        hidden = self.read(torch.cat([healthy, noise], dim=1)) + self.label(labels)
        change = self.write(hidden) + self.grain[labels] * torch.randn_like(healthy)
        # The rhythm lies where the healthy window's does: on the order or the frequency axis.
        return (self.means[labels] + self.spreads[labels] * change) * (healthy != 0)


class Critic(nn.Module):
    def __init__(self, classes: int, size: int, width: int) -> None:
        super().__init__()
        self.hidden = nn.Sequential(
            nn.Linear(size, width), nn.LeakyReLU(0.2), nn.Linear(width, width), nn.LeakyReLU(0.2)
        )
        self.score = nn.Linear(width, 1)
        self.label = nn.Embedding(classes, width)
        nn.init.zeros_(self.label.weight)

    def forward(self, features: Tensor, labels: Tensor) -> Tensor:
        hidden = self.hidden(features)
        return torch.as_tensor(self.score(hidden)[:, 0] + (hidden * self.label(labels)).sum(dim=1))


@dataclass(frozen=True)
class NormalToFault:
    steps: int = 1200
    width: int = 128
    learning_rate: float = 1e-3
    samples: int = 500  # of each class
    share: float = 0.2  # of a fault's samples in a batch

    def __call__(self, task: Task) -> Augmentation:
        session = task.session
        stage = session.stage("gan")
        labels = task.data.labels
        source = labels.index(NORMAL) if NORMAL in labels else int(task.counts.argmax())
        faults = np.delete(np.arange(task.classes), source)

        def real(wanted: np.ndarray) -> Tensor:
            return session.tensor(task.lessons(wanted, stage.rng).features)

        seen = torch.stack([real(np.full(_STATISTICS_SAMPLES, c)) for c in range(task.classes)])
        present = (seen != 0).sum(dim=1).clamp(min=1)
        means = seen.sum(dim=1) / present
        spreads = (((seen - means[:, None]) * (seen != 0)).square().sum(dim=1) / present).sqrt()
        generator = Generator(means, spreads, self.width).to(session.device)
        critic = Critic(task.classes, means.shape[1], self.width).to(session.device)
        averaged = Averaged(generator)
        generating = gan_optimiser(generator.parameters(), self.learning_rate)
        judging = gan_optimiser(critic.parameters(), self.learning_rate)
        parts = {"generator": generator, "critic": critic, "averaged": averaged}
        for step in stage.steps(session.scaled(self.steps), **parts, g=generating, c=judging):
            wanted = stage.rng.choice(faults, _BATCH)
            asked, true = session.tensor(wanted), real(wanted)
            fake = generator(real(np.full(_BATCH, source)), asked)
            scores = critic(torch.cat([fake.detach(), true]), asked.repeat(2))
            loss = scores[:_BATCH].mean() - scores[_BATCH:].mean()
            loss = loss + 1e-3 * scores.square().mean()
            if step % _PENALTY_INTERVAL == 0:
                penalty = gradient_penalty(lambda x: critic(x, asked), true, fake)
                loss = loss + PENALTY_WEIGHT * _PENALTY_INTERVAL * penalty
            descend(judging, loss)
            descend(generating, -critic(fake, asked).mean())
            averaged.follow(generator, step)

        stage = session.stage("generation")
        wanted = np.repeat(faults, self.samples)
        made = generate(
            task, wanted, lambda asked: averaged.generator(real(np.full(len(asked), source)), asked)
        )
        totals = self.samples / self.share - np.bincount(wanted, minlength=task.classes)
        return Augmentation(made, draw_weights=(totals / task.sizes).astype(np.float32))
