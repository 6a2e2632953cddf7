"""Sample-rate conversion, the same for training and serving."""

import numpy as np
import soxr

from brinell.arrays import Floats


def resample(samples: Floats, rate: float, target_rate: float) -> Floats:
    """Convert channels x samples to `target_rate`.

    Remove any offset first: the filter assumes silence beyond both ends.
    """
    if rate == target_rate:
        return samples
    return np.ascontiguousarray(soxr.resample(samples.T, rate, target_rate).T)
