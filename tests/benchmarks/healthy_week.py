"""False alarms over simulated healthy weeks, at a burst a minute."""

from collections import Counter
from dataclasses import replace

import numpy as np

from brinell.simulator import Rig, Simulator
from tests.support import disturbances
from tests.support.plant import ORDERS, RATE, Watched, healthy_minutes

WEEK = 7 * 24 * 60
VANES = 4
SPEEDS = {
    "tachometer": lambda frame: frame,
    "nameplate speed": lambda frame: replace(frame, rpm=1800.0),
    "no speed": lambda frame: replace(frame, rpm=None),
}
SETUPS = (  # seconds in a burst, `learn`, and what else the machine does
    (1.0, None, disturbances.nothing),
    (1.0, 60, disturbances.nothing),
    (0.1, None, disturbances.nothing),
    (0.1, 60, disturbances.nothing),
    (0.3, None, disturbances.gear_mesh),
    (0.3, 60, disturbances.vanes),
    (0.3, None, disturbances.inverter),
)


def disturbed(frame, rig, disturbance, seed, rng):
    """The same gears or vanes at every burst's own speed."""
    if frame.rpm < rig.rpm / 10:
        return frame
    running = replace(rig, rpm=frame.rpm, level=rig.level * frame.rpm / rig.rpm)
    if disturbance is disturbances.vanes:  # their number stays, but no two bursts' blows are alike
        added = disturbances.blows(running, RATE, frame.length, rng, VANES)
    else:
        added = disturbance(running, RATE, frame.length, np.random.default_rng(seed))
    return replace(frame, samples=frame.samples + added)


def main():
    for seed, (seconds, learn, disturbance) in enumerate(SETUPS, start=100):
        rig = Rig.random(seed, RATE)
        sensors = {name: Watched(learn=learn, **ORDERS) for name in SPEEDS}
        rng = np.random.default_rng(seed)
        for plain in healthy_minutes(Simulator(rig, RATE, seed), WEEK, seconds, rng):
            frame = disturbed(plain, rig, disturbance, seed, rng)
            for name, sensor in sensors.items():
                sensor.feed([SPEEDS[name](frame)])
        for name, sensor in sensors.items():
            statuses = Counter(str(verdict.status) for verdict in sensor.verdicts)
            print(
                f"{seconds} s, learn {learn}, {disturbance.__name__}, {name}: "
                f"{len(sensor.when('raised'))} alarms, {dict(statuses)}"
            )


if __name__ == "__main__":
    main()
