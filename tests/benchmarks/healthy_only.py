"""Models trained on a rig's healthy recordings alone, and tested on its real faults.

The last healthy recording of each rig is kept out of training, to count false alarms on.
"""

import argparse
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import mean

import torch

from brinell.diagnosis.classifier import Classifier
from brinell.diagnosis.verdict import NORMAL, UNKNOWN
from brinell.ingest.manifest import read_manifest, write_manifest
from brinell_training.methods import find_method
from brinell_training.options import RunOptions
from brinell_training.run import FALLBACK_AUGMENTER, train
from tests.support.data import data_folder
from tests.support.recordings import RIGS, recordings

COLUMNS = ("path", "label", "sample_rate", "rpm", "bpfo", "bpfi", "bsf")


def healthy_task(data, rig, folder):
    """A manifest of healthy recordings, and the recordings to test on."""
    entries = read_manifest(data / rig / "manifest.csv")
    *taught, unseen = [entry for entry in entries if entry.label == NORMAL]
    manifest = folder / f"{rig}.csv"
    write_manifest(manifest, [{key: getattr(each, key) for key in COLUMNS} for each in taught])
    tests = [
        each
        for each in recordings(data)
        if each.rig == rig
        and (each.name == unseen.path.stem if each.location == NORMAL else each.diagnosable)
    ]
    return manifest, tests


def labels_by_location(classifier, tests, with_speed=True):
    """The agent's label for each measurement, `unknown` included."""
    labels = defaultdict(list)
    for recording in tests:
        frames = [
            each if with_speed else replace(each, rpm=None) for each in recording.measurements
        ]
        labels[recording.location] += [each[0].label for each in classifier.classify(frames)]
    return labels


def recalls(labels):
    return {part: said.count(part) / len(said) for part, said in labels.items() if part != NORMAL}


def describe(classifier, tests):
    labels = labels_by_location(classifier, tests)
    healthy = labels[NORMAL]
    faulty = [label for part, said in labels.items() if part != NORMAL for label in said]
    false_alarms = sum(label not in (NORMAL, UNKNOWN) for label in healthy)
    blind = recalls(labels_by_location(classifier, tests, with_speed=False))
    by_part = ", ".join(f"{part} {recall:.1%}" for part, recall in recalls(labels).items())
    return (
        f"{mean(recalls(labels).values()):.1%} ({by_part}); no speed {mean(blind.values()):.1%}\n"
        f"  of {len(faulty)} faulty: {faulty.count(UNKNOWN)} unknown, {faulty.count(NORMAL)} normal;"
        f" of {len(healthy)} healthy: {false_alarms} faults, {healthy.count(UNKNOWN)} unknown"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rigs", nargs="+", default=RIGS)
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1])
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    gan = next(iter(find_method(RunOptions()).gans))
    for rig in arguments.rigs:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            manifest, tests = healthy_task(data_folder(), rig, folder)
            for seed in arguments.seeds:
                for augment in (gan, FALLBACK_AUGMENTER):
                    started = time.process_time()
                    train(manifest, folder, RunOptions(augment=augment, seed=seed))
                    cost = time.process_time() - started
                    scores = describe(Classifier.load(folder / "model.onnx"), tests)
                    print(f"{rig}, seed {seed}, {augment}, {cost:.0f} s: {scores}", flush=True)


if __name__ == "__main__":
    main()
