"""The papers' methods on the scarce task, through `brinell train` and `brinell evaluate`.

Run `python -m tests.benchmarks.papers_scarce METHOD [OPTION...]`. Options go to `brinell train`.
"""

import argparse
import json
from pathlib import Path

from brinell.diagnosis.classifier import Classifier
from tests.support.data import ROOT, data_folder
from tests.support.meter import metered


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("method", choices=("multiscale", "scalogram"))
    parser.add_argument("--rig", default="cwru")
    parser.add_argument("--out", type=Path, default=ROOT / "runs" / "papers-scarce")
    arguments, options = parser.parse_known_args()
    rig = data_folder() / arguments.rig
    out = arguments.out / "_".join([arguments.rig, arguments.method, *options])
    if out.exists():
        parser.error(f"delete {out} first: a resumed run would seem faster than it is")

    task = rig / "scarce-train.csv"
    run = metered("train", task, "--out", out, "--method", arguments.method, *options)
    card = Classifier.load(out / "model.onnx").card
    print(f"{out.name}: {run.cpu_seconds:.0f} s of CPU, {run.seconds:.0f} s by the clock")
    print(f"  {card.augmenter}, {card.generated_samples} samples: {card.training['sample_check']}")
    for name in ("same", "other"):
        manifest = rig / f"scarce-{name}.csv"
        scores = json.loads(metered("evaluate", out / "model.onnx", manifest, "--json").output)
        print(f"  {name}: {scores['balanced_accuracy']:.2%}, {scores['unknown_share']:.1%} unknown")


if __name__ == "__main__":
    main()
