"""One trained and scored classifier, and the folder that remembers it."""

import json
import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from brinell.diagnosis.evaluation import Confusion
from brinell_export.files import replacing
from brinell_training.augmenters import oversample
from brinell_training.fitting import fit
from brinell_training.method import MAX_CLASS_SIZE, Augmentation, Task
from brinell_training.methods import find_augmenter, find_method
from brinell_training.options import RunOptions
from brinell_training.quality import check_samples, thinned
from brinell_training.report.likeness import measure_likeness
from brinell_training.session import Session
from tests.benchmarks.reproduction.classifiers import CLASSIFIERS, OWN
from tests.benchmarks.reproduction.sets import SETS, load_rig, make_set

_COMPARED_PER_CLASS = 200


@dataclass(frozen=True)
class Trial:
    method: str
    set: str
    split: str
    augmenter: str
    classifier: str = OWN
    added_only: bool = False  # leave out the real samples of every class that has added ones
    untrained: bool = False  # stop the GAN after one step, to show what its training adds
    rig: str = "cwru"
    seed: int = 0

    @property
    def name(self):
        flags = [flag for flag in ("added_only", "untrained") if getattr(self, flag)]
        parts = (self.method, self.rig, self.set, self.split, self.augmenter, self.classifier)
        return "_".join([*parts, *flags, str(self.seed)])


@dataclass(frozen=True)
class Bench:
    folder: Path
    size: str = "compact"
    effort: float = 1.0

    def result(self, trial):
        """What the trial measured, or None if it has not been run."""
        path = self._home(trial) / "result.json"
        return json.loads(path.read_text()) if path.exists() else None

    def run(self, trial):
        started = time.process_time()
        task, tested = self._task(trial)
        augmentation = self._augmentation(trial, task)
        result = {}
        if trial.added_only:
            result |= self._quality(trial, task, augmentation, tested)
            augmentation = _added_only(task, augmentation)
        predicted = CLASSIFIERS[trial.classifier](task, augmentation, tested.features)
        confusion = Confusion.of(task.data.labels, tested.labels, predicted)
        result |= {
            "accuracy": confusion.balanced_accuracy,
            "precision": confusion.mean_precision,
            "confusion": confusion.counts.tolist(),
            "cpu_seconds": time.process_time() - started,
        }
        with replacing(self._home(trial) / "result.json") as file:
            file.write(json.dumps(result).encode())
        return result

    def _task(self, trial):
        """The training side of the trial's set, and its test samples."""
        # The papers leave the raw signal alone.
        method = find_method(RunOptions(method=trial.method, size=self.size, physical=False))
        data, counts = load_rig(trial.rig, method.window), SETS[trial.set]
        train, test = make_set(data, counts, trial.split, method.window, method.hop, trial.seed)
        task = Task(method, train, Session(trial.seed, self.effort, self._home(trial)))
        return task, task.transform(test.tile(method.window, method.hop, MAX_CLASS_SIZE))

    def _augmentation(self, trial, task):
        """Trials that differ only in their classifier share the GAN's checkpoints."""
        shared = self._home(replace(trial, classifier=OWN, added_only=False)) / "gan"
        session = Session(trial.seed, 0 if trial.untrained else self.effort, shared)
        return find_augmenter(task.method, trial.augmenter)(replace(task, session=session))

    def _quality(self, trial, task, augmentation, tested):
        """How the added fault samples, or else the real ones, compare with the test samples."""
        added = augmentation.samples or task.real[task.sizes[task.real.labels] < task.sizes.max()]
        classes = np.unique(added.labels).tolist()
        # One feature extractor for every GAN: a classifier that has seen no added sample.
        plain = replace(
            trial, augmenter="oversample", classifier=OWN, added_only=False, untrained=False
        )
        judge = replace(task, session=Session(trial.seed, self.effort, self._home(plain)))
        likeness = measure_likeness(
            *(thinned(each, _COMPARED_PER_CLASS, classes) for each in (added, tested)),
            fit(judge, oversample(task)),
            task.method.view,
        )
        return asdict(check_samples(task, added, tested)) | asdict(likeness)

    def _home(self, trial):
        return self.folder / f"{self.size}-effort-{self.effort:g}" / trial.name


def _added_only(task, augmentation):
    """Also drops the weights that a GAN's critic learned from real samples."""
    if augmentation.samples is None:
        return augmentation
    untouched = ~np.isin(np.arange(task.classes), augmentation.samples.labels)
    return Augmentation(augmentation.samples, untouched.astype(np.float32))
