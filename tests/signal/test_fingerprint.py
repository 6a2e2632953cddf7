import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from brinell.diagnosis.transforms import Fingerprint
from brinell.signal.fingerprint import MIN_WINDOW, fingerprint
from brinell.signal.spectra import Spectra, band_count
from brinell.simulator import Part, Resonance, Rig, Simulator
from brinell_training.fingerprint.layout import Layout

RATE = 12_000
RIG = Rig(resonances=(Resonance(3000.0),))
WINDOW = 2400
BANDS = band_count(WINDOW)
LAYOUT = Layout(WINDOW)
STEPS_PER_ORDER = 4
ORDERS = np.arange(1, 65) / STEPS_PER_ORDER


def windows(faults=None, rpm=1800.0, count=10):
    frame = Simulator(RIG, RATE).burst(count * WINDOW / RATE, faults, rpm)
    return frame.samples.reshape(count, WINDOW)


def features(rows, rpm, transform=None):
    return (transform or Fingerprint())(rows, RATE, np.full(len(rows), rpm, np.float32))


@given(st.integers(-12, 12), st.floats(-3, 3))
def test_gain_and_offset_change_nothing(exponent, offset):
    rows = windows({Part.BALL: 1}, count=2)
    changed = (rows + np.float32(offset)) * np.float32(10.0**exponent)
    assert features(changed, 1800) == pytest.approx(features(rows, 1800), abs=0.02)


@given(
    st.integers(MIN_WINDOW, 5000),
    st.sampled_from([np.nan, 0, 1, 60, 1800, 1e6]),
    st.sampled_from(["silence", "spike", "tone", "noise"]),
)
def test_any_window_and_speed_give_finite_features(length, rpm, kind):
    row = {
        "silence": np.zeros(length),
        "spike": np.arange(length) == length // 2,
        "tone": np.sin(np.arange(length)),
        "noise": np.random.default_rng(0).standard_normal(length),
    }[kind]
    found = features(row[None].astype(np.float32), rpm)
    assert found.dtype == np.float32
    assert np.isfinite(found).all()
    assert found[:, Layout(length).lines].shape == (1, Layout(length).line_count)


def test_a_window_does_not_depend_on_its_batch():
    rows, speeds = windows({Part.INNER_RACE: 1}, count=3), np.float32([600, np.nan, 3000])
    alone = np.concatenate([features(rows[[i]], speeds[i]) for i in range(3)])
    assert Fingerprint()(rows, RATE, speeds) == pytest.approx(alone, abs=1e-3)


@pytest.mark.parametrize("rpm", [900, 1800, 3000])
def test_resonances_and_impact_orders_stay_put_when_the_speed_changes(rpm):
    rows = windows({Part.OUTER_RACE: 3}, rpm)
    revolutions = np.full(len(rows), rpm / 60 * WINDOW / RATE, np.float32)
    fixed, paced = fingerprint(Spectra(rows), revolutions)
    loudest = fixed[:, :BANDS].mean(axis=0).argmax() / BANDS * 0.45 * RATE
    assert loudest == pytest.approx(RIG.resonances[0].frequency, abs=150)
    rhythm = paced[:, : 3 * len(ORDERS)].reshape(len(rows), 3, -1).mean(axis=(0, 1))
    assert ORDERS[rhythm.argmax()] == pytest.approx(RIG.orders.bpfo, abs=0.25)


def test_impacts_raise_the_impulsiveness():
    healthy, faulty = (features(windows(each), 1800) for each in (None, {Part.OUTER_RACE: 3}))
    assert faulty[:, BANDS : BANDS + 3].max(axis=1).min() > healthy[:, BANDS : BANDS + 3].max()


@pytest.mark.parametrize(("rpm", "ratio"), [(900, 0.5), (1800, 1), (np.nan, 1)])
def test_one_feature_is_the_log_of_the_speed_against_the_stand_in(rpm, ratio):
    assert features(windows(None), rpm)[:, LAYOUT.speed] == pytest.approx(np.log(ratio))


def test_the_rhythm_has_one_place_with_a_speed_and_another_without():
    rows = windows({Part.OUTER_RACE: 1})
    known, unknown = (
        np.split(features(rows, rpm)[:, LAYOUT.rhythm], 2, 1) for rpm in (1800, np.nan)
    )
    assert not known[1].any()
    assert not unknown[0].any()
    assert known[0] == pytest.approx(unknown[1], abs=1e-4)  # 1800 is also the stand-in
    ignoring = features(rows, 900, Fingerprint(use_speed=False))
    assert ignoring == pytest.approx(features(rows, np.nan), abs=1e-4)


@pytest.mark.parametrize("rpm", [900, 1777, 1800, 3000])
def test_a_line_keeps_its_place_at_any_speed_and_a_resonance_is_none(rpm):
    order, rows = 47, windows(None, rpm)
    rows += 0.3 * rows.std() * np.sin(2 * np.pi * order * rpm / 60 * np.arange(WINDOW) / RATE)
    heights = features(rows, rpm)[:, LAYOUT.lines].mean(axis=0)
    place = order * 30 * WINDOW // RATE
    assert 100 + heights[100:].argmax() == pytest.approx(place, abs=1)
    assert heights[place + 10 :].max() < heights[place] / 2


def test_the_lines_can_be_left_out():
    rows = windows({Part.BALL: 1})
    without = features(rows, 1700, Fingerprint(use_lines=False))
    assert np.array_equal(without, features(rows, 1700)[:, : LAYOUT.lines.start])
