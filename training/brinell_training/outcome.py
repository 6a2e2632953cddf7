"""What a training run found, as the report shows it."""

from dataclasses import dataclass

from torch import nn

from brinell.diagnosis.card import Card
from brinell.diagnosis.evaluation import Confusion
from brinell_training.dataset import Samples
from brinell_training.method import Task
from brinell_training.quality import Check
from brinell_training.splits import Split
from brinell_training.validation import Contest


@dataclass(frozen=True)
class Generated:
    """A GAN's samples, whether or not they were used."""

    gan: str
    samples: Samples
    check: Check


@dataclass(frozen=True)
class Outcome:
    card: Card
    network: nn.Module  # the one exported
    split: Split
    task: Task  # on the training side of the split
    held: Samples
    confusion: Confusion  # on `held`, by a network that never saw it
    generated: Generated | None
    contest: Contest | None
    warnings: list[str]
