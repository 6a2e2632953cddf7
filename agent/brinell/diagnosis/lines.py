"""Finding each part's family of lines in envelope spectra."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from brinell.arrays import Floats
from brinell.diagnosis.bearing import Orders, Part
from brinell.diagnosis.impostors import Impostor, Shaft, Train, unmask
from brinell.signal.envelope import Band, tonal_shares

Mask = NDArray[np.bool]

HARMONICS = 3
TOLERANCE = 0.04  # a nameplate speed 2% off, and 2% of slip
_SLIP, _SLIP_SPREAD = 0.012, 0.02  # between the inner race's lines and another part's
_CANDIDATES = 65  # speeds tried within the tolerance
_FRINGE = 24  # more to each side, 3%, from where a change of load can move a line into it
# Longer records are averaged in pieces, since slip blurs finer lines.
_PIECE_IMPACTS = 180
_PIECE_REVOLUTIONS = (10, 32)
_MOST_STEPS = 1536
_SIDEBANDS = 6  # on each side of a harmonic
_MIRROR_SHARE = 0.4  # of a sideband's amplitude, which its twin on the other side must reach
_FLOOR_POINTS = 47  # around a harmonic, whose median is the noise floor
_FLOOR_REACH = 0.4  # to each side, as a share of the fault order

# Log-likelihood ratios against noise: each line at the first has 1 chance in about 100.
_LINE_SIGNIFICANCE = 3.5
_FAMILY_SIGNIFICANCE = 18.0
_FUNDAMENTAL_SHARE = 0.8  # of the depth; the harmonics of impacts only ever fall off
# The lines of impacts are in phase, and modulate a band by about the share of it that they hold.
# Other tones, as of gears or the mains, beat with each other by chance and reach less than this.
_CHANCE_BEATS = 0.6
_PLAIN_SIDEBANDS = 0.15  # of the line's amplitude: weaker ones speak for the outer race
_CREST = 0.7  # of a peak's height, above which its centre is taken
_DUST = 1e-12
_TO_THE_SIDEBANDS = np.linspace(-1, 1, 5)
_ACROSS_A_LINE = np.linspace(-0.5, 0.5, 21)
_MOST_FAMILIES = 8  # looked at in one search, impostors included
_LESSER_SHARE = 0.4  # of the first part's depth, for a further part to count


class Family(Struct, frozen=True):
    """Harmonics of one part's fault order, in the band that shows them best."""

    part: Part
    band: int
    order: float  # where the fundamental was found
    depth: float  # of modulation: mean amplitude of the harmonics, relative to the mean envelope
    harmonics: int  # how many stand out
    sidebands: bool  # at the rate of passing through the load zone


class EnvelopeSpectra(Struct, frozen=True):
    """Envelope spectra on a `Comb`'s grid, and what it takes to judge their noise."""

    power: Floats  # bands x orders: squared modulation depth
    averages: Floats  # per band, how many independent spectra it is worth
    resolution: float  # orders
    bands: Sequence[Band]
    shaft: Shaft


class Search(Struct, frozen=True):
    depths: Floats  # bands x parts, of whatever lies at or near their orders
    families: list[Family] = []  # strongest first
    impostors: list[tuple[Family, Impostor]] = []


class Comb:
    """Where one bearing's lines can lie on a grid of orders. Holds no measurements."""

    def __init__(self, orders: Orders) -> None:
        self._orders = orders
        self.parts = tuple(orders.strikes)
        self._strikes = np.array(list(orders.strikes.values()))
        self._highest_order = float(self._strikes.max())
        self.top = self._highest_order * (HARMONICS + _FLOOR_REACH) + 2
        self.span = float(np.clip(_PIECE_IMPACTS / self._highest_order, *_PIECE_REVOLUTIONS))
        self._step = max(1 / (2 * self.span), self.top / _MOST_STEPS)
        self.grid = np.arange(0, self.top + self._step, self._step, dtype=np.float32)
        reach = _CANDIDATES // 2
        scales = 1 + np.arange(-reach - _FRINGE, reach + _FRINGE + 1) * TOLERANCE / reach
        self._scales = scales[_FRINGE:-_FRINGE]
        self._plausibility = 1 - np.abs(self._scales - 1)  # settles ties between close orders
        self._harmonics = np.arange(1, HARMONICS + 1)
        lines = (self._strikes[:, None] * self._harmonics)[:, :, None]
        around = self._strikes[:, None, None] * np.linspace(-1, 1, _FLOOR_POINTS) * _FLOOR_REACH
        self._teeth = self._index(lines * self._scales)  # parts x harmonics x candidates
        self._fringed_teeth = self._index(lines * scales)
        self._surroundings = self._index(lines + around)
        self._reaches = (self._teeth[..., [0, -1]] + (0, 1)).ravel()  # start and end of each
        self._mean_of_harmonics = np.full(HARMONICS, 1 / HARMONICS, np.float32)

    def fits(self, rpm: float, rate: float) -> bool:
        """True if a signal at `rate` can carry every harmonic."""
        return HARMONICS * self._highest_order * rpm / 60 <= rate / 2

    def ceilings(self, power: Floats) -> Floats:
        """Bands x parts: a depth that no family can exceed, for a fraction of a search's cost."""
        peaks = np.sqrt(np.maximum.reduceat(power, self._reaches, axis=1)[:, ::2])
        ceilings: Floats = peaks.reshape(-1, HARMONICS).dot(self._mean_of_harmonics)
        return ceilings.reshape(len(power), -1)

    def search(self, spectra: EnvelopeSpectra, thresholds: Floats | float) -> Search:
        """Look for families that are deeper than `thresholds`."""
        surroundings = spectra.power.take(self._surroundings, axis=1)
        surroundings.sort()
        median_to_mean = 1 / (1 - 1 / (3 * spectra.averages))
        floors = surroundings[..., _FLOOR_POINTS // 2, None] * median_to_mean[:, None, None, None]
        power = spectra.power.take(self._fringed_teeth, axis=1)
        heights = np.sqrt(np.maximum(power - floors, 0))  # bands x parts x harmonics x candidates
        depths = heights.sum(axis=2) / HARMONICS
        result = Search(depths.max(axis=2))
        if (depths[..., _FRINGE:-_FRINGE].max(axis=2) < thresholds).all():
            return result

        heights = heights[..., _FRINGE:-_FRINGE]
        beats = _CHANCE_BEATS * tonal_shares(spectra.shaft.spectrum, spectra.bands)
        limits = np.maximum(thresholds, beats[:, None])[..., None]
        ratios = 1 + heights * heights / (floors + _DUST)
        significance = (ratios - 1 - np.log(ratios)) * spectra.averages[:, None, None, None]
        for _ in range(_MOST_FAMILIES):
            family = self._strongest(spectra, heights, significance, limits)
            if family is None:
                break
            if impostor := unmask(self._train(spectra, family), spectra.shaft):
                result.impostors.append((family, impostor))
                lines = np.arange(1, self.top / impostor.order) * impostor.order
                unexplained = ~self._teeth_on(self._index(lines), spectra)
            else:
                result.families.append(family)
                limits = np.maximum(limits, _LESSER_SHARE * family.depth)
                unexplained = ~self._explained_by(family, spectra) & self._same_shaft(family)
            heights, significance = heights * unexplained, significance * unexplained
        return result

    def at(self, table: Floats, family: Family) -> float:
        """A family's entry in a table of bands x parts."""
        return float(table[family.band, self.parts.index(family.part)])

    def depth(self, power: Floats, family: Family) -> float:
        """How deep a known family is in other spectra, their noise included."""
        teeth = power[family.band].take(self._teeth[self.parts.index(family.part)])
        return float(np.sqrt(teeth).sum(axis=0).max()) / HARMONICS

    def _strongest(
        self, spectra: EnvelopeSpectra, heights: Floats, significance: Floats, limits: Floats
    ) -> Family | None:
        depths = heights.sum(axis=2) / HARMONICS
        deep = depths >= limits
        if not deep.any():
            return None
        standing = significance > _LINE_SIGNIFICANCE
        credible = (
            deep
            & standing[:, :, 0]
            & (heights[:, :, 0] > _FUNDAMENTAL_SHARE * depths)
            & standing[:, :, 1:].any(axis=2)
            & (significance.sum(axis=2) > _FAMILY_SIGNIFICANCE)
        )
        # Sidebands of one part can fall on another's orders, but fall short at the fundamental.
        ranks = (depths + heights[:, :, 0]) * credible * self._plausibility
        if not ranks.any():
            return None
        band, index, candidate = np.unravel_index(ranks.argmax(), ranks.shape)
        power = spectra.power[band]
        order = self._centre(power, self._strikes[index] * self._scales[candidate], spectra)
        part, sidebands = self._likeliest_part(power, self.parts[index], order)
        harmonics = int(standing[band, index, :, candidate].sum())
        depth = float(depths[band, index, candidate])
        return Family(part, int(band), order, depth, harmonics, sidebands)

    def _centre(self, power: Floats, order: float, spectra: EnvelopeSpectra) -> float:
        """The order at the middle of the lines that `order` lies on."""
        orders = order + _ACROSS_A_LINE * max(spectra.resolution, 2 * self._step)
        lines = self._index(orders[:, None] * self._harmonics)
        depths = np.sqrt(power.take(lines, mode="clip")).sum(axis=1)
        crest = np.maximum(depths - _CREST * depths.max(), _DUST)
        return float(crest @ orders / crest.sum())

    def _likeliest_part(self, power: Floats, nearest: Part, order: float) -> tuple[Part, bool]:
        """The part, and whether it shows its sidebands.

        Only they tell two parts apart that strike at nearly one rate.
        """
        shares = {nearest: self._sideband_share(power, nearest, order)}
        for part, strikes in zip(self.parts, self._strikes.tolist(), strict=True):
            if part is not nearest and abs(order / strikes - 1) < TOLERANCE:
                shares[part] = self._sideband_share(power, part, order)
        part = max(shares, key=lambda part: shares[part])
        if shares[part] > _PLAIN_SIDEBANDS:
            return part, True
        return (Part.OUTER_RACE if Part.OUTER_RACE in shares else nearest), False

    def _sideband_share(self, power: Floats, part: Part, order: float) -> float:
        """How far the part's own sidebands stand out, as a share of its lines."""
        if not self._orders.passage(part):
            return 0.0
        offsets = _TO_THE_SIDEBANDS * self._spacing(part, order)
        lines = self._index(offsets[:, None] + order * self._harmonics)
        amplitudes = np.sqrt(power.take(lines, mode="clip")).sum(axis=1).tolist()
        lower, below, line, above, upper = amplitudes
        return float((lower - below - above + upper) / (2 * line + _DUST))

    def _train(self, spectra: EnvelopeSpectra, family: Family) -> Train:
        amplitudes = np.sqrt(spectra.power[family.band])
        return Train(
            family.part,
            family.order,
            family.sidebands,
            spectra.bands[family.band],
            spectra.resolution,
            lambda orders: amplitudes.take(self._index(orders), mode="clip"),
        )

    def _spacing(self, part: Part, order: float) -> float:
        # A loose or unbalanced shaft gives even an outer race sidebands at shaft speed.
        return (self._orders.passage(part) or 1.0) * order / self._orders.strikes[part]

    def _explained_by(self, family: Family, spectra: EnvelopeSpectra) -> Mask:
        """Which teeth lie on the family's harmonics or their sidebands."""
        harmonics = np.arange(1, self.top / family.order + 1)[:, None] * family.order
        spacing = self._spacing(family.part, family.order)
        lines = self._index(np.abs(harmonics + np.arange(-_SIDEBANDS, _SIDEBANDS + 1) * spacing))
        power = spectra.power[family.band].take(lines, mode="clip")
        lines = lines[power[:, ::-1] >= _MIRROR_SHARE**2 * power]  # sidebands come in pairs
        explained = self._teeth_on(lines, spectra)
        explained[self.parts.index(family.part)] = True
        return explained

    def _teeth_on(self, lines: NDArray[np.intp], spectra: EnvelopeSpectra) -> Mask:
        reach = max(round(spectra.resolution / self._step), 1)
        taken = np.zeros(len(self.grid), bool)
        taken.put(lines[..., None] + np.arange(-reach, reach + 1), True, mode="clip")
        on_lines: Mask = taken[self._teeth]
        return on_lines

    def _same_shaft(self, family: Family) -> Mask:
        """Which teeth fit the speed that the family shows.

        Slip makes the inner race's impacts faster, and those of the other parts slower.
        """
        lead = self._scales - family.order / self._orders.strikes[family.part]
        inner = np.array([part is Part.INNER_RACE for part in self.parts])[:, None, None]
        expected = _SLIP * (inner.astype(int) - (family.part is Part.INNER_RACE))
        fits: Mask = np.abs(lead - expected) < _SLIP_SPREAD
        return fits

    def _index(self, orders: NDArray[np.floating]) -> NDArray[np.intp]:
        return np.asarray(orders / self._step + 0.5).astype(np.intp)


comb_for = lru_cache(maxsize=256)(Comb)  # sensors on like bearings share one
