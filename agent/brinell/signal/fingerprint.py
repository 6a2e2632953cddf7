"""A short description of a window that changes little with gain, load and speed.

Resonances stay put when the speed changes, so the spectrum is taken on a frequency axis.
Impacts follow the shaft, so their rhythm is taken on an order axis.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from brinell.arrays import Floats
from brinell.signal.windows import standardise

USABLE = 0.45  # of the sample rate; above it lies the recorder's anti-alias filter
MIN_WINDOW = 64

_BANDS = 216
_MIN_BAND_BINS = 3
_FLOOR = 1e-6  # of the mean power
_SILENCE = np.float32(1e-12)
_FADE = 0.05  # of the window, at each end
_RUMBLE = 0.05  # the lowest share of the spectrum, which holds shaft tones and no ringing
_ENVELOPE_BANDS = 3
_RHYTHM_ORDERS = 16
# Entering and leaving a spall are two impacts. Their spacing shows at these orders, and tells size.
_SHAPE_EDGES = np.geomspace(8, 128, 21)
# Each part is scaled to vary about as much as the log spectrum does.
_RHYTHM_SCALE = 10.0
_SHAPE_SCALE = 2.5

Spectra = NDArray[np.complex64]


def band_count(window: int) -> int:
    """How many of the leading features are the log spectrum."""
    return int(window * USABLE) // _band_width(window)


def fingerprint(
    windows: Floats, revolutions: Floats, steps_per_order: int
) -> tuple[Floats, Floats]:
    """The features that need no speed, and those on an order axis.

    `revolutions` is how often the shaft turns in each window.
    """
    count, length = windows.shape
    bands, width = band_count(length), _band_width(length)
    spectra = fft.rfft(_faded(standardise(windows)))[:, : bands * width].reshape(
        count, bands, width
    )
    power = np.einsum("...i,...i", spectra.view(np.float32), spectra.view(np.float32))
    power += _FLOOR * power.mean(axis=1, keepdims=True) + _SILENCE

    # Half whitened, the resonances that ring loudest still lead; fully, every band has its say.
    tempering = 1 / np.sqrt(np.sqrt(power[..., None]))
    tempered = spectra * tempering
    envelopes = _envelopes(tempered, _ENVELOPE_BANDS)
    sharp = _envelopes(tempered * tempering, 1)

    rhythm_edges = (np.arange(_RHYTHM_ORDERS * steps_per_order + 1) + 0.5) / steps_per_order
    rhythm = np.sqrt(_order_power(envelopes, revolutions, rhythm_edges, padding=2))
    shape = np.log(_order_power(sharp, revolutions, _SHAPE_EDGES, padding=1)[:, 0] + _FLOOR)
    return (
        np.hstack([_centred(np.log(power)), *_impulsiveness(envelopes)]),
        np.hstack([_RHYTHM_SCALE * rhythm.reshape(count, -1), _SHAPE_SCALE * _centred(shape)]),
    )


def _band_width(window: int) -> int:
    return max(_MIN_BAND_BINS, int(window * USABLE) // _BANDS)


def _faded(windows: Floats) -> Floats:
    """Taper only the ends, in place: a full taper would throw away the impacts near them."""
    edge = int(windows.shape[1] * _FADE)
    ramp = np.sin(np.arange(0.5, edge, dtype=np.float32) * (np.pi / 2 / edge)) ** 2
    windows[:, :edge] *= ramp
    windows[:, -edge:] *= ramp[::-1]
    return windows


def _envelopes(spectra: Spectra, parts: int) -> Floats:
    """Windows x parts x time: the envelope of each equal part of the spectrum, with unit RMS."""
    bins = spectra.reshape(len(spectra), -1)
    width = int(bins.shape[1] * (1 - _RUMBLE)) // parts
    split = bins[:, -width * parts :].reshape(len(spectra), parts, width)
    envelopes = np.abs(fft.ifft(split, fft.next_fast_len(width, real=True))) + _SILENCE
    envelopes /= np.sqrt(np.square(envelopes).mean(axis=2, keepdims=True))
    return np.asarray(envelopes)


def _impulsiveness(envelopes: Floats) -> list[Floats]:
    """Three views, led by the tallest peaks, the typical level and the quiet gaps."""
    energy = np.square(envelopes)
    return [
        np.log(np.square(energy).mean(axis=2)),
        4 * np.log(envelopes.mean(axis=2)),
        np.log(energy + 0.01).mean(axis=2),
    ]


def _order_power(
    envelopes: Floats, revolutions: Floats, edges: NDArray[np.floating], padding: int
) -> Floats:
    """The mean power of the envelope spectrum between each two neighbouring orders."""
    count, parts, length = envelopes.shape
    lines = fft.rfft(_centred(envelopes), padding * length, norm="forward")
    power = np.square(np.abs(lines))
    below = np.cumsum(power, axis=2, dtype=np.float64) - power
    # Bin k spans k - 1/2 to k + 1/2. Orders beyond the last bin get no power.
    places = padding * revolutions[:, None, None] * edges + 0.5
    reached = np.minimum(places, power.shape[2] - 1)
    bins = reached.astype(np.intp)
    flat = bins + power.shape[2] * np.arange(count * parts).reshape(count, parts, 1)
    totals = below.take(flat) + (reached - bins) * power.take(flat)
    means = np.maximum(np.diff(totals), 0) * (padding**2 / np.diff(places))
    return np.asarray(means, np.float32)


def _centred(values: Floats) -> Floats:
    return np.asarray(values - values.mean(axis=-1, keepdims=True))
