"""A GAN that learns what each fault does to a healthy fingerprint.

It learns in the conditions where faults were recorded, and is then given every condition's
healthy signal.
"""

from dataclasses import dataclass, replace
from functools import partial
from statistics import median

import numpy as np
import torch
from torch import Tensor, nn

from brinell.arrays import Ints
from brinell_training.dataset import Dataset, Samples
from brinell_training.fingerprint.gan_networks import Critic, Generator
from brinell_training.gan import PENALTY_WEIGHT, Averaged, descend, gan_optimiser, gradient_penalty
from brinell_training.method import Augmentation, Task
from brinell_training.session import Stage

_BATCH = 64
_EXAMPLES = 5000  # of all classes together
_MIN_PER_CLASS = 50
_PENALTY_INTERVAL = 4  # steps
_DRIFT_WEIGHT = 1e-3  # keeps the critic's scores near zero (Karras et al., 2018)
_SAME_SPEED = 0.005
_SPEED_SCALE = 4.0  # brings the log of a speed ratio to about the spread of the noise beside it


@dataclass(frozen=True)
class _Examples:
    features: Tensor
    speeds: Tensor  # the log of the ratio to the usual speed; zero where unknown


@dataclass(frozen=True)
class NormalToFault:
    steps: int = 500
    width: int = 128
    learning_rate: float = 1e-3
    share: float = 0.2  # of a fault's samples in the classifier's batches

    def __call__(self, task: Task) -> Augmentation:
        stage = task.session.stage("gan")
        source = task.healthy
        home = replace(task, data=_beside_faults(task.data, source))
        usual_rpm = median(each.rpm or 1.0 for each in home.data.segments)
        generator = self._learn(home, source, usual_rpm, stage)
        return self._apply(generator, source, usual_rpm, task)

    def _learn(self, task: Task, source: int, usual_rpm: float, stage: Stage) -> nn.Module:
        session, rng = task.session, stage.rng
        each = _per_class(task)
        real = _examples(task, np.tile(np.arange(task.classes), each), usual_rpm, rng)
        features = real.features.view(each, task.classes, -1)
        speeds = real.speeds.view(each, task.classes)
        generator = Generator(*_moments(features), source, self.width).to(session.device)
        critic = Critic(task.classes, features.shape[2], self.width).to(session.device)
        averaged = Averaged(generator)
        generating = gan_optimiser(generator.parameters(), self.learning_rate)
        judging = gan_optimiser(critic.parameters(), self.learning_rate)
        for step in stage.steps(
            session.scaled(self.steps),
            generator=generator,
            critic=critic,
            averaged=averaged,
            generating=generating,
            judging=judging,
        ):
            labels = session.tensor(rng.choice(task.faults, _BATCH))
            rows = session.tensor(rng.integers(each, size=_BATCH))
            true, pace = features[rows, labels], speeds[rows, labels]
            fake = generator(features[rows, source], labels, pace)
            judge = partial(critic, labels=labels, speeds=pace)
            scores = critic(torch.cat([fake.detach(), true]), labels.repeat(2), pace.repeat(2))
            loss = (scores[:_BATCH] - scores[_BATCH:]).mean()
            loss += _DRIFT_WEIGHT * scores.square().mean()
            if step % _PENALTY_INTERVAL == 0:
                loss += PENALTY_WEIGHT * _PENALTY_INTERVAL * gradient_penalty(judge, true, fake)
            descend(judging, loss)
            descend(generating, -judge(fake).mean())
            averaged.follow(generator, step)
        return averaged.generator

    @torch.no_grad()
    def _apply(
        self, generator: nn.Module, source: int, usual_rpm: float, task: Task
    ) -> Augmentation:
        each = _per_class(task)
        rng = task.session.stage("generation").rng
        labels = np.repeat(task.faults, each)
        healthy = _examples(task, np.full(len(labels), source), usual_rpm, rng)
        made = generator(healthy.features, task.session.tensor(labels), healthy.speeds)
        # It makes no spectral lines: those are memorised from real windows alone.
        made = nn.functional.pad(made, (0, task.real.features.shape[1] - made.shape[1]))
        real = each / self.share - np.bincount(labels, minlength=task.classes)
        return Augmentation(
            Samples(made.cpu().numpy(), labels),
            draw_weights=(real / task.sizes).astype(np.float32),
            renew=partial(self._apply, generator, source, usual_rpm),
        )


def _per_class(task: Task) -> int:
    return max(_MIN_PER_CLASS, min(_EXAMPLES, task.session.scaled(_EXAMPLES)) // task.classes)


def _beside_faults(data: Dataset, source: int) -> Dataset:
    """The faults, and the healthy signal that is nearest to any of them in speed."""
    healthy, faulty = data.of_class(source), [s for s in data.segments if s.label != source]
    if not all(each.rpm for each in data.segments):
        return data
    wanted = np.log(np.unique(np.array([each.rpm for each in faulty], float)))
    gaps = [np.abs(np.log(each.rpm or 1) - wanted).min() for each in healthy]
    limit = min(gaps) + _SAME_SPEED
    near = [each for each, gap in zip(healthy, gaps, strict=True) if gap <= limit]
    return data.holding(near + faulty)


def _examples(task: Task, labels: Ints, usual_rpm: float, rng: np.random.Generator) -> _Examples:
    drawn = task.windows(labels, rng, task.method.draw)
    batches = [(task.transform(windows), windows.rpm) for windows in drawn]
    features = Samples.joined([each.leading(task.method.learned) for each, _ in batches]).features
    speeds = np.log(np.concatenate([rpm for _, rpm in batches]) / np.float32(usual_rpm))
    return _Examples(*map(task.session.tensor, (features, np.nan_to_num(speeds) * _SPEED_SCALE)))


def _moments(features: Tensor) -> tuple[Tensor, Tensor]:
    """Each class's mean and spread, without the zeros of the rhythm's unused place."""
    used = features != 0
    counts = used.sum(dim=0).clamp(min=1)
    means = features.sum(dim=0) / counts
    return means, (((features - means) * used).square().sum(dim=0) / counts).sqrt()
