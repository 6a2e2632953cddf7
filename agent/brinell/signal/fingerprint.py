"""A short description of a window that changes little with gain, load and speed.

Resonances stay put when the speed changes, so the spectrum is taken on a frequency axis.
Impacts follow the shaft, so their rhythm is taken on an order axis.
"""

import numpy as np
from numpy.typing import NDArray

from brinell.arrays import Floats
from brinell.signal import fft
from brinell.signal.spectra import FLOOR, SILENCE, Spectra
from brinell.signal.windows import centred, row_means

MIN_WINDOW = 64

_RUMBLE = 0.05  # the lowest share of the spectrum, which holds shaft tones and no ringing
ENVELOPE_BANDS = 3
IMPULSIVENESS_FEATURES = 3 * ENVELOPE_BANDS
RHYTHM_STEPS = 64
_RHYTHM_EDGES = np.arange(0.5, RHYTHM_STEPS + 1) / 4  # orders
# Entering and leaving a spall are two impacts. Their spacing shows at these orders, and tells size.
_SHAPE_EDGES = np.geomspace(8, 128, 21)
# Each part is scaled to vary about as much as the log spectrum does.
_RHYTHM_SCALE = 10.0
_SHAPE_SCALE = 2.5
RHYTHM_FEATURES = ENVELOPE_BANDS * RHYTHM_STEPS + len(_SHAPE_EDGES) - 1


def fingerprint(spectra: Spectra, revolutions: Floats) -> tuple[Floats, Floats]:
    """The features that need no speed, and those on an order axis.

    `revolutions` is how often the shaft turns in each window.
    """
    count, bands = spectra.band_power.shape
    # Half whitened, the resonances that ring loudest still lead; fully, every band has its say.
    tempering = 1 / np.sqrt(np.sqrt(spectra.band_power))
    tempering[:, : int(bands * _RUMBLE)] = 0
    tempering = tempering.repeat(spectra.band_bins, axis=1)
    tempered = spectra.bins * (tempering * spectra.scale)
    envelopes = _envelopes(tempered, ENVELOPE_BANDS)
    sharp = _envelopes(tempered * tempering, 1)

    rhythm = np.sqrt(_order_power(envelopes, revolutions, _RHYTHM_EDGES, padding=2))
    shape = np.log(_order_power(sharp, revolutions, _SHAPE_EDGES, padding=1)[:, 0] + FLOOR)
    return (
        np.concatenate([centred(spectra.band_levels), _impulsiveness(envelopes)], axis=1),
        np.concatenate(
            [_RHYTHM_SCALE * rhythm.reshape(count, -1), _SHAPE_SCALE * centred(shape)], axis=1
        ),
    )


def _envelopes(spectra: fft.Complexes, parts: int) -> Floats:
    """Windows x parts x time: the envelope of each equal part of the spectrum, with unit RMS."""
    width = spectra.shape[1] // parts
    split = spectra[:, -width * parts :].reshape(len(spectra), parts, width)
    envelopes = np.abs(fft.ifft(split, fft.fast_size(width)))
    envelopes += SILENCE
    envelopes *= np.sqrt(envelopes.shape[2] / np.vecdot(envelopes, envelopes))[..., None]
    return np.asarray(envelopes)


def _impulsiveness(envelopes: Floats) -> Floats:
    """Three views, led by the tallest peaks, the typical level and the quiet gaps."""
    energy = np.square(envelopes)
    views = [
        np.log(row_means(np.square(energy))),
        4 * np.log(row_means(envelopes)),
        row_means(np.log(energy + 0.01)),
    ]
    return np.concatenate(views, axis=1)[..., 0]


def _order_power(
    envelopes: Floats, revolutions: Floats, edges: NDArray[np.floating], padding: int
) -> Floats:
    """The mean power of the envelope spectrum between each two neighbouring orders."""
    count, parts, length = envelopes.shape
    lines = fft.rfft(centred(envelopes), padding * length)
    # Bin k spans k - 1/2 to k + 1/2. Bands past the last bin slide back to end there.
    places = padding * revolutions[:, None, None] * edges + 0.5
    ends = np.minimum(places[..., 1:], lines.shape[2] - 1)
    widths = np.minimum(places[..., 1:] - places[..., :-1], ends / 2)
    power = np.square(np.abs(lines[..., : int(ends.max()) + 1]))
    below = power.cumsum(axis=2) - power
    bounds = np.stack([ends - widths, ends])
    bins = bounds.astype(np.intp)
    flat = bins + power.shape[2] * np.arange(count * parts).reshape(count, parts, 1)
    totals = below.take(flat) + (bounds - bins).astype(np.float32) * power.take(flat)
    between = np.maximum(totals[1] - totals[0], 0)
    return np.asarray(between * (padding**2 / widths).astype(np.float32))
