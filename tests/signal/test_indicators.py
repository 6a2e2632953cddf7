import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from brinell.ingest.frame import Unit
from tests.support.plant import Watched, acceleration, burst, tone


def judge(frame, **machine):
    return Watched(**machine).feed([frame])[0]


def test_indicators_of_a_sine_ignore_gravity():
    figures = judge(burst(1 + tone(50, 2.0))).indicators
    expected = {"rms": 2**0.5, "peak": 2, "crest_factor": 2**0.5, "kurtosis": 1.5}
    assert {name: figures[name] for name in expected} == pytest.approx(expected, rel=1e-3)


def test_peak_is_the_largest_excursion_to_either_side():
    samples = np.random.default_rng(0).normal(size=5000)
    samples[100] = -40
    assert judge(burst(samples)).indicators["peak"] == pytest.approx(40, rel=1e-3)


@given(
    frequency=st.floats(10, 1000),
    rate=st.sampled_from([2560, 12_000, 25_600, 48_828]),
    seconds=st.sampled_from([0.9, 1.0, 2.3]),
    phase=st.floats(0, 6.3),
)
def test_velocity_of_any_tone_in_the_band_is_within_2_percent(frequency, rate, seconds, phase):
    shape = {"rate": rate, "seconds": seconds, "phase": phase}
    from_acceleration = burst(1 + acceleration(frequency, 3.0, **shape), rate)
    from_velocity = burst(tone(frequency, 3 * 2**0.5, **shape), rate, Unit.MM_PER_S)
    for frame in (from_acceleration, from_velocity):
        assert judge(frame).indicators["velocity_rms"] == pytest.approx(3.0, rel=0.02)


@pytest.mark.parametrize(("rpm", "seconds"), [(240, 1), (330, 1), (590, 1), (120, 4)])
def test_the_band_starts_at_2_hz_for_a_slow_shaft(rpm, seconds):
    frame = burst(acceleration(rpm / 60, 3.0, seconds=seconds), rpm=rpm)
    assert judge(frame).indicators["velocity_rms"] == pytest.approx(3.0, rel=0.02)


def test_tones_outside_the_band_do_not_count():
    inside = acceleration(29.7, 3.0) + acceleration(180.2, 4.0)
    frame = burst(inside + acceleration(5.3, 5.0) + acceleration(1500, 5.0), rpm=1782)
    assert judge(frame).indicators["velocity_rms"] == pytest.approx(5.0, rel=0.02)


@pytest.mark.parametrize(
    ("machine_class", "boundaries"),
    [
        ("medium_rigid", (1.4, 2.8, 4.5)),
        ("medium_flexible", (2.3, 4.5, 7.1)),
        ("large_rigid", (2.3, 4.5, 7.1)),
        ("large_flexible", (3.5, 7.1, 11.0)),
    ],
)
def test_zones_change_within_2_percent_of_their_boundaries(machine_class, boundaries):
    levels = [boundary * side for boundary in boundaries for side in (0.98, 1.02)]
    frames = [burst(acceleration(24.6, level)) for level in levels]
    assert "".join(judge(frame, machine_class=machine_class).zone for frame in frames) == "ABBCCD"


@pytest.mark.parametrize(
    ("frame", "machine_class", "reason"),
    [
        (burst(tone(50), unit=None), "large_rigid", "the unit is not known"),
        (burst(tone(50, rate=800), 800), "large_rigid", "800 Hz does not reach 1000 Hz"),
        (burst(tone(50, seconds=0.1)), "large_rigid", "0.1 s is too short"),
        (burst(tone(50)), None, "machine_class is not set"),
    ],
)
def test_a_missing_zone_is_explained(frame, machine_class, reason):
    verdict = judge(frame, machine_class=machine_class)
    assert verdict.zone is None
    assert reason in verdict.reasons[-1]
    assert ("velocity_rms" in verdict.indicators) == (frame.unit is not None)


def test_a_lasting_zone_d_raises_an_alarm_and_is_not_healthy():
    sensor = Watched(machine_class="medium_rigid", learn=1)
    verdicts = sensor.feed([burst(acceleration(25, 9.0))] * 6)
    assert sensor.when("raised") == [4]
    assert "zone D" in verdicts[-1].reasons[0]
    assert not any(verdict.status == "healthy" for verdict in verdicts)
