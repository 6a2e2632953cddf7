"""The two-stage multi-scale method: VMD spectra, MS-PGAN and MACNN-BiLSTM."""

from dataclasses import replace
from functools import partial

from brinell.diagnosis.transforms import VmdScales
from brinell_training.method import Fitting, Method
from brinell_training.multiscale.classifier import MacnnBiLstm
from brinell_training.multiscale.pgan import ProgressiveGan
from brinell_training.multiscale.scales import HOP, POOLS, SCALES, WINDOW
from brinell_training.options import RunOptions


def multiscale(options: RunOptions) -> Method:
    if options.size == "published":
        network = partial(MacnnBiLstm, channels=128, pool=2)
        fitting = Fitting(steps=5000, learning_rate=1e-3)
        gan = ProgressiveGan(width=64, steps=5000, learning_rate=2e-4)
    else:
        network = partial(MacnnBiLstm, channels=16, pool=5)
        fitting = Fitting(steps=1200, learning_rate=1e-2)
        gan = ProgressiveGan(width=8, steps=800, learning_rate=2e-3)
    return Method(
        window=WINDOW,
        hop=HOP,
        transform=VmdScales(pools=POOLS),
        network=network,
        fitting=fitting,
        gans={
            "ms-pgan": gan,
            "ms-pgan-no-mmd": replace(gan, mmd_weight=0.0),
            "ms-pgan-no-noise": replace(gan, noise_interpolation=False),
            "dcgan-gp": replace(gan, mmd_weight=0.0, progressive=False),
        },
        view=lambda features: features[:, SCALES[-1]],
    )
