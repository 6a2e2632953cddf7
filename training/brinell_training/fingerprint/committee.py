"""The default classifier: small judges that each see a part of the evidence, and vote.

One network on everything leans on whichever cue best splits its few windows, and fails once that
cue is gone. Here each member learns alone, and can hold only so much against a class.
"""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from brinell.diagnosis.card import Calibration
from brinell.diagnosis.verdict import NORMAL
from brinell_training.fingerprint.layout import IMPACT_FEATURES, Layout
from brinell_training.fingerprint.line_matcher import LineMatcher
from brinell_training.fingerprint.members import Generalist, Stretches, hidden_layer, stranger_odds
from brinell_training.fingerprint.reach import Reach
from brinell_training.method import Task
from brinell_training.physical.variation import SCARCE, Variation

_STRETCHES = 12
_IMPACTS_WIDTH = 64
_VOTES = (*[4 / _STRETCHES] * _STRETCHES, 1.5, 1.0, 2.0)  # stretches, impacts, generalist, lines
_DOUBT = 0.003  # the chance that a class keeps, however sure a member is against it
_NOISE = 0.5  # hides the chance details of a few windows, which would be learned by heart
_REACH_WINDOWS = 1000  # of each class
_MIN_REACH_WINDOWS = 200
# Shares of single, much varied windows; a measurement's mean scatters far less. A faint new fault
# lies near the healthy class, and to call it healthy is the worst mistake.
_FAULT_REACH = 0.95
_HEALTHY_REACH = 0.8
_HISS_MARGIN = 2.0  # of novelty, by which white noise should be `unknown`
_SILENCE_ODDS = 100.0
_FLAT = 0.01  # only in silence is every band this near to the mean


class Committee(nn.Module):
    """In training: windows x (classes and strangers) x members. Otherwise: logits and novelty.

    The novelty is the log odds of a stranger, or of lying out of the best class's reach.
    """

    votes: Tensor
    wariness: Tensor

    def __init__(self, classes: int, layout: Layout) -> None:
        super().__init__()
        self.layout = layout
        self.stretches = Stretches(classes + 1, layout.bands, _STRETCHES)
        self.impacts = hidden_layer(IMPACT_FEATURES, _IMPACTS_WIDTH)
        self.impacts.append(nn.Linear(_IMPACTS_WIDTH, classes + 1))
        self.generalist = Generalist(classes, layout)
        self.lines = LineMatcher(classes, layout)
        self.reach = Reach(classes, layout)
        self.register_buffer("votes", torch.tensor(_VOTES)[:, None, None], persistent=False)
        self.register_buffer("wariness", torch.zeros(classes))

    def forward(self, features: Tensor) -> Tensor | tuple[Tensor, Tensor]:
        layout = self.layout
        seen = features[:, layout.sound]  # the speed could give the class away
        if self.training:
            seen = seen.add(torch.randn_like(seen), alpha=_NOISE)
        spectra, whole = seen[:, layout.spectrum], self.generalist(seen)
        impacts = self.impacts(seen[:, layout.impacts])
        scores = torch.cat([self.stretches(spectra), impacts[None], whole[None]])
        if self.training:
            return scores.permute(1, 2, 0)
        scores = torch.cat([scores[..., :-1], self.lines(features[:, layout.lines])[None]])
        logits = ((scores.softmax(dim=2) + _DOUBT).log() * self.votes).sum(dim=0)
        best = logits.argmax(dim=1)
        strangeness = stranger_odds(whole) + self.wariness.index_select(0, best)
        strangeness += _SILENCE_ODDS * (spectra.amax(dim=1) < _FLAT)
        return logits, strangeness.maximum(self.reach(features, best))


def memorise_lines(network: nn.Module, task: Task) -> None:
    assert isinstance(network, Committee)
    for label in range(task.classes):
        network.lines.memorise(label, task.real.of(label))


@torch.no_grad()
def measure_reach(network: nn.Module, task: Task, calibration: Calibration) -> None:
    """Under physical variation even if fitting had none, since any other day would be out of it."""
    assert isinstance(network, Committee)
    session, rng = task.session, task.session.rng("reach")
    count = max(_MIN_REACH_WINDOWS, min(_REACH_WINDOWS, session.scaled(_REACH_WINDOWS)))
    variation = task.method.draw if isinstance(task.method.draw, Variation) else SCARCE
    for label, name in enumerate(task.data.labels):
        varied = task.draw(np.full(count, label), rng, replace(variation, no_rpm_share=0.5))
        features, recorded = map(session.tensor, (varied.features, task.real.of(label)))
        inside = _HEALTHY_REACH if name == NORMAL else _FAULT_REACH
        network.reach.measure(label, features, recorded, inside)
        if name == NORMAL:
            network.wariness[label] = _wariness(network, task, features, calibration)


def _wariness(network: Committee, task: Task, healthy: Tensor, calibration: Calibration) -> Tensor:
    """What keeps a dead sensor's hiss from passing for a quiet machine, where the two differ."""
    shape = _MIN_REACH_WINDOWS, task.method.window
    hiss = task.session.rng("hiss").standard_normal(shape, np.float32)
    features = task.method.transform(hiss, task.data.rate, np.full(len(hiss), np.nan, np.float32))
    of_hiss, of_health = (
        stranger_odds(network.generalist(each[:, network.layout.sound]))
        for each in (task.session.tensor(features), healthy)
    )
    boundary = torch.maximum(of_hiss.mean() - _HISS_MARGIN, of_health.quantile(_HEALTHY_REACH))
    return ((calibration.max_novelty or 0.0) - boundary).relu()
