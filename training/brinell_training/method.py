"""A method is a transform, an augmenter and a classifier. The loops know only these types."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from torch import nn

from brinell.arrays import Floats, Ints
from brinell.diagnosis.card import Calibration
from brinell.diagnosis.transforms import AnyTransform
from brinell.diagnosis.verdict import NORMAL
from brinell_training.dataset import Dataset, Samples, Windows
from brinell_training.physical.variation import GENTLE
from brinell_training.session import Session

MAX_CLASS_SIZE = 1000  # the most samples of one class that are held transformed, or generated
STRANGER_SHARE = 0.25  # of a batch
_TRANSFORM_BATCH = 256
_MAX_REAL = 16_000  # of all classes together
_MAX_POOL = 60_000

Draw = Callable[[Dataset, Ints, int, np.random.Generator], Windows]


@dataclass(frozen=True)
class Augmentation:
    """What an augmenter adds to the real samples."""

    samples: Samples | None = None  # drawn alongside the real ones, each as often as one of them
    draw_weights: Floats | None = None  # by class: how much more often real samples are drawn
    loss_weights: Floats | None = None  # by class
    weights: Mapping[str, object] | None = None  # a state dict for the classifier to start from
    renew: Callable[["Task"], "Augmentation"] | None = None  # the same again, for more data


Augmenter = Callable[["Task"], Augmentation]


@dataclass(frozen=True)
class Fitting:
    steps: int
    batch: int = 64
    learning_rate: float = 3e-3
    weight_decay: float = 1e-2
    label_smoothing: float = 0.05
    # Windows of each class that are drawn once and then reused, where a draw costs more than a
    # step. None draws afresh for every batch.
    pool: int | None = None


@dataclass(frozen=True)
class Tailor:
    """How a method suits itself to the data."""

    shortest: int  # the window that it can shrink to
    fit: Callable[[Dataset, int], "Method"]  # from the data and the longest window wanted


@dataclass(frozen=True)
class Method:
    window: int  # samples
    hop: int  # between the windows that count as a class's real samples
    transform: AnyTransform
    # From the number of classes. Features to logits, or to (logits, novelty). In training mode a
    # committee gives its members' logits along a third axis.
    network: Callable[[int], nn.Module]
    fitting: Fitting
    gans: Mapping[str, Augmenter]  # by `--augment` name; the first is the default
    draw: Draw = GENTLE  # the classifier's real windows; `Dataset.crops` leaves them as they are
    # Windows like none of the classes. In training mode the network gives them one more logit.
    strangers: Draw | None = None
    familiar_share: float = 0.98  # of known windows, at least, that are not called `unknown`
    gan_is_the_method: bool = True  # if not, the GAN stays only where it does no harm
    tailor: Tailor | None = None
    # These two set what no gradient learns: the first in every fit, the second in the last one.
    memorise: Callable[[nn.Module, "Task"], None] | None = None
    finish: Callable[[nn.Module, "Task", Calibration], None] | None = None
    learned: int | None = None  # the leading features that gradients and GANs deal in, if not all
    ignored: int = 0  # leading features by which the network cannot tell faults apart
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

    @property
    def healthy(self) -> int:
        """The class that faults depart from: `normal`, or failing that the most plentiful."""
        labels = self.data.labels
        return labels.index(NORMAL) if NORMAL in labels else int(self.counts.argmax())

    @property
    def faults(self) -> Ints:
        return np.delete(np.arange(self.classes), self.healthy)

    @cached_property
    def counts(self) -> Ints:
        """Real samples by class."""
        return self.data.count(self.method.window, self.method.hop)

    @cached_property
    def sizes(self) -> Ints:
        """`counts`, with plentiful classes capped: what augmenters rebalance."""
        return np.minimum(self.counts, self._class_limit)

    @cached_property
    def real(self) -> Samples:
        """`sizes` evenly spaced real samples of each class."""
        return self.transform(
            self.data.tile(self.method.window, self.method.hop, self._class_limit)
        )

    def draw(self, labels: Ints, rng: np.random.Generator, how: Draw = Dataset.crops) -> Samples:
        """A fresh real sample of each given class."""
        return Samples.joined([self.transform(each) for each in self.windows(labels, rng, how)])

    def windows(self, labels: Ints, rng: np.random.Generator, how: Draw) -> Iterator[Windows]:
        """A raw window of each given class, in batches that bound the memory."""
        for batch in np.array_split(labels, max(1, len(labels) // _TRANSFORM_BATCH)):
            yield how(self.data, batch, self.method.window, rng)

    def lessons(self, labels: Ints, rng: np.random.Generator) -> Samples:
        """A sample of each given class for the classifier. The label `classes` is a stranger."""
        if self.method.fitting.pool is None:
            return self._fresh_lessons(labels, rng)
        firsts, ends = (np.searchsorted(self._pool.labels, labels + n) for n in (0, 1))
        return self._pool[rng.integers(firsts, ends)]

    @property
    def _class_limit(self) -> int:
        return min(MAX_CLASS_SIZE, _MAX_REAL // self.classes)

    def _fresh_lessons(self, labels: Ints, rng: np.random.Generator) -> Samples:
        known = labels < self.classes
        lessons = self._learnable(labels[known], rng, self.method.draw)
        if self.method.strangers and not known.all():
            lessons += self._learnable(labels[~known], rng, self.method.strangers)
        return lessons

    def _learnable(self, labels: Ints, rng: np.random.Generator, how: Draw) -> Samples:
        batches = map(self.transform, self.windows(labels, rng, how))
        return Samples.joined([each.leading(self.method.learned) for each in batches])

    @cached_property
    def _pool(self) -> Samples:
        assert self.method.fitting.pool is not None
        each = min(self.session.scaled(self.method.fitting.pool), _MAX_POOL // self.classes)
        sizes = [each] * self.classes
        if self.method.strangers:
            sizes.append(max(each, round(each * self.classes * STRANGER_SHARE)))
        rng = self.session.rng("pool")
        # Shuffled, since neighbouring rows share their random speed.
        pool = self._fresh_lessons(rng.permutation(np.repeat(range(len(sizes)), sizes)), rng)
        return pool[np.argsort(pool.labels, kind="stable")]

    def transform(self, windows: Windows) -> Samples:
        starts = range(0, len(windows.labels), _TRANSFORM_BATCH)
        features = [
            self.method.transform(windows.samples[rows], self.data.rate, windows.rpm[rows])
            for rows in (slice(start, start + _TRANSFORM_BATCH) for start in starts)
        ]
        return Samples(np.concatenate(features), windows.labels)
