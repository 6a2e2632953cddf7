"""Bearing evidence on simulated rigs that are unlike the recorded ones.

Every rig has its own bearing, resonances and speed, and reports a speed up to 2% off.
"""

import sys
from collections import Counter
from dataclasses import asdict, dataclass, replace

import numpy as np

from brinell.diagnosis.summary import summarise
from brinell.ingest.frame import Continuity, Frame, Unit
from brinell.simulator import Orders, Part, Rig, Simulator
from tests.support import disturbances
from tests.support.plant import RATE, Watched

RIGS = 60
MEASUREMENTS = 5
SEVERITY = 1.5


@dataclass(frozen=True)
class Setting:
    disturbance: object = disturbances.nothing
    rate: float = RATE
    rpm: tuple[float, float] = (600, 3600)
    burst: float | None = None  # seconds; a stream if None
    seconds: int = MEASUREMENTS
    step: float | None = None  # of the converter, as a multiple of the healthy RMS
    balls: tuple[int, int] = (7, 17)
    rigs: int = RIGS


SETTINGS = {
    "plain": Setting(),
    "1 kHz": Setting(rate=1000, rpm=(600, 1000)),
    "3.2 kHz": Setting(rate=3200, rpm=(600, 3000)),
    "100 kHz": Setting(rate=100_000, rigs=15),
    "0.3 s bursts": Setting(burst=0.3, rpm=(1700, 3600)),
    "60 to 400 rpm": Setting(rate=6400, rpm=(60, 400), seconds=20, rigs=30),
    "12 to 60 rpm": Setting(rate=6400, rpm=(12, 60), seconds=80, rigs=15),
    "17 to 40 rollers": Setting(rate=25_600, balls=(17, 41), rpm=(600, 3000)),
    "coarse MEMS": Setting(rate=3200, rpm=(600, 3000), step=3),
    "gear mesh": Setting(disturbances.gear_mesh),
    "mains hum": Setting(disturbances.mains_hum),
    "mains spikes": Setting(disturbances.mains_spikes),
    "inverter": Setting(disturbances.inverter),
    "rub": Setting(disturbances.rub),
    "vanes": Setting(disturbances.vanes),
    "slower shaft": Setting(disturbances.slower_shaft),
    "knocks": Setting(disturbances.knocks),
}


def watch(setting, seed, faults):
    rng = np.random.default_rng(seed)
    balls = int(rng.integers(*setting.balls))
    orders = Orders.from_geometry(balls, rng.uniform(1.5, 2.1) / balls, 1)
    rig = Rig.random(seed, setting.rate, orders, rng.uniform(*setting.rpm))
    length = round(setting.rate * (setting.burst or 1))
    count = length * setting.seconds
    samples = Simulator(rig, setting.rate, seed).stream(count / setting.rate, faults).samples
    samples += setting.disturbance(rig, setting.rate, count, rng)
    if setting.step:
        step = setting.step * rig.level
        samples = np.round((samples + 1) / step) * step
    kind = Continuity.BURST if setting.burst else Continuity.CONTINUES
    frame = Frame(samples, setting.rate, 0, Unit.G, rig.rpm * rng.uniform(0.98, 1.02))
    sensor = Watched(**asdict(orders))
    parts = np.split(samples, setting.seconds, axis=1)
    sensor.feed(replace(frame, samples=part, continuity=kind) for part in parts)
    return sensor


def grade(setting, seed):
    part = list(Part)[seed % len(Part)]
    healthy, faulty = watch(setting, seed, {}), watch(setting, seed, {part: SEVERITY})
    found = summarise(faulty.verdicts).location
    yield "right" if found == (part,) else "wrong" if found else "abstained"
    if healthy.changes or summarise(healthy.verdicts).status != "learning":
        yield "healthy flagged"


def main(first_seed):
    for name, setting in SETTINGS.items():
        seeds = range(first_seed, first_seed + setting.rigs)
        grades = Counter(each for seed in seeds for each in grade(setting, seed))
        print(f"{name}, {setting.rigs} rigs: {dict(sorted(grades.items()))}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5000)
