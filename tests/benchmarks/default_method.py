"""The default method on the real rigs: `python -m tests.benchmarks.default_method [PART...]`.

Models are kept in --out, so an interrupted run carries on. Delete it after changing the method.
"""

import argparse
import logging
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from itertools import cycle, product
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import numpy as np
import soundfile

from brinell.allocator import keep_working_memory
from brinell.diagnosis.classifier import Classifier
from brinell.diagnosis.evaluation import evaluate
from brinell.diagnosis.machine import Machine
from brinell.diagnosis.verdict import NORMAL, UNKNOWN
from brinell.ingest.manifest import read_manifest, write_manifest
from brinell.ingest.segmenter import measurements
from brinell.offline import diagnose
from brinell.signal.resample import resample
from brinell.simulator import Part, Rig, Simulator
from brinell_training.options import RunOptions
from brinell_training.run import train
from tests.support.data import ROOT, data_folder
from tests.support.meter import metered
from tests.support.recordings import recordings

COLUMNS = ("path", "label", "start", "end", "rpm", "bpfo", "bpfi", "bsf")
HEALTHY_SECONDS = 3.0  # that the variant task takes from each other condition
PARTS_BY_PREFIX = {"IR": Part.INNER_RACE, "OR": Part.OUTER_RACE, "B0": Part.BALL}
WEAK_RECALL = 0.95
SURE = 0.9
HOUR_MINUTES = {NORMAL: 45, **dict.fromkeys(Part, 5)}
HOUR_RATE = 25_600


@dataclass(frozen=True)
class Bench:
    out: Path
    rigs: list[str]
    seeds: list[int]

    def model(self, name, entries, **options):
        folder = self.out / "-".join([name, *map(str, options.values())])
        if not (folder / "model.onnx").exists():
            folder.mkdir(parents=True, exist_ok=True)
            rows = [{column: getattr(each, column) for column in COLUMNS} for each in entries]
            write_manifest(folder / "manifest.csv", rows)
            train(folder / "manifest.csv", folder, RunOptions(**options))
        return Classifier.load(folder / "model.onnx")

    def scarce_models(self, rig):
        return [self.model(rig, task(rig, "train"), seed=seed) for seed in self.seeds]


def task(rig, name):
    return read_manifest(data_folder() / rig / f"scarce-{name}.csv")


def at_0_db(entries, rate, folder):
    """With white noise as strong as the signal, all of it inside the band that a model sees."""
    rng = np.random.default_rng(0)
    for entry in entries:
        (frame, *rest) = entry.frames()
        samples = np.concatenate([each.samples for each in (frame, *rest)], axis=1)
        clean = resample(samples - samples.mean(), frame.rate, rate)[0]
        path = Path(folder) / f"{entry.path.stem}.npy"
        np.save(path, clean + rng.normal(0, clean.std(), len(clean)))
        yield replace(entry, path=path, sample_rate=rate, start=None, end=None)


def without_speed(entries):
    return [replace(each, rpm=None) for each in entries]


def figures(shares):
    return f"{mean(shares):.2%} ({', '.join(f'{100 * each:.2f}' for each in shares)})"


def score(title, models, entries):
    """Prints the scores, and returns the mean share of errors."""
    results = [evaluate(model, entries) for model in models]
    accuracies = [each.confusion.balanced_accuracy for each in results]
    unknown = [each.unknown_share for each in results]
    print(f"{title}: {figures(accuracies)}; unknown {figures(unknown)}")
    recalls = np.mean([each.confusion.recall for each in results], axis=0)
    for label, recall in zip(results[0].confusion.labels, recalls, strict=True):
        if recall < WEAK_RECALL:
            print(f"  {label}: {recall:.0%}")
    return 1 - mean(accuracies)


def confidences(models, entries):
    """How often a measurement's label is right, by the confidence that comes with it."""
    sure, unsure = [], []
    for model, entry in product(models, entries):
        for (opinion,) in model.classify(list(measurements(entry.frames()))):
            if opinion.label != UNKNOWN:
                group = sure if opinion.confidence >= SURE else unsure
                group.append(opinion.label == entry.label)
    return f"right {sum(sure)}/{len(sure)} from {SURE} up, {sum(unsure)}/{len(unsure)} below"


def scarce(bench):
    for rig in bench.rigs:
        models = bench.scarce_models(rig)
        print(f"{rig} kept:", *(model.card.augmenter for model in models))
        score(f"{rig} same", models, task(rig, "same"))
        score(f"{rig} other", models, task(rig, "other"))
        score(f"{rig} other, no rpm", models, without_speed(task(rig, "other")))
        print(f"{rig} other: {confidences(models, task(rig, 'other'))}")
        with TemporaryDirectory() as folder:
            noisy = list(at_0_db(task(rig, "same"), models[0].card.sample_rate, folder))
            score(f"{rig} 0 dB", models, noisy)


def reverse(bench):
    """Trained in each other condition, and scored on what neither test takes. Tune on this one."""
    for rig in bench.rigs:
        taught = {each.label: each for each in task(rig, "train")}
        unused = [
            replace(
                each, start=0 if each.label == NORMAL else taught[each.label].end, end=each.start
            )
            for each in task(rig, "same")
        ]
        conditions = defaultdict(list)
        for each in task(rig, "other"):
            first_part = replace(each, start=0, end=taught[each.label].end)
            conditions[each.path.stem.rpartition("_")[2]].append(first_part)
        for (condition, entries), seed in zip(conditions.items(), cycle(bench.seeds)):
            model = bench.model(f"{rig}-at-{condition}", entries, seed=seed)
            score(f"{rig} trained at {condition}", [model], unused)


def variant(bench):
    """The scarce task, plus the start of the healthy recording of every other condition."""
    for rig in bench.rigs:
        other = task(rig, "other")
        healthy = [replace(each, end=HEALTHY_SECONDS) for each in other if each.label == NORMAL]
        test = [replace(e, start=HEALTHY_SECONDS) if e.label == NORMAL else e for e in other]
        taught, errors = task(rig, "train") + healthy, {}
        for augment in ("oversample", "normal-to-fault"):
            models = [
                bench.model(f"{rig}-variant", taught, augment=augment, seed=seed)
                for seed in bench.seeds
            ]
            errors[augment] = score(f"{rig} variant, {augment}", models, test)
        without, with_gan = errors.values()
        removed = 1 - with_gan / without if without else 0.0
        print(f"{rig} variant: the GAN removes {removed:z.0%} of errors")


def opinions_of(model, frames):
    return [channels[0] for channels in model.classify(frames)]


def foreign(bench):
    """CWRU's models on other machines."""
    others = [each for each in recordings(data_folder()) if each.rig != "cwru"]
    for seed, model in zip(bench.seeds, bench.scarce_models("cwru"), strict=True):
        grades, said = Counter(), Counter()
        for recording in others:
            machine = Machine(**recording.orders)
            label = diagnose(recording.measurements, machine, model).verdict.label
            part = PARTS_BY_PREFIX.get(label[:2], label)
            if label == UNKNOWN or part == recording.location:
                grades[UNKNOWN if label == UNKNOWN else "right"] += 1
            else:
                grades["faulty called normal" if label == NORMAL else "wrong part"] += 1
            said.update(each.label for each in opinions_of(model, recording.measurements))
        unknown = said[UNKNOWN] / said.total()
        print(f"foreign, seed {seed}: {dict(grades)}; {unknown:.1%} of measurements unknown")


def left_out(bench):
    """Each fault is left out in turn, with the seeds taking turns, and met in every condition.

    The model is alone: bearing evidence could only make `healthy` rarer.
    """
    for rig in bench.rigs:
        taught, everything = task(rig, "train"), read_manifest(data_folder() / rig / "manifest.csv")
        faults = [each.label for each in taught if each.label != NORMAL]
        total, sure = Counter(), 0
        for fault, seed in zip(faults, cycle(bench.seeds)):
            rest = [each for each in taught if each.label != fault]
            model = bench.model(f"{rig}-without-{fault}", rest, seed=seed)
            entries = [each for each in everything if each.label == fault]
            frames = [frame for each in entries for frame in measurements(each.frames())]
            opinions = opinions_of(model, frames)
            said = Counter(each.label for each in opinions)
            sure += sum(each.confidence >= SURE for each in opinions)
            print(f"{rig} without {fault}: {dict(said.most_common())}")
            total += said
        print(
            f"{rig}: of {total.total()}, {total[NORMAL]} normal, {total[UNKNOWN]} unknown, "
            f"and {sure} named at a confidence from {SURE} up"
        )


def serving(bench):
    keep_working_memory()
    model = bench.model("cwru", task("cwru", "train"), seed=bench.seeds[0])
    simulator = Simulator(Rig(), model.card.sample_rate)
    frames = [simulator.burst(1.0) for _ in range(200)]
    for size in (1, 20):
        rounds = []
        for _ in range(5):
            started = time.process_time()
            for start in range(0, len(frames), size):
                model.classify(frames[start : start + size])
            rounds.append((time.process_time() - started) / len(frames))
        print(f"serving {size} at a time: {1000 * min(rounds):.2f} ms of CPU a second of signal")


def write_hour(folder):
    rig, rows = Rig(), []
    for seed, (label, minutes) in enumerate(HOUR_MINUTES.items()):
        simulator, faults = Simulator(rig, HOUR_RATE, seed), {} if label == NORMAL else {label: 1}
        with soundfile.SoundFile(folder / f"{label}.wav", "w", HOUR_RATE, 1, "FLOAT") as file:
            for _ in range(6 * minutes):
                file.write(simulator.stream(10, faults).samples[0])
        rows.append({"path": f"{label}.wav", "label": label, "rpm": rig.rpm})
    write_manifest(folder / "manifest.csv", rows)
    return folder / "manifest.csv"


def cost(bench):
    """`brinell train` as a process of its own, from nothing."""
    with TemporaryDirectory() as folder:
        manifests = {
            "scarce cwru": data_folder() / "cwru" / "scarce-train.csv",
            "a simulated hour": write_hour(Path(folder)),
        }
        for name, manifest in manifests.items():
            run = metered("train", manifest, "--out", Path(folder) / name)
            print(f"training on {name}: {run.cpu_seconds:.0f} s of CPU, {run.megabytes:.0f} MiB")


PARTS = {
    each.__name__: each for each in (scarce, foreign, serving, reverse, variant, left_out, cost)
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default, all")
    parser.add_argument("--rigs", nargs="+", default=["cwru", "hit-mfs"])
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--out", type=Path, default=ROOT / "runs" / "default-method")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    for part in arguments.parts or PARTS:
        PARTS[part](Bench(arguments.out, arguments.rigs, arguments.seeds))


if __name__ == "__main__":
    main()
