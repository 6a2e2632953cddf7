"""Locating faults with no model, on the real recordings and on simulated ones."""

from collections import Counter
from unittest.mock import patch

import numpy as np

from brinell.diagnosis import evidence
from brinell.diagnosis.summary import summarise
from brinell.simulator import Orders, Part, Rig, Simulator
from tests.support.data import data_folder
from tests.support.plant import RATE, Watched
from tests.support.recordings import RIGS, recordings

THRESHOLDS = np.arange(0.08, 0.61, 0.02).round(2)
WORTH = {"right": 1, "passed": 0, "abstained": 0, "wrong": -3, "flagged": -10}
BEARINGS = {
    "6205": Rig().orders,
    "orders near whole numbers": Orders(3.053, 4.947, 1.994),
}


def tally(chosen, **options):
    return Counter(recording.grade(recording.diagnose(**options)) for recording in chosen)


def cross_validate(scored):
    """Take the middle of the best depth thresholds on two rigs, and test it on the third."""
    tallies = {}
    for threshold in THRESHOLDS:
        with patch.object(evidence, "CLEAR_DEPTH", threshold):
            for rig in RIGS:
                tallies[threshold, rig] = tally(r for r in scored if r.rig == rig)
    for held_out in RIGS:
        worth = [
            sum(
                WORTH[grade] * count
                for rig in RIGS
                if rig != held_out
                for grade, count in tallies[threshold, rig].items()
            )
            for threshold in THRESHOLDS
        ]
        best = THRESHOLDS[np.equal(worth, max(worth))]
        chosen = best[len(best) // 2]
        print(
            f"  {held_out}: best on the others {best[0]} to {best[-1]}; "
            f"at {chosen} {dict(tallies[chosen, held_out])}"
        )


def simulated(orders, faults, machines=24):
    """Five seconds of random machines at 600 to 3,000 rpm."""
    grades = Counter()
    for seed in range(machines):
        rig = Rig.random(seed, RATE, orders, rpm=(600, 1200, 1800, 3000)[seed % 4])
        simulator = Simulator(rig, RATE, seed)
        sensor = Watched(bpfo=orders.bpfo, bpfi=orders.bpfi, bsf=orders.bsf)
        found = set(summarise(sensor.feed(simulator.stream(1, faults) for _ in range(5))).location)
        grade = "all" if found == set(faults) else "some" if found else "none"
        grades["wrong" if found - set(faults) else grade] += 1
    return dict(grades)


def main():
    everything = list(recordings(data_folder()))
    scored = [recording for recording in everything if recording.diagnosable]
    for rig in RIGS:
        print(rig, dict(tally(r for r in scored if r.rig == rig)))
    print("all", dict(tally(scored)))
    print("missed:", *(r.name for r in scored if r.grade(r.diagnose()) in ("abstained", "wrong")))
    print("CWRU's other records", dict(tally(r for r in everything if not r.diagnosable)))
    for error in (-0.02, 0.02):
        print(f"speed {error:+.0%} off", dict(tally(scored, speed_error=error)))
    print("first second alone", dict(tally(scored, seconds=1)))
    print("tuned on two rigs, tested on the third")
    cross_validate(scored)
    pairs = [(Part.OUTER_RACE, Part.INNER_RACE), (Part.OUTER_RACE, Part.BALL)]
    for name, orders in BEARINGS.items():
        for parts in [(), *((part,) for part in Part), *pairs]:
            grades = simulated(orders, dict.fromkeys(parts, 1.0))
            print(f"simulated, {name}, {' + '.join(parts) or 'healthy'}: parts found {grades}")


if __name__ == "__main__":
    main()
