"""How one channel of one measurement is modulated, at the orders of its bearing."""

from typing import NamedTuple

from brinell.arrays import Floats
from brinell.diagnosis.lines import Comb
from brinell.ingest.frame import Continuity, Frame
from brinell.signal.envelope import Envelopes, band_envelopes, order_spectra
from brinell.signal.spectrum import Spectrum

REVOLUTIONS = 8
SLOWEST_RPM = 10.0


class Modulation(NamedTuple):
    comb: Comb
    shaft: float  # Hz
    spectrum: Spectrum
    envelopes: Envelopes
    lines: tuple[Floats, int] | None  # as `order_spectra` gives them; None for too few revolutions


def demodulate(spectrum: Spectrum, measurement: Frame, comb: Comb | None) -> Modulation | str:
    """Or else, why the bearing cannot be judged."""
    if comb is None:
        return "the fault orders are not set"
    if measurement.rpm is None:
        return "the shaft speed is not known"
    if measurement.rpm < SLOWEST_RPM:
        return f"the shaft turns at less than {SLOWEST_RPM:g} rpm"
    shaft = measurement.rpm / 60
    if not comb.fits(measurement.rpm, measurement.rate):
        return f"a sample rate of {measurement.rate:g} Hz is too low for the fault frequencies"
    revolutions = shaft * measurement.duration
    if measurement.continuity is Continuity.BURST and revolutions < REVOLUTIONS:
        return f"a burst holds {revolutions:.1f} of the {REVOLUTIONS} revolutions needed"
    envelopes = band_envelopes(spectrum, shaft, comb.top)
    enough = envelopes.revolutions >= REVOLUTIONS
    lines = order_spectra(envelopes, comb.grid, comb.span) if enough else None
    return Modulation(comb, shaft, spectrum, envelopes, lines)
