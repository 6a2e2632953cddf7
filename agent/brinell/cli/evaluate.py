"""`brinell evaluate`"""

import json
from pathlib import Path
from typing import Annotated

import typer


def evaluate(
    model: Annotated[Path, typer.Argument(help="An ONNX file from `brinell train`.")],
    manifest: Annotated[Path, typer.Argument(help="A CSV with a row per recording.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Score a model on labelled recordings."""
    from brinell.diagnosis import evaluation
    from brinell.diagnosis.classifier import Classifier
    from brinell.ingest.manifest import read_manifest

    result = evaluation.evaluate(Classifier.load(model), read_manifest(manifest))
    confusion = result.confusion
    columns = (confusion.support.tolist(), confusion.precision.tolist(), confusion.recall.tolist())
    classes = {
        label: {"windows": windows, "precision": precision, "recall": recall}
        for label, windows, precision, recall in zip(confusion.labels, *columns, strict=True)
        if windows
    }
    if as_json:
        summary = {
            "balanced_accuracy": confusion.balanced_accuracy,
            "unknown_share": result.unknown_share,
            "windows": int(confusion.support.sum()),
            "measurements": result.measurements,
            "classes": classes,
            "labels": confusion.labels,
            "confusion": confusion.counts.tolist(),
        }
        print(json.dumps(summary))
        return
    width = max(map(len, ["class", *classes]))
    print(f"{'class':{width}}  windows  precision  recall")
    for label, row in classes.items():
        print(f"{label:{width}}  {row['windows']:7}  {row['precision']:9.1%}  {row['recall']:6.1%}")
    print(f"\nbalanced accuracy: {confusion.balanced_accuracy:.2%} of single windows")
    print(f"unknown: {result.unknown_share:.2%} of {result.measurements} measurements")
