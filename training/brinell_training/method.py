"""A method is a transform, an augmenter and a classifier. The loops know only these types."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from torch import nn

from brinell.arrays import Floats, Ints
from brinell.diagnosis.transforms import AnyTransform
from brinell_training.dataset import Dataset, Samples, Windows
from brinell_training.session import Session

MAX_CLASS_SIZE = 1000  # the most samples of one class that are held transformed, or generated
_TRANSFORM_BATCH = 256

Draw = Callable[[Dataset, Ints, int, np.random.Generator], Windows]


@dataclass(frozen=True)
class Augmentation:
    """What an augmenter adds to the real samples."""

    samples: Samples | None = None  # drawn alongside the real ones, each as often as one of them
    draw_weights: Floats | None = None  # by class: how much more often real samples are drawn
    loss_weights: Floats | None = None  # by class
    weights: Mapping[str, object] | None = None  # a state dict for the classifier to start from


Augmenter = Callable[["Task"], Augmentation]


@dataclass(frozen=True)
class Fitting:
    steps: int
    batch: int = 64
    learning_rate: float = 3e-3
    weight_decay: float = 1e-2
    label_smoothing: float = 0.05


@dataclass(frozen=True)
class Method:
    window: int  # samples
    hop: int  # between the windows that count as a class's real samples
    transform: AnyTransform
    # From the number of classes. Features to logits, or to (logits, novelty).
    network: Callable[[int], nn.Module]
    fitting: Fitting
    gans: Mapping[str, Augmenter]  # by `--augment` name; the first is the default
    draw: Draw = Dataset.crops  # the place for augmentation of the raw signal
    # Features as people see them: curves, height x width, or 3 x height x width.
    # The last axis of an image is time.
    view: Callable[[Floats], Floats] = np.asarray


@dataclass(frozen=True)
class Task:
    """A method and the only data that it may learn from."""

    method: Method
    data: Dataset
    session: Session

    @property
    def classes(self) -> int:
        return len(self.data.labels)

    @cached_property
    def counts(self) -> Ints:
        """Real samples by class."""
        return self.data.count(self.method.window, self.method.hop)

    @cached_property
    def sizes(self) -> Ints:
        """`counts`, with plentiful classes capped: what augmenters rebalance."""
        return np.minimum(self.counts, MAX_CLASS_SIZE)

    @cached_property
    def real(self) -> Samples:
        """`sizes` evenly spaced real samples of each class."""
        return self.transform(self.data.tile(self.method.window, self.method.hop, MAX_CLASS_SIZE))

    def shortfall(self) -> Ints:
        """The label of each sample that must be added to make the classes equal."""
        return np.repeat(np.arange(self.classes), self.sizes.max() - self.sizes)

    def draw(self, labels: Ints, rng: np.random.Generator) -> Samples:
        """A fresh real sample of each given class."""
        return self.transform(self.method.draw(self.data, labels, self.method.window, rng))

    def transform(self, windows: Windows) -> Samples:
        starts = range(0, len(windows.labels), _TRANSFORM_BATCH)
        features = [
            self.method.transform(windows.samples[rows], self.data.rate, windows.rpm[rows])
            for rows in (slice(start, start + _TRANSFORM_BATCH) for start in starts)
        ]
        return Samples(np.concatenate(features), windows.labels)
