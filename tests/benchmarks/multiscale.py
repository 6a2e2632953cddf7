"""The multi-scale method on the scarce task, and what it costs to train and to serve."""

import argparse
import tempfile
import time
from pathlib import Path

import torch

from brinell.diagnosis.classifier import Classifier
from brinell.diagnosis.evaluation import evaluate
from brinell.ingest.manifest import read_manifest
from brinell.ingest.segmenter import measurements
from brinell_training.multiscale import multiscale
from brinell_training.options import RunOptions
from brinell_training.run import train
from tests.support.data import data_folder
from tests.support.plain_vmd import plain_vmd


def cpu_seconds(job, repeats=1):
    started = time.process_time()
    for _ in range(repeats):
        job()
    return (time.process_time() - started) / repeats


def scarce_task(rig, seed, out):
    options = RunOptions(method="multiscale", seed=seed)
    cost = cpu_seconds(lambda: train(rig / "scarce-train.csv", out, options))
    classifier = Classifier.load(out / "model.onnx")
    card = classifier.card
    print(f"seed {seed}: {cost:.0f} s of CPU, {card.generated_samples} samples of {card.augmenter}")
    print(f"  check: {card.training['sample_check']}")
    for name in ("same", "other"):
        result = evaluate(classifier, read_manifest(rig / f"scarce-{name}.csv"))
        print(f"  {name}: {result.confusion.balanced_accuracy:.2%}", flush=True)
    return classifier


@torch.no_grad()
def serving(classifier, second):
    """Against a plain port: VMD and the published network, a window at a time."""
    card, vmd = classifier.card, classifier.card.transform
    network = multiscale(RunOptions(size="published")).network(len(card.labels)).eval()
    windows = second.samples.reshape(-1, card.window)
    features = torch.from_numpy(vmd(windows, card.sample_rate, None))
    ours = cpu_seconds(lambda: classifier.classify([second]), 200)
    our_vmd = cpu_seconds(lambda: vmd(windows, card.sample_rate, None), 200)
    settings = (vmd.modes, vmd.penalty, vmd.iterations)
    port_vmd = cpu_seconds(lambda: [plain_vmd(window, *settings) for window in windows], 5)
    port = port_vmd + cpu_seconds(lambda: [network(row[None]) for row in features], 5)
    print(f"per second of signal: {ours * 1e3:.2f} ms (VMD {our_vmd * 1e3:.2f})")
    print(
        f"plain port: {port * 1e3:.0f} ms (VMD {port_vmd * 1e3:.0f}), {port / ours:.0f} times more"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rig", default="cwru")
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    rig = data_folder() / arguments.rig
    torch.set_num_threads(1)
    for seed in range(arguments.seeds):
        with tempfile.TemporaryDirectory() as out:
            classifier = scarce_task(rig, seed, Path(out))
    entry = read_manifest(data_folder() / "cwru" / "scarce-same.csv")[0]
    serving(classifier, next(measurements(entry.frames())))


if __name__ == "__main__":
    main()
