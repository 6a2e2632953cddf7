from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import fft
from scipy.ndimage import uniform_filter1d

from brinell.simulator import Part, Resonance, Rig
from brinell_training.dataset import Segment
from brinell_training.physical import effects
from brinell_training.physical.speed import crop_spectra
from brinell_training.physical.strangers import Strangers
from brinell_training.physical.variation import GENTLE, SCARCE, Variation
from tests.support.faults import fault_signal
from tests.support.models import RATE, TONES
from tests.support.tasks import tone_dataset

WINDOW = 2400
HERTZ = fft.rfftfreq(WINDOW, 1 / RATE)
STILL = Variation(
    jitter=0,
    speed_share=0,
    overlay_share=0,
    load_db=0,
    mounting_db=0,
    chain_share=0,
    swell_db=0,
    noise_share=0,
    rpm_error=0,
    no_rpm_share=0,
)
DATA = tone_dataset((1.0, 0.5, 0.5))
DATA = DATA.holding(replace(each, rpm=1500.0) for each in DATA.segments)


def draw(how, labels, seed=0, length=WINDOW):
    return how(DATA, np.array(labels), length, np.random.default_rng(seed))


def power(windows):
    spectrum = np.square(np.abs(fft.rfft(windows.samples)))
    return (spectrum / spectrum.sum(axis=1, keepdims=True)).mean(axis=0)


@given(
    st.sampled_from([Variation(), SCARCE, GENTLE, Strangers(Variation())]),
    st.lists(st.integers(0, 2), min_size=1, max_size=12),
    st.integers(0, 2**32),
    st.sampled_from([64, 375, 400, 5999]),
)
def test_a_draw_is_finite_and_repeats_with_its_seed(how, labels, seed, length):
    first, again = (draw(how, labels, seed, length) for _ in range(2))
    assert (first.samples.shape, first.samples.dtype) == ((len(labels), length), np.float32)
    assert first.labels.tolist() == labels
    assert np.isfinite(first.samples).all()
    assert first.samples.std(axis=1).min() > 0
    assert np.array_equal(first.samples, again.samples)


@pytest.mark.parametrize("how", [Variation(speed_share=0), GENTLE])
def test_a_varied_window_keeps_its_class(how):
    labels = np.arange(300) % 3
    loudest = HERTZ[np.abs(fft.rfft(draw(how, labels).samples)).argmax(axis=1)]
    nearest = np.abs(loudest[:, None] - list(TONES.values())).argmin(axis=1)
    assert (nearest == labels).mean() > 0.95


@pytest.mark.parametrize("speed", [0.7, 1.4])
@pytest.mark.parametrize("keep_resonances", [True, False])
def test_a_change_of_speed_moves_the_impacts_and_only_playback_moves_the_ringing(
    speed, keep_resonances
):
    rig = Rig(resonances=(Resonance(3000.0),))
    samples = fault_signal(rig, RATE, 2 * RATE, {Part.OUTER_RACE: 1})
    spectra, rpm = crop_spectra(
        [Segment(samples, 0, rpm=rig.rpm)] * 16,
        WINDOW,
        np.full(16, speed),
        keep_resonances,
        np.random.default_rng(0),
    )
    assert rpm == pytest.approx(speed * rig.rpm, rel=0.02)
    ringing = HERTZ[uniform_filter1d(np.abs(spectra).mean(axis=0), 40).argmax()]
    assert ringing == pytest.approx(3000 * (1 if keep_resonances else speed), rel=0.05)
    envelope = np.abs(fft.ifft(spectra, WINDOW))
    lines = np.abs(fft.rfft(envelope - envelope.mean(axis=1, keepdims=True))).mean(axis=0)
    assert HERTZ[lines.argmax()] == pytest.approx(rpm[0] / 60 * rig.orders.bpfo, abs=5)


def test_noise_at_0_db_is_half_of_the_power(monkeypatch):
    monkeypatch.setattr("brinell_training.physical.variation._COLOURED_NOISE_SHARE", 0)
    noisy = replace(STILL, noise_share=1, snr_db=(0, 0))
    clean, halved = (power(draw(how, [1] * 50)).max() for how in (STILL, noisy))
    assert halved == pytest.approx(clean / 2, rel=0.05)


def test_healthy_signal_is_laid_under_a_fault_and_stays_the_weaker():
    alone, both = (power(draw(replace(STILL, overlay_share=n), [2] * 50)) for n in (0, 1))
    healthy, fault = (HERTZ.searchsorted(TONES[name]) for name in ("normal", "pump"))
    assert 50 * alone[healthy] < both[healthy] < both[fault] / 2


def test_the_reported_speed_is_sometimes_absent_and_otherwise_near():
    rpm = draw(Variation(speed_share=0, jitter=0), [0] * 400).rpm
    assert np.isnan(rpm).mean() == pytest.approx(Variation().no_rpm_share, abs=0.06)
    assert np.nanstd(rpm / 1500) == pytest.approx(Variation().rpm_error, rel=0.2)


def test_a_mounting_is_a_smooth_gain_of_the_depth_asked_for():
    levels = 20 * np.log10(effects.mounting((500, 1201), 6, np.random.default_rng(0)))
    assert levels.std() == pytest.approx(6 / 3**0.5, rel=0.1)  # depths are uniform up to 6
    assert np.abs(np.diff(levels)).max() < 1
