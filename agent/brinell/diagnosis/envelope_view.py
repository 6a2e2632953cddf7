"""The envelope spectrum behind bearing evidence, for people to look at."""

from dataclasses import dataclass

import numpy as np

from brinell.arrays import Floats
from brinell.diagnosis.bearing import Orders, Part
from brinell.diagnosis.evidence import CLEAR_DEPTH
from brinell.diagnosis.impostors import Shaft
from brinell.diagnosis.lines import HARMONICS, EnvelopeSpectra, comb_for
from brinell.diagnosis.signal_state import FEWEST_SAMPLES
from brinell.ingest.frame import Frame
from brinell.signal.envelope import band_envelopes, order_spectra
from brinell.signal.spectrum import Spectrum

_PLAIN_SHAFT = 30.0  # Hz; sets only the resolution when the speed is not known
_PLAIN_SPAN = 32  # revolutions
_PLAIN_GRID = np.arange(0, 16, 1 / (2 * _PLAIN_SPAN), dtype=np.float32)


@dataclass(frozen=True, slots=True)
class Mark:
    part: Part
    harmonic: int  # 1 is the fault frequency itself
    frequency: float  # Hz, as computed from the speed
    found: bool  # this record shows the part clearly


@dataclass(frozen=True, slots=True)
class EnvelopeView:
    frequencies: Floats  # Hz
    depths: Floats  # of modulation: amplitude relative to the mean of the squared envelope
    band: tuple[float, float]  # Hz
    marks: tuple[Mark, ...]  # none without a speed, fault orders and a rate that shows them


def envelope_view(frame: Frame, orders: Orders, channel: int = 0) -> EnvelopeView | None:
    """A frame of any length in the band that shows a fault best; None if it is flat or tiny."""
    spectrum = Spectrum.of(frame.samples[channel], frame.rate)
    if frame.length < FEWEST_SAMPLES or not spectrum.peak:
        return None
    comb = comb_for(orders) if frame.rpm and orders.strikes else None
    if comb and not comb.fits(frame.rpm or 0.0, frame.rate):
        comb = None
    shaft = frame.rpm / 60 if frame.rpm and comb else min(_PLAIN_SHAFT, frame.rate / 100)
    grid = comb.grid if comb else _PLAIN_GRID
    envelopes = band_envelopes(spectrum, shaft, float(grid[-1]))
    power, pieces = order_spectra(envelopes, grid, comb.span if comb else _PLAIN_SPAN)

    band = int((power.max(axis=1) / (power.mean(axis=1) + 1e-12)).argmax())
    marks: tuple[Mark, ...] = ()
    if comb:
        averages = np.full(len(power), pieces, np.float32)
        spectra = EnvelopeSpectra(
            power, averages, pieces / envelopes.revolutions, envelopes.bands, Shaft(shaft, spectrum)
        )
        families = comb.search(spectra, CLEAR_DEPTH).families
        band = families[0].band if families else band
        found = {family.part for family in families}
        marks = tuple(
            Mark(part, harmonic, harmonic * order * shaft, part in found)
            for part, order in orders.strikes.items()
            for harmonic in range(1, HARMONICS + 1)
        )
    return EnvelopeView(grid * shaft, np.sqrt(power[band]), envelopes.bands[band], marks)
