import numpy as np
import pytest

from brinell.signal.spectrum import Spectrum


@pytest.mark.parametrize("length", [2, 3, 64, 1125, 12_000, 48_828])
def test_the_bins_are_those_of_a_plain_real_transform(length):
    samples = np.random.default_rng(0).normal(5, 2, length).astype(np.float32)
    spectrum = Spectrum.of(samples, 1000)
    expected = np.fft.rfft(samples - samples.mean(dtype=float), spectrum.size)
    assert spectrum.peak * spectrum.size * spectrum.bins == pytest.approx(
        expected, abs=1e-5 * length
    )


def test_the_power_sums_to_the_mean_square():
    samples = np.float32(1 + 3 * np.sin(0.77 * np.arange(12_000)))
    spectrum = Spectrum.of(samples, 1000)
    assert spectrum.peak**2 * spectrum.power.sum() == pytest.approx(4.5, rel=1e-3)
    assert spectrum.peak**2 * spectrum.mean_square == pytest.approx(4.5, rel=1e-3)
