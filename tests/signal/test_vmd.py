import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from brinell.diagnosis.transforms import VmdScales
from brinell.signal.vmd import mode_amplitudes
from tests.support.plain_vmd import plain_vmd

UNKNOWN_SPEED = np.full(1, np.nan, np.float32)


def mode_spectra(windows, *settings):
    spectra = np.fft.rfft(windows)[:, : windows.shape[1] // 2]
    return mode_amplitudes(np.abs(spectra), *settings) * np.exp(1j * np.angle(spectra))


def assert_agrees(windows, *settings):
    batched = mode_spectra(windows, *settings)
    for row, window in enumerate(windows):
        plain = plain_vmd(window, *settings)
        assert np.linalg.norm(batched[:, row] - plain) < 1e-3 * np.linalg.norm(plain)


@given(
    seed=st.integers(0, 1000),
    length=st.sampled_from([64, 400]),
    modes=st.integers(1, 6),
    penalty=st.floats(10, 2000),
    iterations=st.integers(1, 30),
)
def test_batched_vmd_agrees_with_the_plain_one(seed, length, modes, penalty, iterations):
    windows = np.random.default_rng(seed).normal(size=(2, length)).astype(np.float32)
    assert_agrees(windows, modes, penalty, iterations)


@pytest.mark.parametrize("name", ["normal_0hp", "B014_0hp", "OR007_0hp"])
def test_they_agree_on_real_recordings_and_across_blocks(data, name):
    samples, _ = soundfile.read(data / "cwru" / f"{name}.wav", 100 * 400, dtype="float32")
    default = VmdScales()
    assert_agrees(samples.reshape(100, 400), default.modes, default.penalty, default.iterations)


def test_each_tone_ends_up_in_its_own_mode():
    bins = [10, 70, 150]
    tones = np.sin(2 * np.pi * np.outer(bins, np.arange(400)) / 400).sum(axis=0, dtype=np.float32)
    modes = np.abs(mode_spectra(tones[None], 3, 2000, 30)[:, 0])
    np.testing.assert_allclose(modes[:, bins], 200 * np.eye(3), atol=0.5)


def test_coarse_scales_are_maxima_of_the_finest():
    windows = np.random.default_rng(0).normal(size=(3, 400)).astype(np.float32)
    coarse, middle, fine = np.split(VmdScales()(windows, 12e3, UNKNOWN_SPEED), [40, 140], axis=1)
    assert np.array_equal(coarse, fine.reshape(3, 40, 5).max(axis=2))
    assert np.array_equal(middle, fine.reshape(3, 100, 2).max(axis=2))


@given(exponent=st.integers(-18, 30), offset=st.floats(-3, 3))
def test_gain_and_offset_leave_the_spectrum_alone(exponent, offset):
    window = np.random.default_rng(0).normal(size=(1, 400))
    plain, changed = (
        VmdScales()(each.astype(np.float32), 12e3, UNKNOWN_SPEED)
        for each in (window, (window + offset) * 10.0**exponent)
    )
    np.testing.assert_allclose(changed, plain, atol=1e-3)


def test_silence_lies_on_the_floor():
    features = VmdScales()(np.zeros((1, 400), np.float32), 12e3, UNKNOWN_SPEED)
    np.testing.assert_allclose(features, -1, atol=1e-6)
