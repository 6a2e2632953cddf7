"""The default method's classifier, where some classes are known from simulation alone."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import torch
from torch import Tensor, nn

from brinell.diagnosis.card import REAL_FAULTS, Card
from brinell.diagnosis.transforms import Fingerprint
from brinell.diagnosis.verdict import NORMAL
from brinell_training.fingerprint.gan import NormalToFault
from brinell_training.fingerprint.layout import IMPACT_FEATURES, Layout
from brinell_training.fingerprint.members import hidden_layers, stranger_odds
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

    def __init__(self, classes: int, layout: Layout, recorded: Sequence[bool]) -> None:
        super().__init__()
        self.layout = layout
        self.register_buffer("recorded", torch.tensor(recorded, dtype=torch.float32))
        self.timbre = hidden_layers(layout.bands, _TIMBRE_WIDTH)
        self.timbre.append(nn.Linear(_TIMBRE_WIDTH, classes))
        self.pace = hidden_layers(IMPACT_FEATURES, _PACE_WIDTH)
        self.known = nn.Linear(_PACE_WIDTH, classes)
        self.strange = nn.Linear(_PACE_WIDTH, 1)

    def forward(self, features: Tensor) -> Tensor | tuple[Tensor, Tensor]:
        spectrum = features[:, self.layout.spectrum]
        pace = self.pace(features[:, self.layout.impacts])
        if self.training:
            spectrum = spectrum.add(torch.randn_like(spectrum), alpha=_SPECTRUM_NOISE)
        logits = self.known(pace) + self.timbre(spectrum) * self.recorded
        scores = torch.cat([logits, self.strange(pace)], dim=1)
        return scores if self.training else (logits, stranger_odds(scores))


def with_pace_first(method: Method, labels: Sequence[str], real_faults: Sequence[object]) -> Method:
    """The papers' methods keep their own networks."""
    if not isinstance(method.transform, Fingerprint):
        return method
    layout = Layout(method.window)
    network = partial(
        PaceFirst,
        layout=layout,
        recorded=[label == NORMAL or label in real_faults for label in labels],
    )
    gans = {
        name: replace(gan, steps=_GAN_STEPS) if isinstance(gan, NormalToFault) else gan
        for name, gan in method.gans.items()
    }
    return replace(
        method,
        transform=method.transform.model_copy(update={"use_lines": False}),
        network=network,
        fitting=_FITTING,
        gans=gans,
        memorise=None,
        finish=None,
        familiar_share=_FAMILIAR_SHARE,
        ignored=0 if real_faults else layout.bands,
    )


def untrained_network(method: Method, card: Card) -> nn.Module:
    """A network that can take the weights of the run that wrote `card`."""
    if isinstance(real_faults := card.training.get(REAL_FAULTS), list):
        method = with_pace_first(method, card.labels, real_faults)
    return method.network(len(card.labels))
