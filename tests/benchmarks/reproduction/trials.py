"""One trained and scored classifier, and the folder that remembers it."""

import json
import time
from dataclasses import asdict, astuple, dataclass, replace
from pathlib import Path

import numpy as np

from brinell.diagnosis.evaluation import Confusion
from brinell_export.files import replacing
from brinell_training.dataset import Dataset
from brinell_training.method import MAX_CLASS_SIZE, Augmentation, Task
from brinell_training.methods import find_augmenter, find_method
from brinell_training.options import RunOptions
from brinell_training.quality import check_samples
from brinell_training.session import Session
from tests.benchmarks.reproduction.classifiers import CLASSIFIERS, OWN
from tests.benchmarks.reproduction.sets import SETS, load_rig, make_set


@dataclass(frozen=True)
class Trial:
    method: str
    set: str
    split: str
    augmenter: str
    classifier: str = OWN
    added_only: bool = False  # leave out the real samples of every class that has added ones
    rig: str = "cwru"
    seed: int = 0

    @property
    def name(self):
        return "_".join(map(str, astuple(self)))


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
        method = find_method(RunOptions(method=trial.method, size=self.size))
        method = replace(method, draw=Dataset.crops)  # the papers leave the raw signal alone
        data = load_rig(trial.rig, method.window)
        train, test = make_set(
            data, SETS[trial.set], trial.split, method.window, method.hop, trial.seed
        )
        # Trials that differ only in their classifier share the GAN's checkpoints.
        shared = self._home(replace(trial, classifier=OWN, added_only=False)) / "gan"
        task = Task(method, train, Session(trial.seed, self.effort, shared))
        augmentation = find_augmenter(method, trial.augmenter)(task)
        tested = task.transform(test.tile(method.window, method.hop, MAX_CLASS_SIZE))
        result = {}
        if trial.added_only:
            result |= asdict(check_samples(task, augmentation.samples, tested))
            untouched = ~np.isin(np.arange(task.classes), augmentation.samples.labels)
            augmentation = Augmentation(augmentation.samples, untouched.astype(np.float32))

        task = replace(task, session=replace(task.session, folder=self._home(trial)))
        predicted = CLASSIFIERS[trial.classifier](task, augmentation, tested.features)
        confusion = Confusion.of(data.labels, tested.labels, predicted)
        result |= {
            "accuracy": confusion.balanced_accuracy,
            "precision": confusion.mean_precision,
            "confusion": confusion.counts.tolist(),
            "cpu_seconds": time.process_time() - started,
        }
        with replacing(self._home(trial) / "result.json") as file:
            file.write(json.dumps(result).encode())
        return result

    def _home(self, trial):
        return self.folder / f"{self.size}-effort-{self.effort:g}" / trial.name
