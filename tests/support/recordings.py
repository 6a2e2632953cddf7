"""The real recordings and lives, judged with no model."""

import csv
from dataclasses import dataclass, replace

import numpy as np

from brinell.diagnosis.summary import summarise
from brinell.ingest.frame import Frame
from brinell.ingest.manifest import read_manifest
from brinell.ingest.segmenter import measurements
from tests.support.plant import Watched, burst

RIGS = ("cwru", "hit-mfs", "mfpt")
IMS = {"bpfo": 7.09, "bpfi": 8.91, "bsf": 4.2}


@dataclass
class Recording:
    rig: str
    name: str
    location: str
    diagnosable: bool
    orders: dict[str, float]
    measurements: list[Frame]

    def diagnose(self, speed_error=0.0, seconds=None):
        frames = [replace(m, rpm=m.rpm * (1 + speed_error)) for m in self.measurements[:seconds]]
        return summarise(Watched(**self.orders).feed(frames))

    def grade(self, verdict):
        if self.location == "normal":
            return "passed" if verdict.status in ("learning", "healthy") else "flagged"
        if not verdict.location:
            return "abstained"
        return "right" if verdict.location == (self.location,) else "wrong"


def recordings(data):
    for rig in RIGS:
        manifest = data / rig / "manifest.csv"
        rows = csv.DictReader(manifest.read_text().splitlines())
        for entry, row in zip(read_manifest(manifest), rows, strict=True):
            yield Recording(
                rig,
                entry.path.stem,
                row["location"],
                row.get("diagnosable") not in ("no", "partly"),
                {"bpfo": entry.bpfo, "bpfi": entry.bpfi, "bsf": entry.bsf},
                list(measurements(entry.frames())),
            )


def ims_life(data):
    rows = np.load(data / "lives" / "ims_1.npy", mmap_mode="r")
    return (burst(row / 1000, 20_480, rpm=2000.0) for row in rows)


def pronostia_lives(data):
    for path in sorted((data / "lives").glob("pronostia_*.npy")):
        yield path.stem, [burst(row / 500, 25_600) for row in np.load(path)]
