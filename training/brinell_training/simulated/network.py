"""The default method's classifier, where some classes are known from simulation alone."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import torch
from torch import Tensor, nn

from brinell.diagnosis.card import REAL_FAULTS, Card
from brinell.diagnosis.transforms import Fingerprint
from brinell.diagnosis.verdict import NORMAL
from brinell.signal.fingerprint import band_count
from brinell_training.fingerprint.gan import NormalToFault
from brinell_training.fingerprint.network import hidden_layers, with_strangers
from brinell_training.method import Fitting, Method

_SPECTRUM_NOISE = 0.5  # about the chance scatter of a band's log power
_PACE_WIDTH = 128
_TIMBRE_WIDTH = 64
_GAN_STEPS = 1500  # simulated defects vary far more than one real one
_FAMILIAR_SHARE = 0.85  # some defects are too faint to hear, and must not vouch for strangers
# More windows than usual, and more decay, or the network learns the scenes by heart.
_FITTING = Fitting(
    1500, batch=128, learning_rate=1e-2, weight_decay=0.5, label_smoothing=0.0, pool=3000
)


class PaceFirst(nn.Module):
    """The spectrum may speak only for the classes that have real recordings.

    That of a simulated defect is made up, so whatever a network found in it would be chance.
    """

    recorded: Tensor

    def __init__(self, classes: int, inputs: int, bands: int, recorded: Sequence[bool]) -> None:
        super().__init__()
        self.bands = bands
        self.register_buffer("recorded", torch.tensor(recorded, dtype=torch.float32))
        self.timbre = hidden_layers(bands, _TIMBRE_WIDTH).append(nn.Linear(_TIMBRE_WIDTH, classes))
        self.pace = hidden_layers(inputs - bands - 1, _PACE_WIDTH)
        self.known = nn.Linear(_PACE_WIDTH, classes)
        self.strange = nn.Linear(_PACE_WIDTH, 1)

    def forward(self, features: Tensor) -> Tensor | tuple[Tensor, Tensor]:
        spectrum, pace = features[:, : self.bands], self.pace(features[:, self.bands : -1])
        if self.training:
            spectrum = spectrum.add(torch.randn_like(spectrum), alpha=_SPECTRUM_NOISE)
        logits = self.known(pace) + self.timbre(spectrum) * self.recorded
        return with_strangers(logits, self.strange(pace), self.training)


def with_pace_first(method: Method, labels: Sequence[str], real_faults: Sequence[object]) -> Method:
    """The papers' methods keep their own networks."""
    if not isinstance(method.transform, Fingerprint):
        return method
    bands = band_count(method.window)
    network = partial(
        PaceFirst,
        inputs=method.transform.feature_count(method.window),
        bands=bands,
        recorded=[label == NORMAL or label in real_faults for label in labels],
    )
    gans = {
        name: replace(gan, steps=_GAN_STEPS) if isinstance(gan, NormalToFault) else gan
        for name, gan in method.gans.items()
    }
    return replace(
        method,
        network=network,
        fitting=_FITTING,
        gans=gans,
        finish=None,
        familiar_share=_FAMILIAR_SHARE,
        ignored=0 if real_faults else bands,
    )


def untrained_network(method: Method, card: Card) -> nn.Module:
    """A network that can take the weights of the run that wrote `card`."""
    if isinstance(real_faults := card.training.get(REAL_FAULTS), list):
        method = with_pace_first(method, card.labels, real_faults)
    return method.network(len(card.labels))
