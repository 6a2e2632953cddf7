"""Recognising a part by its spectral lines, which move with the shaft and outlast a new load."""

import numpy as np
import torch
from scipy.ndimage import convolve1d, uniform_filter1d
from torch import Tensor, nn

from brinell.arrays import Floats
from brinell_training.fingerprint.layout import Layout

# An induction motor slips by up to this share, which a rough or missing speed does not tell.
_SEARCH = 0.044
_SEARCH_STEP = 0.002
_SHIFTS = np.exp(np.arange(-_SEARCH, _SEARCH + _SEARCH_STEP / 2, _SEARCH_STEP))
_WIDENING = (0.15, 0.7, 0.15)  # for lines that fall between two steps
_OUTLINE_BINS = 31
_CHANCE_HEIGHT = 0.5  # to which noise rises in the mean of a few windows
_LOUDNESS_WEIGHT = 0.4  # the exponent of a band's power
_SCATTER = 0.55  # of a bin of noise
_TINY = 1e-20


class LineMatcher(nn.Module):
    """A matched filter for each class. A score is in standard deviations of chance."""

    filters: Tensor

    def __init__(self, classes: int, layout: Layout) -> None:
        super().__init__()
        self.layout = layout
        self.register_buffer("filters", torch.zeros(layout.line_count, len(_SHIFTS), classes))

    def forward(self, lines: Tensor) -> Tensor:
        matches = lines @ self.filters.flatten(1)
        return matches.view(-1, *self.filters.shape[1:]).amax(dim=1)

    def memorise(self, label: int, recorded: Floats) -> None:
        """From the features of a class's windows, with no variation."""
        pattern = _without_outline(recorded[:, self.layout.lines].mean(axis=0))
        # Never down to nothing: a class with no filter would miss the chance matches of the others.
        pattern *= pattern**2 / (pattern**2 + _CHANCE_HEIGHT**2)
        pattern = _without_outline(convolve1d(pattern, _WIDENING) * self._weights(recorded))
        bins = np.arange(len(pattern))
        shifted = np.stack([np.interp(bins * each, bins, pattern, right=0) for each in _SHIFTS], 1)
        lengths = np.linalg.norm(shifted, axis=0) + _TINY
        self.filters[..., label] = torch.from_numpy(shifted / lengths / _SCATTER)

    def _weights(self, recorded: Floats) -> Floats:
        """A defect's lines lie where the structure rings. Low ones come from rotor and drive."""
        layout = self.layout
        levels = recorded[:, layout.spectrum].mean(axis=0).repeat(layout.band_bins)
        outline = uniform_filter1d(levels, _OUTLINE_BINS)
        bins, pace = np.arange(layout.line_count), np.exp(np.median(recorded[:, layout.speed]))
        beneath = np.interp(bins * pace, np.arange(len(outline)), outline)
        return np.asarray(bins * np.exp(_LOUDNESS_WEIGHT * beneath))


def _without_outline(heights: Floats) -> Floats:
    return np.asarray(heights - uniform_filter1d(heights, _OUTLINE_BINS))
