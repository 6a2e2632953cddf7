"""The two sizes of the networks, and how each is trained."""

from dataclasses import dataclass, replace
from typing import Self

from brinell_training.method import Fitting


@dataclass(frozen=True)
class Size:
    # Channels after the generator's full connection and after each of its hidden layers.
    generator_widths: tuple[int, ...]
    critic_widths: tuple[int, ...]
    frequency_narrowing: int  # how many times fewer channels the frequency branch has
    # The design for a CPU. A bearing's resonances stay in their rows, so its kernels span every
    # row and slide in time alone, and its generators start from each class's statistics.
    compact: bool
    gan_steps: int
    generator_rate: float
    critic_rate: float
    penalty_interval: int  # steps
    class_run: int  # images of one class that come together in a batch
    fitting: Fitting

    def extent(self, length: int, across_rows: int) -> tuple[int, int]:
        """A kernel, stride or padding: square, but `across_rows` high in the compact size."""
        return (across_rows if self.compact else length), length

    def of_frequency_branch(self) -> Self:
        generator, critic = (
            tuple(width // self.frequency_narrowing for width in widths)
            for widths in (self.generator_widths, self.critic_widths)
        )
        return replace(self, generator_widths=generator, critic_widths=critic)


COMPACT = Size(
    generator_widths=(128, 96, 96, 64, 48, 32, 32),
    critic_widths=(64,) * 8,
    frequency_narrowing=2,
    compact=True,
    gan_steps=1000,
    generator_rate=1e-3,
    critic_rate=1e-3,
    penalty_interval=4,
    class_run=8,
    fitting=Fitting(steps=1200, learning_rate=2e-3, weight_decay=0.05, label_smoothing=0.1),
)

# The paper's 500 and 200 epochs at batch 32, over its hardest set: 1,160 images, then 8,000.
PUBLISHED = Size(
    generator_widths=(768, 384, 256, 192, 64, 64, 16),
    critic_widths=(16, 32, 64, 128, 256, 512, 512, 512),
    frequency_narrowing=1,
    compact=False,
    gan_steps=18_000,
    generator_rate=1e-4,
    critic_rate=2e-4,
    penalty_interval=1,
    class_run=1,
    fitting=Fitting(steps=50_000, batch=32, learning_rate=2e-4, weight_decay=0, label_smoothing=0),
)

SIZES = {"compact": COMPACT, "published": PUBLISHED}
