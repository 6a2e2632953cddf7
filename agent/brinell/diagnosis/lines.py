"""Finding each part's family of lines in envelope spectra."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from brinell.arrays import Floats
from brinell.diagnosis.bearing import Orders, Part

Mask = NDArray[np.bool]

HARMONICS = 3
TOLERANCE = 0.04  # a nameplate speed 2% off, and 2% of slip
_SLIP, _SLIP_SPREAD = 0.012, 0.02  # between the inner race's lines and another part's
_CANDIDATES = 65  # speeds tried within the tolerance
_FINEST_STEP = 1 / 64  # orders
_MOST_STEPS = 1536
_SIDEBANDS = 6  # on each side of a harmonic
_MIRROR_SHARE = 0.4  # of a sideband's amplitude, which its twin on the other side must reach
_FLOOR_POINTS = 47  # around a harmonic, whose median is the noise floor
_FLOOR_REACH = 0.4  # to each side, as a share of the fault order

# Log-likelihood ratios against noise: each line at the first has 1 chance in about 100.
_LINE_SIGNIFICANCE = 3.5
_FAMILY_SIGNIFICANCE = 18.0
_FUNDAMENTAL_SHARE = 0.6  # of the depth; with less, the impacts repeat at some other rate
_CARRIER_LEAD = 1.15  # a fault's lines stand above their sidebands; shaft harmonics do not
_SYNCHRONOUS = 0.002  # an order this near to a whole number is a shaft harmonic for all we know
_LESSER_SHARE = 0.4  # of the first part's depth, for a further part to count


@dataclass(frozen=True, slots=True)
class Family:
    """Harmonics of one part's fault order, in the band that shows them best."""

    part: Part
    band: int
    order: float  # where the fundamental was found
    depth: float  # of modulation: mean amplitude of the harmonics, relative to the mean envelope
    harmonics: int  # how many stand out
    sidebands: bool  # at the rate of passing through the load zone


@dataclass(frozen=True, slots=True)
class Spectra:
    """Envelope spectra on a `Comb`'s grid, and what it takes to judge their noise."""

    power: Floats  # bands x orders: squared modulation depth
    averages: Floats  # per band, how many independent spectra it is worth
    resolution: float  # orders


class Comb:
    """Where one bearing's lines can lie on a grid of orders. Holds no measurements."""

    def __init__(self, orders: Orders) -> None:
        self._orders = orders
        self.parts = tuple(orders.strikes)
        self._strikes = np.array(list(orders.strikes.values()))
        self._highest_order = float(self._strikes.max())
        self.top = self._highest_order * (HARMONICS + _FLOOR_REACH) + 2
        self._step = max(_FINEST_STEP, self.top / _MOST_STEPS)
        self.grid = np.arange(0, self.top + self._step, self._step, dtype=np.float32)
        self._scales = np.linspace(1 - TOLERANCE, 1 + TOLERANCE, _CANDIDATES)
        self._plausibility = 1 - np.abs(self._scales - 1)  # settles ties between close orders
        self._harmonics = np.arange(1, HARMONICS + 1)
        lines = (self._strikes[:, None] * self._harmonics)[:, :, None]
        around = self._strikes[:, None, None] * np.linspace(-1, 1, _FLOOR_POINTS) * _FLOOR_REACH
        self._teeth = self._index(lines * self._scales)  # parts x harmonics x candidates
        self._surroundings = self._index(lines + around)

    def fits(self, rpm: float, rate: float) -> bool:
        """True if a signal at `rate` can carry every harmonic."""
        return HARMONICS * self._highest_order * rpm / 60 <= rate / 2

    def search(self, spectra: Spectra, thresholds: Floats | float) -> tuple[list[Family], Floats]:
        """Families deeper than `thresholds`, strongest first, and all depths as bands x parts."""
        surroundings = spectra.power.take(self._surroundings, axis=1)
        surroundings.sort()
        median_to_mean = 1 / (1 - 1 / (3 * spectra.averages))
        floors = surroundings[..., _FLOOR_POINTS // 2, None] * median_to_mean[:, None, None, None]
        power = spectra.power.take(self._teeth, axis=1)
        heights = np.sqrt(np.maximum(power - floors, 0))  # bands x parts x harmonics x candidates
        depths = heights.sum(axis=2).max(axis=2) / HARMONICS
        if (depths < thresholds).all():
            return [], depths

        ratios = 1 + heights * heights / (floors + np.float32(1e-12))
        significance = (ratios - 1 - np.log(ratios)) * spectra.averages[:, None, None, None]
        limits = np.broadcast_to(thresholds, depths.shape)[..., None]
        found: list[Family] = []
        while family := self._strongest(spectra, heights, significance, limits):
            unexplained = ~self._explained_by(family, spectra)
            if not self._is_shaft_harmonic(spectra, family):
                found.append(family)
                limits = np.maximum(limits, _LESSER_SHARE * family.depth)
                unexplained &= self._same_shaft(family)
            heights, significance = heights * unexplained, significance * unexplained
        return found, depths

    def depth(self, power: Floats, family: Family) -> float:
        """How deep a known family is in other spectra, their noise included."""
        teeth = power[family.band].take(self._teeth[self.parts.index(family.part)])
        return float(np.sqrt(teeth).sum(axis=0).max()) / HARMONICS

    def _strongest(
        self, spectra: Spectra, heights: Floats, significance: Floats, limits: Floats
    ) -> Family | None:
        depths = heights.sum(axis=2) / HARMONICS
        standing = significance > _LINE_SIGNIFICANCE
        credible = (
            (depths >= limits)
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
        part, order = self.parts[index], float(self._strikes[index] * self._scales[candidate])
        return Family(
            part,
            int(band),
            order,
            float(depths[band, index, candidate]),
            int(standing[band, index, :, candidate].sum()),
            self._has_sidebands(spectra.power[band], part, order),
        )

    def _is_shaft_harmonic(self, spectra: Spectra, family: Family) -> bool:
        """Rubs, looseness and passing blades modulate at whole multiples of shaft speed."""
        power, order = spectra.power[family.band], family.order
        whole = max(round(order), 1)
        distance = abs(order / whole - 1)
        if not _SYNCHRONOUS < distance < TOLERANCE:
            return distance < TOLERANCE
        # A narrow load zone makes the first sidebands as high as the line, so look past them.
        offsets = [step * order / whole for step in (2, 3) if step != whole]
        neighbours = max(self._amplitude(power, order, offset) for offset in offsets)
        return self._amplitude(power, order, 0) < _CARRIER_LEAD * neighbours

    def _has_sidebands(self, power: Floats, part: Part, order: float) -> bool:
        spacing = self._spacing(part, order) if self._orders.passage(part) else 0
        between = self._amplitude(power, order, spacing / 2)
        return self._amplitude(power, order, spacing) > _CARRIER_LEAD * between

    def _spacing(self, part: Part, order: float) -> float:
        # A loose or unbalanced shaft gives even an outer race sidebands at shaft speed.
        return (self._orders.passage(part) or 1.0) * order / self._orders.strikes[part]

    def _explained_by(self, family: Family, spectra: Spectra) -> Mask:
        """Which teeth lie on the family's harmonics or their sidebands."""
        harmonics = np.arange(1, self.top / family.order + 1)[:, None] * family.order
        spacing = self._spacing(family.part, family.order)
        lines = self._index(np.abs(harmonics + np.arange(-_SIDEBANDS, _SIDEBANDS + 1) * spacing))
        power = spectra.power[family.band].take(lines, mode="clip")
        lines = lines[power[:, ::-1] >= _MIRROR_SHARE**2 * power]  # sidebands come in pairs
        reach = round(spectra.resolution / self._step)
        taken = np.zeros(len(self.grid), bool)
        taken.put(lines[..., None] + np.arange(-reach, reach + 1), True, mode="clip")
        explained: Mask = taken[self._teeth]
        explained[self.parts.index(family.part)] = True
        return explained

    def _same_shaft(self, family: Family) -> Mask:
        """Which teeth fit the speed that the family shows.

        Slip makes the inner race's impacts faster, and those of the other parts slower.
        """
        lead = self._scales - family.order / self._orders.strikes[family.part]
        inner = np.array([part is Part.INNER_RACE for part in self.parts])[:, None, None]
        expected = _SLIP * (inner.astype(int) - (family.part is Part.INNER_RACE))
        fits: Mask = np.abs(lead - expected) < _SLIP_SPREAD
        return fits

    def _amplitude(self, power: Floats, order: float, offset: float) -> float:
        """Mean amplitude at `offset` to both sides of the harmonics of `order`."""
        lines = self._index(np.add.outer((-offset, offset), order * self._harmonics))
        return float(np.sqrt(power.take(lines, mode="clip")).sum()) / lines.size

    def _index(self, orders: NDArray[np.floating]) -> NDArray[np.intp]:
        return np.asarray(orders / self._step + 0.5).astype(np.intp)


comb_for = lru_cache(maxsize=256)(Comb)  # sensors on like bearings share one
