"""Simulated recordings for the demo's model: `python -m brinell.demo.training_set FOLDER`."""

import sys
from dataclasses import asdict
from itertools import product
from pathlib import Path

import numpy as np

from brinell.demo.plant import MACHINES, RATE
from brinell.diagnosis.verdict import NORMAL
from brinell.ingest.manifest import write_manifest
from brinell.simulator import Part, Simulator

TAKES = 12
FIRST_SEED = 100  # above the machines' own, so that the demo plays none of these samples
SECONDS = 2.0
LOAD = (0.2, 1.3)
SEVERITY = (0.5, 3.0)


def write_training_set(folder: Path) -> None:
    """The demo's machines, healthy and with each defect, listed in `manifest.csv`."""
    folder.mkdir(parents=True, exist_ok=True)
    rows = []
    takes = product(range(TAKES), MACHINES, (NORMAL, *Part))
    for seed, (_, machine, label) in enumerate(takes, FIRST_SEED):
        rng, rig = np.random.default_rng(seed), machine.rig
        faults = {} if label == NORMAL else {label: rng.uniform(*SEVERITY)}
        frame = Simulator(rig, RATE, seed).burst(SECONDS, faults, load=rng.uniform(*LOAD))
        name = f"{machine.name}-{label}-{seed}.npy"
        np.save(folder / name, frame.samples[0])
        facts = {"sample_rate": RATE, "unit": frame.unit, "rpm": rig.rpm, **asdict(rig.orders)}
        rows.append({"path": name, "label": label, **facts})
    write_manifest(folder / "manifest.csv", rows)


if __name__ == "__main__":
    write_training_set(Path(sys.argv[1]))
