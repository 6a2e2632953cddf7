import numpy as np
import pytest
import scipy.fft
from hypothesis import given
from hypothesis import strategies as st

from brinell.signal import fft


@given(st.integers(1, 2**32))
def test_fast_sizes_are_scipys(least):
    assert fft.fast_size(least) == scipy.fft.next_fast_len(least, real=True)


@pytest.mark.parametrize(
    ("name", "norm"), [("rfft", "forward"), ("fft", "forward"), ("ifft", "backward")]
)
@pytest.mark.parametrize("size", [0, 101, 256])
def test_each_transform_divides_by_its_size(name, norm, size):
    values = np.random.default_rng(0).normal(size=(2, 5, 101))
    expected = getattr(scipy.fft, name)(values, size or None, norm=norm)
    result = getattr(fft, name)(values.astype("c8" if name == "ifft" else "f4"), size)
    assert result.dtype == np.complex64
    np.testing.assert_allclose(result, expected, atol=1e-6)
