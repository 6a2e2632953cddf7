"""CPU time and memory of evidence, baseline and indicators together, on simulated signals.

Many analysts take turns, as in the agent, so that none finds its state in the nearest caches.
"""

import time
import tracemalloc
from statistics import median

import numpy as np

from brinell.allocator import keep_working_memory
from brinell.batching import batches
from brinell.diagnosis.analyst import Analyst
from brinell.diagnosis.machine import Machine
from brinell.diagnosis.reading import read
from brinell.pipeline import BATCH_SAMPLES
from brinell.simulator import Rig, Simulator
from tests.support.plant import ORDERS, RATE, burst

CASES = {  # rate, axes, analysts, machine, faults
    "no fault orders": (RATE, 1, 200, {}, {}),
    "learning": (RATE, 1, 200, ORDERS, {}),
    "learned": (RATE, 1, 200, {**ORDERS, "learn": 5}, {}),
    "faulty": (RATE, 1, 200, ORDERS, {"inner_race": 2}),
    "25.6 kHz, three axes": (25_600, 3, 30, ORDERS, {}),
    "51.2 kHz, three axes": (51_200, 3, 15, ORDERS, {}),
}
BURSTS = 41  # of a second each
TURNS, ROUNDS = 10, 3  # a round is as long as the cycle of searches


def measure(rate, axes, count, machine, faults):
    simulator = Simulator(Rig(), rate)
    bursts = [
        burst(np.vstack([simulator.burst(1, faults).samples for _ in range(axes)]), rate, rpm=1800)
        for _ in range(BURSTS)
    ]

    def take_turns(analysts):
        """In ms per 12,000 samples."""
        start = time.process_time()
        for turn in range(TURNS):
            jobs = [(each, bursts[(n + turn) % BURSTS]) for n, each in enumerate(analysts)]
            for batch in batches(jobs, lambda job: job[1].samples.size, BATCH_SAMPLES):
                readings = read([(frame, analyst.comb) for analyst, frame in batch])
                for (analyst, frame), channels in zip(batch, readings, strict=True):
                    analyst.assess(frame, channels, None, alarmed=bool(faults))
        return 1e3 * (time.process_time() - start) / (TURNS * len(analysts) * axes * rate / RATE)

    fleet = [Analyst(Machine(**machine)) for _ in range(count)]
    take_turns(fleet)
    costs = [take_turns(fleet) for _ in range(ROUNDS)]
    tracemalloc.start()
    newcomer = Analyst(Machine(**machine))
    take_turns([newcomer])
    state, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return (
        f"{median(costs):.2f} ms per 12,000 samples (best round {min(costs):.2f}), "
        f"{state / 1e3:.0f} kB of state"
    )


if __name__ == "__main__":
    keep_working_memory()
    for name, case in CASES.items():
        print(f"{name}: {measure(*case)}")
