"""From split data to a network and its card: augment, check, compare, calibrate, refit."""

import logging
from dataclasses import asdict, replace

import numpy as np
from pydantic import JsonValue

from brinell.diagnosis.card import Card
from brinell.diagnosis.evaluation import Confusion
from brinell.errors import BrinellError
from brinell_export.scoring import score_features
from brinell_training.augmenters import oversample
from brinell_training.dataset import Dataset, Samples
from brinell_training.fitting import fit
from brinell_training.method import Augmentation, Method, Task
from brinell_training.methods import find_augmenter
from brinell_training.options import RunOptions
from brinell_training.outcome import Generated, Outcome
from brinell_training.quality import check_samples
from brinell_training.session import Session
from brinell_training.simulated.plan import Plan
from brinell_training.splits import Basis, Split
from brinell_training.validation import Contest, Validation

log = logging.getLogger(__name__)

FALLBACK_AUGMENTER = "oversample"
_HELD_PER_CLASS = 300
_MAX_HELD = 6000  # of all classes together
_NOT_INDEPENDENT = (
    "Validation is not independent: some classes have one recording, so they are checked "
    "on its last part. Expect lower scores on other days, loads and machines."
)


def learn(
    method: Method,
    data: Dataset,
    split: Split,
    options: RunOptions,
    session: Session,
    plan: Plan | None = None,
) -> Outcome:
    task = Task(method, split.train, session)
    each = min(_HELD_PER_CLASS, _MAX_HELD // task.classes)
    held = task.transform(split.held.tile(method.window, method.hop, each))
    validation = Validation(Task(method, split.held, session))
    warnings = [_NOT_INDEPENDENT] if Basis.TIME in split.bases else []
    warnings += [plan.warning] if plan else []
    name, augmentation, generated = _augment(task, held, options.augment, warnings)
    for warning in warnings:
        log.warning("%s", warning)

    trial = validation.trial(fit(task, augmentation))
    contest = None
    if generated:
        contest = Contest(trial, validation.trial(fit(task, oversample(task), "no gan")))
        beaten = contest.gan_loses and not method.gan_is_the_method
        if (generated.check.failures or beaten) and not options.augment:
            name, trial = FALLBACK_AUGMENTER, contest.without_gan
        log.info(
            "log loss under changed speed and noise: %.3f with the GAN, %.3f without; keeping %s",
            *(contest.with_gan.log_loss, contest.without_gan.log_loss, name),
        )
    predicted = score_features(trial.network, held.features).logits.argmax(axis=1)
    confusion = Confusion.of(data.labels, held.labels, predicted)
    log.info("balanced accuracy on held-aside windows: %.1f%%", 100 * confusion.balanced_accuracy)

    # Scarce data is too dear to leave any out, so the final network learns from all of it.
    whole = Task(method, data, session)
    if name not in method.gans:
        augmentation = find_augmenter(method, name)(whole)
    elif augmentation.renew:
        augmentation = augmentation.renew(whole)
    network = fit(whole, replace(augmentation, weights=trial.network.state_dict()), "refit")
    calibration = validation.calibration(trial.network)
    if method.finish:
        method.finish(network, whole, calibration)

    card = Card(
        labels=data.labels,
        sample_rate=data.rate,
        window=method.window,
        transform=method.transform,
        method=options.method,
        augmenter=name,
        generated_samples=len(augmentation.samples or ()) if name in method.gans else 0,
        lowest_rate=data.lowest_rate,
        velocity=data.velocity,
        calibration=calibration,
        training=_history(data, split, options, generated) | (plan.facts if plan else {}),
        scores={
            "balanced_accuracy": confusion.balanced_accuracy,
            "stressed_accuracy": trial.accuracy,
            **(contest.scores if contest else {}),
        },
    )
    return Outcome(card, network, split, task, held, confusion, generated, contest, warnings)


def _history(
    data: Dataset, split: Split, options: RunOptions, generated: Generated | None
) -> dict[str, JsonValue]:
    return {
        **options.model_dump(include={"size", "seed", "effort", "physical"}),
        "seconds": dict(zip(data.labels, data.seconds().tolist(), strict=True)),
        "split": dict(zip(data.labels, map(str, split.bases), strict=True)),
        "sample_check": asdict(generated.check) if generated else None,
    }


def _augment(
    task: Task, held: Samples, chosen: str | None, warnings: list[str]
) -> tuple[str, Augmentation, Generated | None]:
    """The augmentation to try and its name. Any GAN but a diverged one goes on to the contest."""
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
    return name, augmentation, generated
