from dataclasses import replace

import numpy as np
import pytest

from brinell.diagnosis.bearing import Orders
from brinell.diagnosis.lines import Comb
from brinell.diagnosis.reading import read
from brinell.ingest.frame import Unit
from brinell.simulator import Rig, Simulator
from tests.support.plant import RATE, burst


def mixed_fleet():
    """Measurements that differ in every way that could leak from one row into another."""
    rig = Rig()
    plain = Simulator(rig, RATE).burst(1, {"outer_race": 2})
    (samples,) = plain.samples
    frames = [
        plain,
        replace(plain, rpm=300),
        replace(plain, rpm=None),
        replace(plain, rpm=1234),
        replace(plain, unit=Unit.MM_PER_S),
        replace(plain, rate=RATE * 1.01),
        burst([1e15 * samples, np.ones(RATE), samples.clip(-0.05, 0.05)], rpm=rig.rpm),
        burst(1e-15 * samples[::-1], rpm=rig.rpm),
        burst(samples[:5001], rpm=rig.rpm),
    ]
    combs = Comb(rig.orders), Comb(Orders(bpfo=7.1)), None
    return [(frame, comb) for frame in frames for comb in combs]


def test_a_channel_reads_the_same_alone_and_among_unlike_others():
    fleet = mixed_fleet()
    for member, together in zip(fleet, read(fleet), strict=True):
        (alone,) = read([member])
        for ours, expected in zip(together, alone, strict=True):
            facts = [(each.name, each.flaw, each.clipped) for each in (ours, expected)]
            assert facts[0] == facts[1]
            assert ours.indicators == pytest.approx(expected.indicators, rel=1e-4, abs=0)
            assert ours.levels == pytest.approx(expected.levels, rel=1e-4, abs=0)
            assert ours.background == pytest.approx(expected.background, rel=1e-4, abs=0)
            if isinstance(expected.modulation, str):
                assert ours.modulation == expected.modulation
            else:
                envelopes = (each.modulation.envelopes.values for each in (ours, expected))
                np.testing.assert_allclose(*envelopes, atol=1e-3)
