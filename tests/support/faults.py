"""A simulated defect's ringing with nothing else, to measure or to lay over another signal."""

from dataclasses import replace

from brinell.simulator import Simulator


def fault_signal(rig, rate, count, faults, seed=0):
    """Each defect's RMS is about its severity. One seed gives the same noise, which cancels."""
    rig = replace(rig, level=1.0)
    faulty, healthy = (
        Simulator(rig, rate, seed).stream(count / rate, each).samples[0] for each in (faults, {})
    )
    return faulty - healthy
