"""Bearing evidence: which parts of a bearing strike, gathered over measurements."""

from dataclasses import dataclass

import numpy as np

from brinell.arrays import Floats
from brinell.diagnosis.bearing import Orders, Part
from brinell.diagnosis.impostors import Shaft
from brinell.diagnosis.lines import Family, Search, Spectra, comb_for
from brinell.diagnosis.motion import RAMPING
from brinell.ingest.frame import Continuity, Frame
from brinell.signal.envelope import Band, Envelopes, band_envelopes, extend, order_spectra
from brinell.signal.spectrum import Spectrum

CLEAR_DEPTH = 0.28  # healthy bearings show faint lines of their own, below this depth
FAINT_DEPTH = 0.15  # counts too, where it is `_GROWTH` times the learned healthy depth
REVOLUTIONS = 8
SLOWEST_RPM = 10.0
_GROWTH = 2.0
_KEPT_REVOLUTIONS = 2 * REVOLUTIONS
_SAMPLES_PER_CYCLE = 6  # of the top order, in a slow shaft's gathered envelopes
_MEMORY = 4  # spectra in the running average
_STILL_PRESENT = 0.5  # of the averaged depth, which the latest measurement must show by itself


@dataclass(frozen=True, slots=True)
class Finding:
    part: Part
    margin: float  # depth over its threshold
    reason: str


@dataclass(frozen=True, slots=True)
class Evidence:
    findings: tuple[Finding, ...] = ()  # strongest first
    depths: Floats | None = None  # bands x parts
    impostor: str | None = None  # impacts that were found, and are not the bearing's
    novelty: float = 0.0  # their depth over its threshold, if the baseline does not know them
    abstention: str | None = None  # why the bearing cannot be judged
    gathering: bool = False  # it can be judged soon


class Examiner:
    """One channel's envelope spectra, averaged in orders so that they outlast a change of speed."""

    def __init__(self, orders: Orders) -> None:
        self._comb = comb_for(orders)
        self.forget()

    def forget(self) -> None:
        self._gathered: Envelopes | None = None
        self._average: Floats | None = None
        self._weight = 0.0
        self._noise_squares: Floats | float = 0.0

    def examine(
        self,
        spectrum: Spectrum,
        measurement: Frame,
        ramping: bool,
        healthy: Floats | None,
        bar: float,
    ) -> Evidence:
        """`healthy` holds the depths learned at this speed, and `bar` scales every threshold."""
        shaft = (measurement.rpm or 0.0) / 60
        if obstacle := self._obstacle(measurement, shaft, ramping):
            self.forget()
            return Evidence(abstention=obstacle)
        latest = band_envelopes(spectrum, shaft, self._comb.top)
        envelopes = self._gather(latest, measurement.continuity)
        if envelopes.revolutions < REVOLUTIONS:
            progress = f"gathered {int(envelopes.revolutions)} of {REVOLUTIONS} revolutions"
            return Evidence(abstention=progress, gathering=True)

        power, pieces = order_spectra(envelopes, self._comb.grid, self._comb.span)
        average, averages = self._accumulate(
            power, pieces, latest.revolutions / envelopes.revolutions
        )
        thresholds = np.full((len(power), len(self._comb.parts)), CLEAR_DEPTH, np.float32)
        grown = None
        if healthy is not None and healthy.size == thresholds.size:
            grown = _GROWTH * healthy.reshape(thresholds.shape)
            thresholds = np.clip(grown, FAINT_DEPTH, thresholds)
        thresholds *= bar
        spectra = Spectra(
            average,
            averages,
            pieces / envelopes.revolutions,
            envelopes.bands,
            Shaft(shaft, spectrum),
        )
        search = self._comb.search(spectra, thresholds)
        findings = tuple(
            Finding(
                family.part,
                family.depth / float(thresholds[family.band, self._comb.parts.index(family.part)]),
                _describe(family, shaft, envelopes.bands[family.band]),
            )
            for family in search.families
            if self._comb.depth(power, family) >= _STILL_PRESENT * family.depth
        )
        if search.families and not findings:
            self._average = None  # what is over must neither linger nor be learned
            return Evidence()
        if findings or not search.impostors:
            return Evidence(findings, search.depths)
        return self._weigh_impostor(search, power, grown, bar)

    def _weigh_impostor(
        self, search: Search, latest: Floats, grown: Floats | None, bar: float
    ) -> Evidence:
        """Impacts that the healthy machine did not have are trouble, whatever makes them."""
        family, impostor = search.impostors[0]
        novelty = 0.0
        if grown is not None and impostor.mechanical:
            learned = float(grown[family.band, self._comb.parts.index(family.part)])
            depth = min(family.depth, self._comb.depth(latest, family))
            novelty = depth / (bar * max(learned, CLEAR_DEPTH))
        return Evidence((), search.depths, impostor.reason, novelty)

    def _obstacle(self, measurement: Frame, shaft: float, ramping: bool) -> str | None:
        if measurement.rpm is None:
            return "the shaft speed is not known"
        if measurement.rpm < SLOWEST_RPM:
            return f"the shaft turns at less than {SLOWEST_RPM:g} rpm"
        if ramping:
            return RAMPING
        if not self._comb.fits(measurement.rpm, measurement.rate):
            return f"a sample rate of {measurement.rate:g} Hz is too low for the fault frequencies"
        revolutions = shaft * measurement.duration
        if measurement.continuity is Continuity.BURST and revolutions < REVOLUTIONS:
            return f"a burst holds {revolutions:.1f} of the {REVOLUTIONS} revolutions needed"
        return None

    def _gather(self, latest: Envelopes, continuity: Continuity) -> Envelopes:
        if latest.revolutions >= REVOLUTIONS:
            self._gathered = None
            return latest
        earlier = self._gathered if continuity is Continuity.CONTINUES else None
        density = _SAMPLES_PER_CYCLE * self._comb.top
        kept = min(_KEPT_REVOLUTIONS, self._comb.span)
        self._gathered = extend(earlier, latest, density, kept)
        return self._gathered

    def _accumulate(self, power: Floats, pieces: int, fresh: float) -> tuple[Floats, Floats]:
        """The running average, and how many independent spectra each band of it is worth.

        `fresh` is the share of the envelopes not seen before. One loud spectrum among quiet ones
        is worth one, so knocks gain no significance from being averaged.
        """
        if self._average is None or self._average.shape != power.shape:
            self._average, self._weight, self._noise_squares = np.zeros_like(power), 0.0, 0.0
        self._weight = min(self._weight + 1, _MEMORY)
        share = 1 / self._weight
        self._average *= 1 - share
        self._average += share * power
        noise = share * power.sum(axis=1)
        self._noise_squares = (1 - share) ** 2 * self._noise_squares + noise**2 / (pieces * fresh)
        worth = self._average.sum(axis=1) ** 2 / (self._noise_squares + np.float32(1e-30))
        return self._average, np.maximum(worth, 1)


def _describe(family: Family, shaft: float, band: Band) -> str:
    spacing = "cage" if family.part is Part.BALL else "shaft"
    sidebands = f" and {spacing} sidebands" if family.sidebands else ""
    return (
        f"{family.part.words} impacts repeat at {family.order * shaft:.4g} Hz "
        f"({family.order:.2f} x shaft speed) with {family.harmonics} harmonics{sidebands}, "
        f"and modulate the {band[0]:.0f} to {band[1]:.0f} Hz band by {family.depth:.0%}"
    )
