"""Simulated recordings for the demo's model: `python -m brinell.demo.training_set FOLDER`."""

import sys
from dataclasses import asdict
from pathlib import Path

import numpy as np

from brinell.demo.plant import RATE
from brinell.diagnosis.verdict import NORMAL
from brinell.ingest.manifest import write_manifest
from brinell.simulator import Part, Rig, Simulator

RIG_SEEDS = range(100, 228)  # none is a machine of the demo
SECONDS = 1.5
RPM = (1400, 3000)
LOAD = (0.2, 1.3)
SEVERITY = (0.5, 3.0)


def write_training_set(folder: Path) -> None:
    """Every rig once healthy and once with each defect, listed in `manifest.csv`."""
    folder.mkdir(parents=True, exist_ok=True)
    rows = []
    for seed in RIG_SEEDS:
        rng = np.random.default_rng(seed)
        rig = Rig.random(seed, RATE, rpm=round(rng.uniform(*RPM)))
        simulator = Simulator(rig, RATE, seed)
        facts = {"sample_rate": RATE, "unit": "g", "rpm": rig.rpm, **asdict(rig.orders)}
        for label in (NORMAL, *Part):
            faults = {} if label == NORMAL else {label: rng.uniform(*SEVERITY)}
            name = f"{seed}-{label}.npy"
            np.save(
                folder / name, simulator.burst(SECONDS, faults, load=rng.uniform(*LOAD)).samples[0]
            )
            rows.append({"path": name, "label": label, "bearing": seed, **facts})
    write_manifest(folder / "manifest.csv", rows)


if __name__ == "__main__":
    write_training_set(Path(sys.argv[1]))
