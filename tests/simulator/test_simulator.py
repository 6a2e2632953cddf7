from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import hilbert

from brinell.errors import BrinellError
from brinell.simulator import Orders, Part, Rig, Simulator
from tests.support.faults import fault_signal

RATE = 12_000
EXACT = Rig(slip=0, jitter=0)


def envelope_spectrum(samples):
    envelope = np.abs(hilbert(samples)) ** 2
    return np.abs(np.fft.rfft((envelope - envelope.mean()) * np.hanning(len(samples))))


@given(st.lists(st.integers(1, 2000), min_size=1, max_size=8), st.sampled_from(Part))
def test_block_sizes_do_not_change_the_stream(sizes, part):
    whole = Simulator(Rig(), RATE, 1).stream(sum(sizes) / RATE, {part: 2})
    simulator = Simulator(Rig(), RATE, 1)
    blocks = [simulator.stream(size / RATE, {part: 2}).samples for size in sizes]
    np.testing.assert_allclose(np.hstack(blocks), whole.samples, atol=1e-5)


def test_a_change_of_speed_leaves_no_seam():
    simulator = Simulator(Rig(level=0, sensor_noise=0, harmonics=(1.0,)), RATE)
    samples = np.hstack([simulator.stream(0.1, rpm=rpm).samples[0] for rpm in (900, 1800, 0, 600)])
    steepest_of_a_sine = 2 * np.pi * 30 / RATE
    assert np.abs(np.diff(samples)).max() < 1.1 * steepest_of_a_sine


@pytest.mark.parametrize(
    ("part", "order", "sideband"),
    [("outer_race", 3.5848, None), ("inner_race", 5.4152, 1.0), ("ball", 4.7136, 0.3983)],
)
def test_impacts_repeat_at_the_fault_order_with_load_zone_sidebands(part, order, sideband):
    seconds = 10
    spectrum = envelope_spectrum(fault_signal(EXACT, RATE, seconds * RATE, {part: 1}))

    def line(at):
        return spectrum[round(at * 30 * seconds)]

    assert line(order) > 20 * np.median(spectrum[:5000])
    assert (line(order + (sideband or 1)) > 0.3 * line(order)) == bool(sideband)


def test_slip_slows_the_outer_race_and_quickens_the_inner():
    rig = replace(EXACT, slip=0.02)
    for part, order, ratio in (("outer_race", 3.5848, 0.98), ("inner_race", 5.4152, 1.0132)):
        spectrum = envelope_spectrum(fault_signal(rig, RATE, 10 * RATE, {part: 1}))
        first = int(order * 300 * 0.95)
        found = first + spectrum[first : int(order * 300 * 1.05)].argmax()
        assert found / (order * 300) == pytest.approx(ratio, abs=0.002)


@pytest.mark.parametrize("rate", [3200, 12_000, 51_200])
@pytest.mark.parametrize("part", Part)
def test_severity_is_the_rms_of_the_fault_alone(part, rate):
    samples = fault_signal(Rig.random(3, rate), rate, 5 * rate, {part: 2.5})
    assert samples.std() == pytest.approx(2.5, rel=0.15)


def test_a_stopped_machine_gives_only_sensor_noise():
    frame = Simulator(Rig(), RATE).burst(1, {"ball": 5}, rpm=0)
    assert frame.samples.std() == pytest.approx(Rig().sensor_noise, rel=0.05)


def test_seeds_repeat_and_differ():
    first, again, other = (Simulator(Rig(), RATE, seed).stream(0.1).samples for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)


def test_a_fault_without_its_order_is_refused():
    with pytest.raises(BrinellError, match="cannot simulate ball"):
        Simulator(Rig(orders=Orders(bpfo=3.1)), RATE).stream(1, {"ball": 1})
