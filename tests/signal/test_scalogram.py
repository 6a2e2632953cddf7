import numpy as np
import pytest
import pywt
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from brinell.signal import scalogram as cwt


def error_against_pywavelets(signals, axes):
    # In float32, `pywt.cwt` rounds some wavelets' lengths differently, and shifts them a sample.
    scales, wide = pywt.frequency2scale(cwt.WAVELET, cwt.FREQUENCIES), signals.astype(np.float64)
    plain, _ = pywt.cwt(wide, scales, cwt.WAVELET, method="fft", precision=cwt.PRECISION)
    plain = plain.transpose(1, 0, 2)[..., cwt.column_positions(signals.shape[1])]
    error = np.linalg.norm(cwt.coefficients(signals) - plain, axis=axes)
    return (error / np.linalg.norm(plain, axis=axes)).max()


@pytest.mark.parametrize("length", [cwt.WINDOW, 173, 2048])
def test_every_row_agrees_with_pywavelets_on_noise(length):
    noise = np.random.default_rng(0).normal(size=(8, length)).astype(np.float32)
    assert error_against_pywavelets(noise, axes=(0, 2)) < 0.01


def test_every_image_agrees_with_pywavelets_on_real_recordings(data):
    names = ("normal_0hp", "B014_0hp", "IR021_0hp", "OR007_0hp")
    files = (data / "cwru" / f"{name}.wav" for name in names)
    windows = np.stack([soundfile.read(file, cwt.WINDOW, dtype="float32")[0] for file in files])
    assert error_against_pywavelets(windows, axes=(1, 2)) < 0.005


@given(row=st.integers(0, cwt.SIDE - 1))
def test_a_tone_is_strongest_in_its_own_row(row):
    tone = np.sin(2 * np.pi * cwt.FREQUENCIES[row] * np.arange(4000), dtype=np.float32)
    assert np.abs(cwt.coefficients(tone[None])[0]).mean(axis=1).argmax() == row


@given(column=st.integers(0, cwt.SIDE - 1))
def test_an_impact_is_brightest_in_its_own_column(column):
    window = np.zeros((1, cwt.WINDOW), np.float32)
    window[0, cwt.column_positions(cwt.WINDOW)[column]] = 1
    assert cwt.levels(window)[0, 0].argmax() == column


@given(exponent=st.integers(-18, 30), offset=st.floats(-3, 3))
def test_gain_and_offset_leave_the_image_alone(exponent, offset):
    window = np.random.default_rng(0).normal(size=(1, cwt.WINDOW))
    plain, changed = (
        cwt.scalogram(each.astype(np.float32))
        for each in (window, (window + offset) * 10.0**exponent)
    )
    assert plain.shape == (1, 3, 64, 64)
    np.testing.assert_allclose(changed, plain, atol=1e-3)


def test_the_colours_average_to_the_level():
    level = np.linspace(0, 1, 64, dtype=np.float32).reshape(1, 8, 8)
    np.testing.assert_allclose(cwt.paint(level).mean(axis=1), level, atol=1e-6)


def test_silence_is_black():
    assert not cwt.scalogram(np.zeros((1, cwt.WINDOW), np.float32)).any()
