"""One sensor behind the real pipeline, and simulated days in its life."""

from dataclasses import asdict, replace

import numpy as np

from brinell.diagnosis.machine import Machine
from brinell.diagnosis.reading import read
from brinell.ingest.frame import Continuity, Frame, Unit
from brinell.pipeline import Pipeline
from brinell.simulator import Rig

RATE = 12_000
ORDERS = asdict(Rig().orders)


class Watched:
    """Feeds measurements to a pipeline with no model, and keeps verdicts and alarm changes."""

    def __init__(self, **machine):
        self._pipeline = Pipeline()
        self.track = self._pipeline.add_sensor("sensor", Machine(**machine), None)
        self.verdicts = []
        self.changes = []  # (index of the measurement, what happened)

    def feed(self, measurements):
        """The verdicts on these measurements."""
        start = len(self.verdicts)
        for measurement in measurements:
            (outcome,) = self._pipeline.judge([("sensor", measurement)])
            if outcome.event:
                self.changes.append((len(self.verdicts), outcome.event.change))
            self.verdicts.append(outcome.verdict)
        return self.verdicts[start:]

    def when(self, change):
        return [index for index, happened in self.changes if happened == change]


def assess(analyst, measurement, opinions=None, alarmed=False):
    (readings,) = read([(measurement, analyst.comb)])
    return analyst.assess(measurement, readings, opinions, alarmed)


def burst(samples, rate=RATE, unit=Unit.G, rpm=None):
    samples = np.atleast_2d(samples).astype(np.float32)
    channels = ("",) if len(samples) == 1 else tuple("xyz"[: len(samples)])
    return Frame(samples, rate, 0.0, unit, rpm, channels, Continuity.BURST)


def tone(frequency, peak=1.0, seconds=1.0, rate=RATE, phase=0.3):
    return peak * np.sin(2 * np.pi * frequency * np.arange(round(seconds * rate)) / rate + phase)


def acceleration(frequency, velocity_rms, **shape):
    """In g, the sine whose velocity has this RMS in mm/s."""
    return tone(frequency, velocity_rms * np.sqrt(2) * 2 * np.pi * frequency / 9806.65, **shape)


def knocked(frame, rig, rng):
    """The frame with one to three hard blows on the housing."""
    ring = rig.ring(frame.rate)
    samples = frame.samples.copy()
    for start in rng.integers(0, frame.length - len(ring), rng.integers(1, 4)):
        samples[0, start : start + len(ring)] += rng.uniform(20, 200) * rig.level * ring
    return replace(frame, samples=samples)


def healthy_minutes(simulator, minutes, seconds, rng):
    """A burst a minute of a healthy machine, with load changes, stops, starts and knocks.

    Load is 20% to 130% and changes about hourly; speed droops 3% with it. The machine stops about
    every six hours, for 10 minutes to 3 hours. One burst in 50 holds knocks.
    """
    rig, load, stopped_for = simulator.rig, 1.0, 0
    for _ in range(minutes):
        if rng.random() < 1 / 60:
            load = rng.uniform(0.2, 1.3)
        rpm = rig.rpm * (1.03 - 0.03 * load)
        if stopped_for:
            stopped_for -= 1
            rpm = 0.0 if stopped_for else rpm * rng.random()  # the last one catches the run-up
        elif rng.random() < 1 / 360:
            stopped_for, rpm = rng.integers(10, 180), rpm * rng.random()
        frame = simulator.burst(seconds, rpm=rpm, load=load)
        yield knocked(frame, rig, rng) if rng.random() < 1 / 50 else frame
