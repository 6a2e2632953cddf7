"""What real machines and sensors add to a bearing's signal. None of it is a bearing fault.

Each takes a rig, a rate, a length and a generator, and gives the samples to add.
"""

from dataclasses import replace

import numpy as np

from brinell.simulator import Orders
from tests.support.faults import fault_signal


def _tones(frequencies, peaks, rate, count, rng):
    time = np.arange(count) / rate
    total = np.zeros(count, np.float32)
    for frequency, peak in zip(frequencies, peaks, strict=True):
        if 0 < frequency < 0.45 * rate:
            turns = (frequency * time + rng.random()) % 1
            total += peak * np.sin(2 * np.pi * turns.astype(np.float32))
    return total


def _carriers(carriers, spacing, sidebands, peak, rate, count, rng):
    steps = np.arange(-sidebands, sidebands + 1)
    frequencies = np.add.outer(carriers, spacing * steps).ravel()
    peaks = peak * np.tile(0.5 ** np.abs(steps), len(carriers))
    return _tones(frequencies, peaks * rng.uniform(0.5, 1, len(peaks)), rate, count, rng)


def blows(rig, rate, count, rng, per_revolution):
    """Evenly spaced impacts, half as strong again as the machine's random vibration."""
    source = replace(rig, orders=Orders(per_revolution), slip=0, jitter=0)
    return fault_signal(source, rate, count, {"outer_race": 1.5 * rig.level}, rng.integers(1000))


def nothing(rig, rate, count, rng):
    return 0


def gear_mesh(rig, rate, count, rng):
    """Three harmonics of the mesh, each with sidebands of both shafts."""
    shaft = rig.rpm / 60
    mesh = shaft * rng.integers(13, 60) * np.arange(1, 4)
    spacings = (shaft, shaft * rng.uniform(0.2, 4))
    return sum(_carriers(mesh, each, 3, 10 * rig.level, rate, count, rng) for each in spacings)


def mains_hum(rig, rate, count, rng):
    harmonics = np.arange(1, 21)
    frequencies = rng.choice([50, 60]) * rng.uniform(0.9995, 1.0005) * harmonics
    return _tones(frequencies, 5 * rig.level / harmonics, rate, count, rng)


def mains_spikes(rig, rate, count, rng):
    """As from a thyristor drive or a loose winding."""
    frequency = rng.choice([100, 120, 300, 360]) * rng.uniform(0.9995, 1.0005)
    return blows(rig, rate, count, rng, frequency * 60 / rig.rpm)


def inverter(rig, rate, count, rng):
    """The switching tone and the rotor bars' tone, with sidebands at twice the drive frequency."""
    shaft = rig.rpm / 60
    spacing = shaft * rng.choice([2, 4, 6]) * rng.uniform(1.005, 1.04)
    carriers = [rng.choice([2000, 4000, 8000]), shaft * rng.integers(28, 58)]
    return _carriers(carriers, spacing, 2, 5 * rig.level, rate, count, rng)


def rub(rig, rate, count, rng):
    return blows(rig, rate, count, rng, 1)


def vanes(rig, rate, count, rng):
    return blows(rig, rate, count, rng, rng.integers(3, 10))


def slower_shaft(rig, rate, count, rng):
    """A chipped tooth, a belt's joint or a piston that strikes at a pace of its own."""
    return blows(rig, rate, count, rng, rng.uniform(0.3, 1.4))


def knocks(rig, rate, count, rng):
    """Three a second, at random."""
    ring, samples = rig.ring(rate), np.zeros(count)
    for start in rng.integers(0, count - len(ring), round(3 * count / rate)):
        samples[start : start + len(ring)] += rng.uniform(0.2, 1) * rate**0.5 * rig.level * ring
    return samples
