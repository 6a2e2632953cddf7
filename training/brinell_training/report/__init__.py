"""The page that says what a training run did and how well."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from brinell_export.files import replacing
from brinell_training import quality
from brinell_training.dataset import Samples
from brinell_training.outcome import Generated, Outcome
from brinell_training.report import pictures
from brinell_training.report.likeness import hidden_features, measure_likeness

_PER_CLASS = 100
_MAPPED = 300  # samples of each kind in the t-SNE picture


def write_report(outcome: Outcome, path: Path) -> None:
    """One HTML file that needs no other file, script or network."""
    environment = Environment(
        loader=PackageLoader(__name__, "."), autoescape=True, undefined=StrictUndefined
    )
    environment.filters["percent"] = "{:.1%}".format
    page = environment.get_template("report.html").render(
        card=outcome.card,
        warnings=outcome.warnings,
        confusion=outcome.confusion,
        contest=outcome.contest,
        classes=_class_rows(outcome),
        quality=outcome.generated and _sample_quality(outcome, outcome.generated),
    )
    with replacing(path) as file:
        file.write(page.encode())


def _class_rows(outcome: Outcome) -> list[dict[str, object]]:
    split, confusion = outcome.split, outcome.confusion
    used = outcome.generated if outcome.card.generated_samples else None
    train_seconds, held_seconds = split.train.seconds(), split.held.seconds()
    return [
        {
            "name": name,
            "basis": split.bases[label],
            "held_from": sorted({each.recording.name for each in split.held.of_class(label)}),
            "train_seconds": train_seconds[label],
            "held_seconds": held_seconds[label],
            "real": outcome.task.counts[label],
            "generated": (used.samples.labels == label).sum() if used else 0,
            "held": confusion.support[label],
            "precision": confusion.precision[label],
            "recall": confusion.recall[label],
        }
        for label, name in enumerate(confusion.labels)
    ]


def _sample_quality(outcome: Outcome, generated: Generated) -> dict[str, object]:
    view, labels = outcome.task.method.view, outcome.card.labels
    classes = sorted(set(generated.samples.labels.tolist()))
    fake, real, held = (
        quality.thinned(each, _PER_CLASS, classes)
        for each in (generated.samples, outcome.task.real, outcome.held)
    )

    def on_map(samples: Samples) -> Samples:
        few = quality.thinned(samples, max(2, _MAPPED // len(classes)))
        return hidden_features(outcome.network, few)

    return {
        "gan": generated.gan,
        "check": generated.check,
        "limits": quality,
        "generated": measure_likeness(fake, held, outcome.network, view),
        "real": measure_likeness(real, held, outcome.network, view),
        "pictures": [
            (labels[label], pictures.side_by_side(*(view(each.of(label)) for each in (real, fake))))
            for label in classes
        ],
        "map": pictures.tsne_map(on_map(real), on_map(fake), labels),
    }
