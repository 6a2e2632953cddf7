"""False alarms over simulated healthy weeks, at a burst a minute."""

from collections import Counter
from dataclasses import replace

import numpy as np

from brinell.simulator import Rig, Simulator
from tests.support.plant import ORDERS, RATE, Watched, healthy_minutes

WEEK = 7 * 24 * 60
SPEEDS = {
    "tachometer": lambda frame: frame,
    "nameplate speed": lambda frame: replace(frame, rpm=1800.0),
    "no speed": lambda frame: replace(frame, rpm=None),
}
SETUPS = ((1.0, None), (1.0, 60), (0.1, 60))  # seconds in a burst, and `learn`


def main():
    for seed, (seconds, learn) in enumerate(SETUPS, start=100):
        simulator = Simulator(Rig.random(seed, RATE), RATE, seed)
        sensors = {name: Watched(learn=learn, **ORDERS) for name in SPEEDS}
        for frame in healthy_minutes(simulator, WEEK, seconds, np.random.default_rng(seed)):
            for name, sensor in sensors.items():
                sensor.feed([SPEEDS[name](frame)])
        for name, sensor in sensors.items():
            statuses = Counter(str(verdict.status) for verdict in sensor.verdicts)
            alarms = len(sensor.when("raised"))
            print(f"{seconds} s, learn {learn}, {name}: {alarms} alarms, {dict(statuses)}")


if __name__ == "__main__":
    main()
