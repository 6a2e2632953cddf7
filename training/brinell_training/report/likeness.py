"""How much one set of samples resembles another: SSIM, PSNR and a Frechet distance."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from skimage.metrics import structural_similarity
from sklearn.metrics import pairwise_distances_argmin
from torch import nn

from brinell.arrays import Floats
from brinell_export.scoring import score_features
from brinell_training.dataset import Samples

_PAIRS_PER_CLASS = 20
_MIN_ERROR = 1e-10  # caps the PSNR of identical samples at 100 dB


@dataclass(frozen=True)
class Likeness:
    ssim: float
    psnr: float  # dB
    frechet: float


def measure_likeness(
    samples: Samples, reference: Samples, network: nn.Module, view: Callable[[Floats], Floats]
) -> Likeness:
    """SSIM and PSNR pair a sample with the nearest reference of its class."""
    span = float(np.ptp(view(reference.features))) or 1.0
    ssim, psnr = [], []
    for label in np.unique(samples.labels):
        ours, theirs = view(samples.of(label)[:_PAIRS_PER_CLASS]), view(reference.of(label))
        nearest = pairwise_distances_argmin(*(x.reshape(len(x), -1) for x in (ours, theirs)))
        for one, other in zip(ours, theirs[nearest], strict=True):
            colours = 0 if one.ndim == 3 else None
            ssim.append(structural_similarity(one, other, data_range=span, channel_axis=colours))
            psnr.append(-10 * np.log10(max(np.mean(((one - other) / span) ** 2), _MIN_ERROR)))
    hidden = (hidden_features(network, each).features for each in (samples, reference))
    return Likeness(float(np.mean(ssim)), float(np.mean(psnr)), frechet_distance(*hidden))


def hidden_features(network: nn.Module, samples: Samples) -> Samples:
    """What the layer that gives the class scores takes in; failing such a layer, the scores."""
    classes = score_features(network, samples.features[:1]).logits.shape[1]
    inputs: list[Floats] = []
    layers = (each for each in network.modules() if isinstance(each, nn.Linear))
    heads = [each for each in layers if each.out_features == classes]
    hooks = [
        head.register_forward_pre_hook(lambda _, given: inputs.append(given[0].cpu().numpy()))
        for head in heads[-1:]
    ]
    logits = score_features(network, samples.features).logits
    for hook in hooks:
        hook.remove()
    rows = np.concatenate(inputs) if inputs else logits
    return Samples(rows.reshape(len(samples), -1), samples.labels)


def frechet_distance(one: Floats, other: Floats) -> float:
    """The squared Frechet distance between Gaussians fitted to two sets of rows."""
    a, b = ((x - x.mean(axis=0)).astype(np.float64) / np.sqrt(len(x)) for x in (one, other))
    # With covariances a'a and b'b, the trace of the root of their product is this norm.
    shared = np.linalg.norm(np.linalg.qr(a).R @ np.linalg.qr(b).R.T, "nuc")
    shift = np.square(one.mean(axis=0) - other.mean(axis=0)).sum()
    return max(0.0, float(shift + np.square(a).sum() + np.square(b).sum() - 2 * shared))
