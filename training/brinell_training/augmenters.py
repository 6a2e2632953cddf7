"""Ways to rebalance classes without a GAN. They suit every method."""

import numpy as np

from brinell.arrays import Floats
from brinell_training.dataset import Samples
from brinell_training.method import Augmentation, Augmenter, Task

_SMOTE_NEIGHBOURS = 5


def none(task: Task) -> Augmentation:
    return Augmentation()


def class_weights(task: Task) -> Augmentation:
    return Augmentation(loss_weights=_rarity(task))


def oversample(task: Task) -> Augmentation:
    return Augmentation(draw_weights=_rarity(task))


def smote(task: Task) -> Augmentation:
    """Points between neighbours of one class (Chawla et al., 2002)."""
    from imblearn.over_sampling import SMOTE  # slow to import, and seldom wanted

    real = task.real.leading(task.method.learned)
    neighbours = min(_SMOTE_NEIGHBOURS, int(task.sizes.min()) - 1)
    if neighbours < 1:
        return oversample(task)  # between a lone sample and itself lie only copies
    sampler = SMOTE(k_neighbors=neighbours, random_state=task.session.seed)
    rows, labels = sampler.fit_resample(real.features.reshape(len(real), -1), real.labels)
    return Augmentation(Samples(rows.reshape(-1, *real.features.shape[1:]), labels)[len(real) :])


def _rarity(task: Task) -> Floats:
    return np.asarray(task.sizes.max() / task.sizes, np.float32)


PLAIN_AUGMENTERS: dict[str, Augmenter] = {
    "none": none,
    "class-weights": class_weights,
    "oversample": oversample,
    "smote": smote,
}
