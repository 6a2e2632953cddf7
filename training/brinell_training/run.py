"""A training run from end to end: load, split, augment, check, fit, export, report."""

import logging
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from brinell.diagnosis.card import Card
from brinell.diagnosis.evaluation import Confusion
from brinell.errors import BrinellError
from brinell.ingest.manifest import read_manifest
from brinell_export.scoring import score_features
from brinell_training.augmenters import oversample
from brinell_training.dataset import Dataset, Samples
from brinell_training.fitting import fit
from brinell_training.folder import RunFolder
from brinell_training.loading import load_dataset
from brinell_training.method import Augmentation, Method, Task
from brinell_training.methods import find_augmenter, find_method
from brinell_training.options import RunOptions
from brinell_training.outcome import Contest, Generated, Outcome
from brinell_training.quality import check_samples
from brinell_training.report import write_report
from brinell_training.session import Session
from brinell_training.splits import Basis, Split, split_dataset
from brinell_training.validation import Trial, stressed

log = logging.getLogger(__name__)

FALLBACK_AUGMENTER = "oversample"
_HELD_PER_CLASS = 300
_PROBES_PER_CLASS = 4


def train(manifest: Path, out: Path, options: RunOptions) -> Outcome:
    """Write the model and the report into `out`, resuming any interrupted run there."""
    method = find_method(options)
    find_augmenter(method, options.augment or FALLBACK_AUGMENTER)  # fail before reading any data
    data = load_dataset(read_manifest(manifest), options.sample_rate, method.window)
    split = split_dataset(data, method.window)
    folder = RunFolder(out)
    with folder.claimed(options, data):
        session = Session(options.seed, options.effort, folder.checkpoints)
        log.info(
            "%s: %d classes, %.1f s of signal, on %s",
            *(options.method, len(data.labels), data.seconds().sum(), session.device),
        )
        outcome = _learn(method, data, split, options, session)
        probes = data.tile(method.window, method.window, _PROBES_PER_CLASS)
        folder.save(options, outcome.card, outcome.network, probes)
        log.info("exporting")
        folder.export()
        write_report(outcome, folder.report)
    return outcome


def _learn(
    method: Method, data: Dataset, split: Split, options: RunOptions, session: Session
) -> Outcome:
    task = Task(method, split.train, session)
    held = task.transform(split.held.tile(method.window, method.hop, _HELD_PER_CLASS))
    stress = stressed(Task(method, split.held, session))
    warnings: list[str] = []
    name, augmentation, generated = _augment(task, held, options.augment, warnings)
    if Basis.TIME in split.bases:
        warnings.append(
            "Validation is not independent: some classes have one recording, so they are checked "
            "on its last part. Expect lower scores on other days, loads and machines."
        )
    for warning in warnings:
        log.warning("%s", warning)

    trial = Trial.of(fit(task, augmentation), task, stress)
    contest = None
    if name in method.gans:
        contest = Contest(trial, Trial.of(fit(task, oversample(task), "no gan"), task, stress))
        if contest.without_gan.beats(trial) and not (options.augment or method.gan_is_the_method):
            name, trial = FALLBACK_AUGMENTER, contest.without_gan
        log.info(
            "log loss under changed speed and noise: %.3f with the GAN, %.3f without; keeping %s",
            *(contest.with_gan.log_loss, contest.without_gan.log_loss, name),
        )
    network = trial.network
    predicted = score_features(network, held.features).logits.argmax(axis=1)
    confusion = Confusion.of(data.labels, held.labels, predicted)
    log.info("balanced accuracy on held-aside windows: %.1f%%", 100 * confusion.balanced_accuracy)

    # Scarce data is too dear to leave any out, so the final network learns from all of it.
    whole = Task(method, data, session)
    if name not in method.gans:
        augmentation = find_augmenter(method, name)(whole)
    network = fit(whole, replace(augmentation, weights=network.state_dict()), "refit")

    card = Card(
        labels=data.labels,
        sample_rate=data.rate,
        window=method.window,
        transform=method.transform,
        method=options.method,
        augmenter=name,
        generated_samples=len(generated.samples) if generated and generated.gan == name else 0,
        lowest_rate=data.lowest_rate,
        velocity=data.velocity,
        calibration=trial.calibration,
        training={
            **options.model_dump(include={"size", "seed", "effort"}),
            "seconds": dict(zip(data.labels, data.seconds().tolist(), strict=True)),
            "split": dict(zip(data.labels, map(str, split.bases), strict=True)),
            "sample_check": asdict(generated.check) if generated else None,
        },
        scores={"balanced_accuracy": confusion.balanced_accuracy},
    )
    return Outcome(card, network, split, task, held, confusion, generated, contest, warnings)


def _augment(
    task: Task, held: Samples, chosen: str | None, warnings: list[str]
) -> tuple[str, Augmentation, Generated | None]:
    """The augmentation to train with and its name. A failed GAN stays only if it was chosen."""
    name = chosen or next(iter(task.method.gans))
    augmentation = find_augmenter(task.method, name)(task)
    if name not in task.method.gans or augmentation.samples is None:
        return name, augmentation, None
    if not np.isfinite(augmentation.samples.features).all():
        if chosen:
            raise BrinellError(f"{name} diverged; try another --seed, or --augment oversample")
        warnings.append(f"{name} diverged and is left out, in favour of oversampling.")
        return FALLBACK_AUGMENTER, oversample(task), None
    generated = Generated(
        name, augmentation.samples, check_samples(task, augmentation.samples, held)
    )
    failures = "; ".join(generated.check.failures)
    if not failures:
        log.info("the %d samples from %s passed their check", len(generated.samples), name)
    elif chosen:
        warnings.append(
            f"The samples from {name} failed their check, and are used only because "
            f"--augment asks for them: {failures}."
        )
    else:
        warnings.append(
            f"The samples from {name} failed their check and are left out, in favour of "
            f"oversampling: {failures}."
        )
        return FALLBACK_AUGMENTER, oversample(task), generated
    return name, augmentation, generated
