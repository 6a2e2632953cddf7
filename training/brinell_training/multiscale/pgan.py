"""MS-PGAN: fault spectra grown from noisy normal ones, scale by scale."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from brinell.arrays import Ints
from brinell_training import gan
from brinell_training.method import Augmentation, Task
from brinell_training.multiscale.gan_networks import Critic, Generator
from brinell_training.multiscale.scales import LENGTHS, POOLS, SCALES
from brinell_training.multiscale.terms import mmd_squared, noise_interpolation
from brinell_training.session import Stage

_CLASSES_PER_BATCH = 4
_SAMPLES_PER_CLASS = 16
_STATISTICS_SAMPLES = 256  # of each class
_SOURCE_NOISE = 0.1  # added to normal spectra, which span -1 to 1
_MIN_DEVIATION = 0.01

Sampler = Callable[[Tensor], Tensor]  # labels to one spectrum of each


@dataclass(frozen=True)
class _Statistics:
    """The mean and deviation of each class in each bin."""

    mean: Tensor
    deviation: Tensor

    @classmethod
    @torch.no_grad()
    def of(cls, task: Task, sampler: Sampler) -> "_Statistics":
        batches = (np.full(_STATISTICS_SAMPLES, label) for label in range(task.classes))
        spectra = torch.stack([sampler(task.session.tensor(labels)) for labels in batches])
        return cls(spectra.mean(dim=1), spectra.std(dim=1).clamp(min=_MIN_DEVIATION))

    def standardised(self, sampler: Sampler) -> Sampler:
        return lambda labels: (sampler(labels) - self.mean[labels]) / self.deviation[labels]

    def restore(self, spectra: Tensor, labels: Tensor) -> Tensor:
        return (self.mean[labels] + spectra * self.deviation[labels]).clamp(-1, 1)


@dataclass(frozen=True)
class ProgressiveGan:
    width: int
    steps: int  # at each scale
    learning_rate: float
    mmd_weight: float = 100.0
    noise_interpolation: bool = True
    progressive: bool = True  # otherwise one GAN makes the finest scale from plain noise

    def __call__(self, task: Task) -> Augmentation:
        grow = self._progressive if self.progressive else self._direct
        sampler = grow(task)
        samples = gan.generate(task, gan.labels_to_generate(task, task.faults), sampler)
        # Nothing is generated for the healthy class, which may not be the largest.
        sizes = task.sizes + np.bincount(samples.labels, minlength=task.classes)
        return Augmentation(samples, draw_weights=(sizes.max() / sizes).astype(np.float32))

    def _progressive(self, task: Task) -> Sampler:
        """Train the scales in turn, each on the output of the finished ones before it."""
        rng = task.session.stage("normal spectra").rng
        normal = task.draw(np.full(4 * _STATISTICS_SAMPLES, task.healthy), rng)
        pool = task.session.tensor(normal.features[:, SCALES[0]])
        levels: list[Callable[[Tensor, Tensor], Tensor]] = []

        def grown(labels: Tensor) -> list[Tensor]:
            """The source of the first scale, then the output of each trained one."""
            picks = pool[torch.randint(len(pool), labels.shape, device=pool.device)]
            spectra = [picks + _SOURCE_NOISE * torch.randn_like(picks)]
            for level, length in zip(levels, LENGTHS, strict=False):
                spectra.append(level(self._upsample(spectra[-1], length), labels))
            return spectra

        def source(length: int, labels: Tensor) -> Tensor:
            return self._upsample(grown(labels)[-1], length)

        for scale, length in zip(SCALES, LENGTHS, strict=True):
            levels.append(self._train_scale(task, scale, partial(source, length)))
        return lambda labels: torch.cat(grown(labels)[1:], dim=1)

    def _direct(self, task: Task) -> Sampler:
        def noise(labels: Tensor) -> Tensor:
            return torch.randn(len(labels), LENGTHS[-1], device=labels.device)

        level = self._train_scale(task, SCALES[-1], noise)

        def sampler(labels: Tensor) -> Tensor:
            finest = level(noise(labels), labels)
            return torch.cat([functional.max_pool1d(finest, pool) for pool in POOLS], dim=1)

        return sampler

    def _upsample(self, spectra: Tensor, length: int) -> Tensor:
        if spectra.shape[1] == length:
            return spectra
        if self.noise_interpolation:
            return noise_interpolation(spectra, length)
        return functional.interpolate(spectra[:, None], length, mode="linear")[:, 0]

    def _train_scale(
        self, task: Task, scale: slice, source: Sampler
    ) -> Callable[[Tensor, Tensor], Tensor]:
        """The trained map from a source spectrum and a label to a spectrum at this scale."""
        stage = task.session.stage(f"GAN at {scale.stop - scale.start} bins")

        def real(labels: Tensor) -> Tensor:
            features = task.draw(labels.cpu().numpy(), stage.rng).features
            return task.session.tensor(features[:, scale])

        before, after = _Statistics.of(task, source), _Statistics.of(task, real)
        shape = (scale.stop - scale.start, task.classes, self.width)
        generator = self._contest(
            stage, task.faults, shape, before.standardised(source), after.standardised(real)
        )

        def level(spectra: Tensor, labels: Tensor) -> Tensor:
            standard = before.standardised(lambda _: spectra)(labels)
            return after.restore(generator(standard, labels), labels)

        return level

    def _contest(
        self,
        stage: Stage,
        faults: Ints,
        shape: tuple[int, int, int],
        source: Sampler,
        target: Sampler,
    ) -> torch.nn.Module:
        """WGAN-GP, with the MMD between real and generated spectra in the generator's loss."""
        session = stage.session
        generator = Generator(*shape).to(session.device)
        critic = Critic(*shape).to(session.device)
        average = gan.Averaged(generator)
        generator_optimiser = gan.gan_optimiser(generator.parameters(), self.learning_rate)
        critic_optimiser = gan.gan_optimiser(critic.parameters(), self.learning_rate)
        for step in stage.steps(
            session.scaled(self.steps),
            generator=generator,
            critic=critic,
            average=average,
            generator_optimiser=generator_optimiser,
            critic_optimiser=critic_optimiser,
        ):
            classes = stage.rng.choice(faults, _CLASSES_PER_BATCH)
            labels = session.tensor(classes.repeat(_SAMPLES_PER_CLASS))
            judge = partial(critic, labels=labels)
            real, fake = target(labels), generator(source(labels), labels)

            scores = critic(torch.cat([fake.detach(), real]), labels.repeat(2)).view(2, -1)
            penalty = gan.PENALTY_WEIGHT * gan.gradient_penalty(judge, real, fake)
            gan.descend(critic_optimiser, (scores[0] - scores[1]).mean() + penalty)

            by_class = (_CLASSES_PER_BATCH, _SAMPLES_PER_CLASS, -1)
            discrepancy = mmd_squared(real.view(by_class), fake.view(by_class))
            gan.descend(generator_optimiser, self.mmd_weight * discrepancy - judge(fake).mean())
            average.follow(generator, step)
        return average.generator
