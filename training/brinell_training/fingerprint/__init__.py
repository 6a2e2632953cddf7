"""The default method: a fingerprint, a small perceptron, and a normal-to-fault GAN."""

from functools import partial

import numpy as np

from brinell.diagnosis.transforms import Fingerprint
from brinell.errors import BrinellError
from brinell.signal.fingerprint import MIN_WINDOW, band_count
from brinell_training.fingerprint.gan import NormalToFault
from brinell_training.fingerprint.network import Perceptron
from brinell_training.method import Fitting, Method
from brinell_training.options import RunOptions
from brinell_training.physical.strangers import Strangers
from brinell_training.physical.variation import Variation

WINDOW_SECONDS = 0.2


def fingerprint(options: RunOptions) -> Method:
    window = round((options.window or WINDOW_SECONDS) * options.sample_rate)
    if window < MIN_WINDOW:
        least = MIN_WINDOW / options.sample_rate
        raise BrinellError(f"--window: it takes at least {least:.3g} s at this sample rate")
    transform = Fingerprint()
    silence = np.zeros((1, window), np.float32)
    inputs = transform(silence, options.sample_rate, np.zeros(1, np.float32)).shape[1]
    variation = Variation()
    return Method(
        window=window,
        hop=window // 16,
        transform=transform,
        network=partial(Perceptron, inputs=inputs),
        fitting=Fitting(steps=2500, batch=128, weight_decay=0.1, label_smoothing=0.0, pool=2000),
        gans={"normal-to-fault": NormalToFault()},
        draw=variation,
        strangers=Strangers(variation),
        gan_is_the_method=False,
        view=lambda features: features[:, : band_count(window)],
    )
