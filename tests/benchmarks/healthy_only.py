"""Models trained on a rig's healthy recordings alone, and tested on its real faults.

The last healthy recording of each rig is kept out of training, to count false alarms on.
The IMS bearing's model learns from the first bursts of its life, and then watches the rest.
"""

import argparse
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from statistics import mean

import numpy as np
import soundfile
import torch

from brinell.diagnosis.classifier import Classifier
from brinell.diagnosis.machine import Machine
from brinell.diagnosis.verdict import NORMAL, UNKNOWN, Status
from brinell.ingest.manifest import read_manifest, write_manifest
from brinell.pipeline import Pipeline
from brinell.simulator import Orders, Rig
from brinell_training.learning import FALLBACK_AUGMENTER
from brinell_training.methods import find_method
from brinell_training.options import RunOptions
from brinell_training.run import train
from tests.support import disturbances
from tests.support.data import data_folder
from tests.support.recordings import IMS, RIGS, ims_life, recordings

COLUMNS = ("path", "label", "sample_rate", "rpm", "bpfo", "bpfi", "bsf")
SPEEDS = {"true speed": 1.0, "2% high": 1.02, "no speed": None}
TROUBLES = (
    *(disturbances.gear_mesh, disturbances.mains_hum, disturbances.mains_spikes),
    *(disturbances.inverter, disturbances.rub, disturbances.vanes),
    *(disturbances.slower_shaft, disturbances.knocks),
)
TRIALS = 20  # of each trouble
IMS_TAUGHT = 60
IMS_STAGES = {"healthy": (IMS_TAUGHT, 532), "first signs": (532, 703), "doubled RMS": (703, 982)}


def rig_task(rig, manifest):
    """Write a manifest of healthy recordings, and give the function that reports on a model."""
    entries = read_manifest(data_folder() / rig / "manifest.csv")
    *taught, unseen = [entry for entry in entries if entry.label == NORMAL]
    write_manifest(manifest, [{key: getattr(each, key) for key in COLUMNS} for each in taught])
    tests = [
        each
        for each in recordings(data_folder())
        if each.rig == rig
        and (each.name == unseen.path.stem if each.location == NORMAL else each.diagnosable)
    ]
    return partial(report_rig, tests)


def life_task(manifest):
    life = list(ims_life(data_folder()))
    rows = []
    for number, frame in enumerate(life[:IMS_TAUGHT]):
        path = manifest.with_name(f"{number}.wav")
        soundfile.write(path, frame.samples[0], round(frame.rate), "FLOAT")
        rows.append({"path": path, "label": NORMAL, "rpm": frame.rpm, **IMS})
    write_manifest(manifest, rows)
    return partial(report_life, life)


def report_rig(tests, classifier):
    for speed, factor in SPEEDS.items():
        print(f"  {speed}: {describe(labels_by_location(classifier, tests, factor))}")
    (healthy,) = (each for each in tests if each.location == NORMAL)
    faults = {each.__name__: false_faults(classifier, healthy, each) for each in TROUBLES}
    print(f"  disturbed: {sum(faults.values())} faults in {TRIALS * len(faults)}: {faults}")


def report_life(life, classifier):
    for stage, (start, end) in IMS_STAGES.items():
        labels = Counter(each[0].label for each in classifier.classify(life[start:end]))
        print(f"  {stage}, bursts {start} to {end - 1}: {dict(labels)}")


def false_faults(classifier, healthy, trouble):
    """How often the whole pipeline, with no baseline yet, takes a disturbance for a fault."""
    rng, count = np.random.default_rng(0), 0
    for trial in range(TRIALS):
        frame = healthy.measurements[trial % len(healthy.measurements)]
        rig = Rig.random(trial, classifier.card.sample_rate, Orders(**healthy.orders), frame.rpm)
        added = trouble(replace(rig, level=frame.samples.std()), frame.rate, frame.length, rng)
        disturbed = replace(frame, samples=(frame.samples + added).astype(np.float32))
        pipeline = Pipeline()
        pipeline.add_sensor("sensor", Machine(**healthy.orders), classifier)
        (outcome,) = pipeline.judge([("sensor", disturbed)])
        count += outcome.verdict.status is Status.FAULT
    return count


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
    parser.add_argument("--rigs", nargs="+", default=[*RIGS, "ims"])
    parser.add_argument("--seeds", nargs="+", type=int, default=[0])
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    gan = next(iter(find_method(RunOptions()).gans))
    for rig in arguments.rigs:
        with tempfile.TemporaryDirectory() as name:
            manifest = Path(name, "manifest.csv")
            report = life_task(manifest) if rig == "ims" else rig_task(rig, manifest)
            for seed, augment in product(arguments.seeds, (gan, FALLBACK_AUGMENTER)):
                started = time.process_time()
                train(manifest, manifest.parent, RunOptions(augment=augment, seed=seed))
                print(f"{rig}, seed {seed}, {augment}: {time.process_time() - started:.0f} s")
                report(Classifier.load(manifest.with_name("model.onnx")))


if __name__ == "__main__":
    main()
