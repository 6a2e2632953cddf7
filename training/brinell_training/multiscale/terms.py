"""The two formulas that MS-PGAN adds to a WGAN-GP."""

import torch
from torch import Tensor
from torch.nn import functional

MEAN_FACTOR = 1.5  # the paper's a
DEVIATION_FACTOR = 1.2  # the paper's b
_LOCAL_WINDOW = 3  # bins
_BANDWIDTHS = (0.5, 1.0, 2.0)  # in mean squared difference per bin


def noise_interpolation(spectra: Tensor, length: int) -> Tensor:
    """Stretch to `length` bins, filling the new ones with noise shaped by their neighbours."""
    coarse = spectra.shape[1]
    edge = _LOCAL_WINDOW // 2
    local = functional.pad(spectra, (edge, edge), "replicate").unfold(1, _LOCAL_WINDOW, 1)
    mean = local.mean(dim=2)
    deviation = (local - mean[..., None]).square().mean(dim=2).sqrt()
    nearest = torch.arange(length, device=spectra.device) * coarse // length
    noise = torch.randn(len(spectra), length, device=spectra.device)
    fine = MEAN_FACTOR * mean[:, nearest] + DEVIATION_FACTOR * deviation[:, nearest] * noise
    fine[:, (2 * torch.arange(coarse) + 1) * length // (2 * coarse)] = spectra
    return fine


def mmd_squared(real: Tensor, fake: Tensor) -> Tensor:
    """The unbiased squared maximum mean discrepancy, averaged over classes.

    Both are classes x samples x bins, with about unit variance. The kernel is a mean of Gaussians.
    """
    count, bins = real.shape[1:]
    both = torch.cat([real, fake], dim=1)
    norms = both.square().sum(dim=2)
    distances = (norms[:, :, None] + norms[:, None] - 2 * both @ both.mT) / bins
    kernel = torch.stack([(-distances / each).exp() for each in _BANDWIDTHS]).mean(dim=0)
    signs = torch.tensor([[1.0, -1.0], [-1.0, 1.0]], device=real.device)
    pairs = torch.kron(signs, 1 - torch.eye(count, device=real.device))
    return (kernel * pairs).sum(dim=(1, 2)).mean() / (count * (count - 1))
