"""Bearing evidence: which parts of a bearing strike, gathered over measurements."""

import numpy as np
from msgspec import Struct

from brinell.arrays import Floats
from brinell.diagnosis.averaging import RunningAverage
from brinell.diagnosis.bearing import Part
from brinell.diagnosis.impostors import Shaft
from brinell.diagnosis.lines import Comb, EnvelopeSpectra, Family, Search
from brinell.diagnosis.lookout import Lookout
from brinell.diagnosis.modulation import REVOLUTIONS, Modulation
from brinell.diagnosis.motion import RAMPING
from brinell.ingest.frame import Continuity, Frame
from brinell.signal.envelope import Band, Envelopes, extend, order_spectra

CLEAR_DEPTH = 0.28  # healthy bearings show faint lines of their own, below this depth
_GROWTH = 2.0  # with a baseline, this multiple of the healthy depth counts instead
_FAINTEST, _DEEPEST = 0.15, 0.4  # the bounds of that threshold
_KEPT_REVOLUTIONS = 2 * REVOLUTIONS
_SAMPLES_PER_CYCLE = 6  # of the top order, in a slow shaft's gathered envelopes
_STILL_PRESENT = 0.5  # of the averaged depth, which the latest measurement must show by itself


class Finding(Struct, frozen=True):
    part: Part
    margin: float  # depth over its threshold
    reason: str


class Evidence(Struct, frozen=True):
    findings: tuple[Finding, ...] = ()  # strongest first
    depths: Floats | None = None  # bands x parts
    impostor: str | None = None  # impacts that were found, and are not the bearing's
    novelty: float = 0.0  # their depth over its threshold, if the baseline does not know them
    abstention: str | None = None  # why the bearing cannot be judged
    gathering: bool = False  # it can be judged soon


class Examiner:
    """Judges one channel's bearing by its latest few envelope spectra."""

    def __init__(self) -> None:
        self._gathered: Envelopes | None = None
        self._average: RunningAverage | None = None
        self._lookout = Lookout()

    def forget(self) -> None:
        self._gathered = self._average = None

    def start_averaging_anew(self) -> None:
        self._average = None

    def examine(
        self,
        modulation: Modulation | str,
        measurement: Frame,
        ramping: bool,
        healthy: Floats | None,
        bar: float,
    ) -> Evidence:
        """`healthy` holds the depths learned at this speed, and `bar` scales every threshold."""
        if isinstance(modulation, str) or ramping:
            self.forget()
            return Evidence(abstention=modulation if isinstance(modulation, str) else RAMPING)
        comb, shaft, spectrum, latest, lines = modulation
        envelopes = self._gather(comb, latest, measurement.continuity)
        if envelopes.revolutions < REVOLUTIONS:
            progress = f"gathered {int(envelopes.revolutions)} of {REVOLUTIONS} revolutions"
            return Evidence(abstention=progress, gathering=True)

        power, pieces = lines or order_spectra(envelopes, comb.grid, comb.span)
        if self._average is None or self._average.power.shape != power.shape:
            self._average, self._lookout = RunningAverage(power), Lookout()
        average = self._average
        average.add(power, pieces * latest.revolutions / envelopes.revolutions)
        ceilings = comb.ceilings(average.power)
        grown = None
        if healthy is not None and healthy.size == ceilings.size:
            grown = _GROWTH * healthy.reshape(ceilings.shape)
        thresholds = _thresholds(grown, ceilings.shape, bar)

        def search_anew() -> Search:
            resolution, bands = pieces / envelopes.revolutions, envelopes.bands
            spectra = EnvelopeSpectra(
                average.power, average.worth, resolution, bands, Shaft(shaft, spectrum)
            )
            return comb.search(spectra, thresholds)

        search = self._lookout.look(ceilings, thresholds, search_anew, learning=grown is None)
        findings = tuple(
            Finding(
                family.part,
                max(family.depth / comb.at(thresholds, family), 1),
                _describe(family, shaft, envelopes.bands[family.band]),
            )
            for family in search.families
            if comb.depth(power, family) >= _STILL_PRESENT * family.depth
        )
        if search.families and not findings:
            self._average = None  # what is over must neither linger nor be learned
            return Evidence()
        if findings or not search.impostors:
            return Evidence(findings, search.depths)
        return _weigh_impostor(comb, search, power, grown, bar)

    def _gather(self, comb: Comb, latest: Envelopes, continuity: Continuity) -> Envelopes:
        if latest.revolutions >= REVOLUTIONS:
            self._gathered = None
            return latest
        earlier = self._gathered if continuity is Continuity.CONTINUES else None
        kept = min(_KEPT_REVOLUTIONS, comb.span)
        self._gathered = extend(earlier, latest, _SAMPLES_PER_CYCLE * comb.top, kept)
        return self._gathered


def _weigh_impostor(
    comb: Comb, search: Search, latest: Floats, grown: Floats | None, bar: float
) -> Evidence:
    """Impacts that the healthy machine did not have are trouble, whatever makes them."""
    family, impostor = search.impostors[0]
    novelty = 0.0
    if grown is not None and impostor.mechanical:
        depth = min(family.depth, comb.depth(latest, family))
        novelty = depth / (bar * max(comb.at(grown, family), CLEAR_DEPTH))
    return Evidence((), search.depths, impostor.reason, novelty)


def _thresholds(grown: Floats | None, shape: tuple[int, ...], bar: float) -> Floats:
    """The depth at which each part counts in each band."""
    if grown is None:
        return np.full(shape, bar * CLEAR_DEPTH, np.float32)
    return np.minimum(np.maximum(grown, _FAINTEST), _DEEPEST) * np.float32(bar)


def _describe(family: Family, shaft: float, band: Band) -> str:
    spacing = "cage" if family.part is Part.BALL else "shaft"
    sidebands = f" and {spacing} sidebands" if family.sidebands else ""
    return (
        f"{family.part.words} impacts repeat at {family.order * shaft:.4g} Hz "
        f"({family.order:.2f} x shaft speed) with {family.harmonics} harmonics{sidebands}, "
        f"and modulate the {band[0]:.0f} to {band[1]:.0f} Hz band by {family.depth:.0%}"
    )
