"""The one loop that fits a classifier, whatever the method."""

import math
from collections.abc import Iterator

import numpy as np
import torch
from torch import nn

from brinell.arrays import Floats
from brinell_export.scoring import network_outputs
from brinell_training.dataset import Samples
from brinell_training.method import STRANGER_SHARE, Augmentation, Task

_WARM_UP = 0.05  # of the steps


def fit(task: Task, augmentation: Augmentation, name: str = "classifier") -> nn.Module:
    """Train the method's network on varied real windows mixed with the augmentation."""
    session, fitting = task.session, task.method.fitting
    stage = session.stage(name)
    network = task.method.network(task.classes).to(session.device)
    if augmentation.weights is not None:
        network.load_state_dict(augmentation.weights)
    steps = session.scaled(fitting.steps)
    optimiser = torch.optim.AdamW(
        network.parameters(), weight_decay=fitting.weight_decay, fused=True
    )
    weights = augmentation.loss_weights
    if weights is not None and task.method.strangers:
        weights = np.append(weights, weights.mean())
    loss = nn.CrossEntropyLoss(
        None if weights is None else session.tensor(weights),
        label_smoothing=fitting.label_smoothing,
    )
    batches = _batches(task, augmentation, stage.rng)
    network.train()
    for step in stage.steps(steps, network=network, optimiser=optimiser):
        optimiser.param_groups[0]["lr"] = fitting.learning_rate * _schedule((step + 0.5) / steps)
        batch = next(batches)
        scores, *_ = network_outputs(network, session.tensor(batch.features))
        targets = session.tensor(batch.labels)
        if scores.ndim == 3:  # a committee, whose members each learn alone
            targets = targets[:, None].expand(-1, scores.shape[2])
        optimiser.zero_grad()
        loss(scores, targets).backward()
        optimiser.step()
    if task.method.memorise:
        task.method.memorise(network, task)
    return network.eval()


def _schedule(progress: float) -> float:
    return min(progress / _WARM_UP, (1 + math.cos(math.pi * progress)) / 2)


def _batches(task: Task, augmentation: Augmentation, rng: np.random.Generator) -> Iterator[Samples]:
    """Batches with the make-up of the rebalanced set. All their state is in `rng`."""
    size = task.method.fitting.batch
    extra = augmentation.samples and augmentation.samples.leading(task.method.learned)
    real: Floats = task.sizes.astype(np.float32)
    if augmentation.draw_weights is not None:
        real = real * augmentation.draw_weights
    strangers = np.full(round(size * STRANGER_SHARE) if task.method.strangers else 0, task.classes)
    size -= len(strangers)
    real_share = real.sum() / (real.sum() + len(extra)) if extra else 1.0
    real_size = max(1, round(size * real_share))
    while True:
        labels = rng.choice(task.classes, real_size, p=real / real.sum())
        batch = task.lessons(np.concatenate([labels, strangers]), rng)
        yield batch + extra[rng.integers(len(extra), size=size - real_size)] if extra else batch
