"""Models trained on a rig's healthy recordings alone, and tested on its real faults.

The last healthy recording of each rig is kept out of training, to count false alarms on.
"""

import argparse
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import mean

import torch

from brinell.diagnosis.classifier import Classifier
from brinell.diagnosis.verdict import NORMAL, UNKNOWN
from brinell.ingest.manifest import read_manifest, write_manifest
from brinell_training.learning import FALLBACK_AUGMENTER
from brinell_training.methods import find_method
from brinell_training.options import RunOptions
from brinell_training.run import train
from tests.support.data import data_folder
from tests.support.recordings import RIGS, recordings

COLUMNS = ("path", "label", "sample_rate", "rpm", "bpfo", "bpfi", "bsf")
SPEEDS = {"true speed": 1.0, "2% high": 1.02, "no speed": None}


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


def labels_by_location(classifier, tests, speed_factor):
    """How often the model gives each label to a measurement, `unknown` included."""
    labels = defaultdict(Counter)
    for recording in tests:
        frames = [
            replace(each, rpm=speed_factor and each.rpm * speed_factor)
            for each in recording.measurements
        ]
        labels[recording.location].update(each[0].label for each in classifier.classify(frames))
    return labels


def describe(labels):
    healthy = labels.pop(NORMAL)
    recalls = {part: said[part] / said.total() for part, said in labels.items()}
    faulty = sum(labels.values(), Counter())
    right = sum(said[part] for part, said in labels.items())
    wrong = faulty.total() - right - faulty[UNKNOWN] - faulty[NORMAL]
    by_part = ", ".join(f"{part} {recall:.1%}" for part, recall in recalls.items())
    return (
        f"{mean(recalls.values()):.1%} ({by_part}); of {faulty.total()} faulty: {wrong} wrong, "
        f"{faulty[UNKNOWN]} unknown, {faulty[NORMAL]} normal; healthy: {dict(healthy)}"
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
                    print(f"{rig}, seed {seed}, {augment}: {time.process_time() - started:.0f} s")
                    classifier = Classifier.load(folder / "model.onnx")
                    for speed, factor in SPEEDS.items():
                        labels = labels_by_location(classifier, tests, factor)
                        print(f"  {speed}: {describe(labels)}", flush=True)


if __name__ == "__main__":
    main()
