import numpy as np
import pytest
from scipy.signal import windows as reference

from brinell.signal.windows import cut_windows, standardise, tukey


def test_windows_neither_overlap_nor_mix_channels():
    samples = np.arange(14, dtype=np.float32).reshape(2, 7)
    assert cut_windows(samples, 3).tolist() == [[[0, 1, 2], [3, 4, 5]], [[7, 8, 9], [10, 11, 12]]]
    assert cut_windows(samples, 8).shape == (2, 0, 8)


def test_standardised_windows_have_zero_mean_and_unit_rms():
    windows = standardise(np.random.default_rng(0).normal(5, 3, (4, 100)).astype(np.float32))
    np.testing.assert_allclose(windows.mean(axis=1), 0, atol=1e-5)
    np.testing.assert_allclose(windows.std(axis=1), 1, atol=1e-5)


@pytest.mark.parametrize("share", [0.1, 0.25, 1.0])
def test_the_taper_is_scipys(share):
    np.testing.assert_allclose(tukey(400, share), reference.tukey(400, share), atol=1e-6)
