"""A short description of a window that changes little with gain, load and speed.

Resonances stay put when the speed changes, so the spectrum is taken on a frequency axis.
Impacts follow the shaft, so their rhythm is taken on an order axis.
"""

import numpy as np
from numpy.typing import NDArray

from brinell.arrays import Floats
from brinell.signal import fft
from brinell.signal.windows import row_means, tukey

USABLE = 0.45  # of the sample rate; above it lies the recorder's anti-alias filter
MIN_WINDOW = 64

_BANDS = 360
_MIN_BAND_BINS = 3
_FLOOR = 1e-6  # of the mean power
_SILENCE = np.float32(1e-12)
_TAPER = 0.1  # of the window; a full taper would throw away the impacts near its ends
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


def band_count(window: int) -> int:
    """How many of the leading features are the log spectrum."""
    return int(window * USABLE) // _band_width(window)


def fingerprint(windows: Floats, revolutions: Floats) -> tuple[Floats, Floats]:
    """The features that need no speed, and those on an order axis.

    `revolutions` is how often the shaft turns in each window.
    """
    count, length = windows.shape
    bands, width = band_count(length), _band_width(length)
    tapered = _centred(windows)
    tapered *= tukey(length, _TAPER)
    spectra = fft.rfft(tapered)[:, : bands * width]
    amplitudes = np.abs(spectra)
    # Scaling by the peak keeps the squares inside float32, whatever the unit.
    scale = 1 / (amplitudes.max(axis=1, keepdims=True) + np.float32(1e-30))
    amplitudes *= scale
    power = np.square(amplitudes).reshape(-1, width).dot(np.ones(width, np.float32))
    power = power.reshape(count, bands)
    power += _FLOOR * row_means(power) + _SILENCE

    # Half whitened, the resonances that ring loudest still lead; fully, every band has its say.
    tempering = 1 / np.sqrt(np.sqrt(power))
    tempering[:, : int(bands * _RUMBLE)] = 0
    tempering = tempering.repeat(width, axis=1)
    tempered = spectra * (tempering * scale)
    envelopes = _envelopes(tempered, ENVELOPE_BANDS)
    sharp = _envelopes(tempered * tempering, 1)

    rhythm = np.sqrt(_order_power(envelopes, revolutions, _RHYTHM_EDGES, padding=2))
    shape = np.log(_order_power(sharp, revolutions, _SHAPE_EDGES, padding=1)[:, 0] + _FLOOR)
    return (
        np.concatenate([_centred(np.log(power)), _impulsiveness(envelopes)], axis=1),
        np.concatenate(
            [_RHYTHM_SCALE * rhythm.reshape(count, -1), _SHAPE_SCALE * _centred(shape)], axis=1
        ),
    )


def _band_width(window: int) -> int:
    return max(_MIN_BAND_BINS, int(window * USABLE) // _BANDS)


def _envelopes(spectra: fft.Complexes, parts: int) -> Floats:
    """Windows x parts x time: the envelope of each equal part of the spectrum, with unit RMS."""
    width = spectra.shape[1] // parts
    split = spectra[:, -width * parts :].reshape(len(spectra), parts, width)
    envelopes = np.abs(fft.ifft(split, fft.fast_size(width)))
    envelopes += _SILENCE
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
    lines = fft.rfft(_centred(envelopes), padding * length)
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


def _centred(values: Floats) -> Floats:
    return values - row_means(values)
