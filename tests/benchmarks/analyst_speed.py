"""CPU time and memory of evidence, baseline and indicators together, on simulated signals."""

import time
import tracemalloc

import numpy as np

from brinell.diagnosis.analyst import Analyst
from brinell.diagnosis.machine import Machine
from brinell.simulator import Rig, Simulator
from tests.support.plant import ORDERS, RATE, burst

CASES = (  # rate, seconds, axes, machine, faults
    (RATE, 1, 1, {}, {}),
    (RATE, 1, 1, {**ORDERS, "learn": 5}, {}),
    (RATE, 1, 1, ORDERS, {}),
    (RATE, 1, 1, ORDERS, {"inner_race": 2}),
    (25_600, 1, 3, ORDERS, {}),
    (51_200, 1, 3, ORDERS, {}),
    (51_200, 20, 3, ORDERS, {}),
)
SAMPLES_PER_ROUND = 2_000_000


def measure(rate, seconds, axes, machine, faults):
    simulator = Simulator(Rig(), rate)
    frames = [
        burst(
            np.vstack([simulator.burst(seconds, faults).samples for _ in range(axes)]),
            rate,
            rpm=1800.0,
        )
        for _ in range(max(8 // seconds, 1))
    ]
    samples = sum(frame.samples.size for frame in frames)

    def run(analyst, repeats):
        start = time.process_time()
        for frame in frames * repeats:
            analyst.assess(frame, None, alarmed=False)
        return (time.process_time() - start) / (samples * repeats)

    analyst = Analyst(Machine(**machine))
    per_sample = np.median([run(analyst, SAMPLES_PER_ROUND // samples + 1) for _ in range(5)])
    tracemalloc.start()
    analyst = Analyst(Machine(**machine))
    run(analyst, 2)
    state, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return f"{per_sample * RATE * 1e3:.2f} ms per 12,000 samples, {state / 1e3:.0f} kB of state"


if __name__ == "__main__":
    for case in CASES:
        print(
            "{} Hz, {} s, {} axes, {}, {}:".format(*case[:3], list(case[3]), case[4]),
            measure(*case),
        )
