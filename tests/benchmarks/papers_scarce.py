"""The papers' methods on the scarce task, through `brinell train` and `brinell evaluate`.

Run `python -m tests.benchmarks.papers_scarce METHOD [OPTION...]`. Options go to `brinell train`.
"""

import argparse
import json
import os
import sys
import time
from pathlib import Path

from brinell.diagnosis.classifier import Classifier
from tests.support.agent import brinell
from tests.support.data import ROOT, data_folder


def run(*arguments):
    finished = brinell(*arguments)
    if finished.returncode:
        sys.exit(finished.stderr)
    return finished.stdout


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

    started = time.monotonic()
    run("train", rig / "scarce-train.csv", "--out", out, "--method", arguments.method, *options)
    wall, cpu = time.monotonic() - started, os.times().children_user + os.times().children_system
    card = Classifier.load(out / "model.onnx").card
    print(f"{out.name}: {cpu:.0f} s of CPU, {wall:.0f} s by the clock")
    print(f"  {card.augmenter}, {card.generated_samples} samples: {card.training['sample_check']}")
    for name in ("same", "other"):
        manifest = rig / f"scarce-{name}.csv"
        scores = json.loads(run("evaluate", out / "model.onnx", manifest, "--json"))
        print(f"  {name}: {scores['balanced_accuracy']:.2%}, {scores['unknown_share']:.1%} unknown")


if __name__ == "__main__":
    main()
