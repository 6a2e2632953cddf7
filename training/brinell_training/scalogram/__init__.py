"""The method `scalogram`: Morlet images, a dual-branch GAN and its auxiliary classifier."""

from brinell.diagnosis.transforms import Scalogram
from brinell.signal.scalogram import WINDOW
from brinell_training.method import Method
from brinell_training.options import RunOptions
from brinell_training.scalogram.branch import ACGAN, CWGAN_GP, DCGAN, DCGAN_GP
from brinell_training.scalogram.critic import Critic
from brinell_training.scalogram.gan import Gan
from brinell_training.scalogram.images import COLOURS
from brinell_training.scalogram.sizes import SIZES

HOP = 120
_RIVALS = {"dcgan": DCGAN, "dcgan-gp": DCGAN_GP, "acgan": ACGAN, "cwgan-gp": CWGAN_GP}


def scalogram(options: RunOptions) -> Method:
    size = SIZES[options.size]
    return Method(
        window=WINDOW,
        hop=HOP,
        transform=Scalogram(),
        network=lambda classes: Critic(size, classes, COLOURS, attention=True),
        fitting=size.fitting,
        gans={
            "dual-branch": Gan(size),
            "no-frequency-branch": Gan(size, frequency_branch=False),
            "no-attention": Gan(size, attention=False),
            **{
                name: Gan(size, objective, frequency_branch=False, attention=False)
                for name, objective in _RIVALS.items()
            },
        },
    )
