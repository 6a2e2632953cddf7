"""One channel's healthy baselines, and how a measurement compares with them."""

from collections import deque

import numpy as np
from msgspec import Struct

from brinell.arrays import Doubles, Floats
from brinell.diagnosis.features import (
    FEATURES,
    FIRST_BAND,
    KURTOSIS,
    RMS,
    UPPER_HALF,
    Features,
    describe_rise,
)
from brinell.diagnosis.regime import FIRST_IMPRESSION, Regime
from brinell.ingest.frame import Frame

# Limits, as multiples of the high end of what was learned. Load moves single bands the most.
_LIMITS = np.full(FEATURES, 2.0)
_LIMITS[[RMS, KURTOSIS]] = 1.7
SUSTAINED = 3  # measurements in a row
COLLAPSE = 4.0  # times quieter than the quiet end of what was learned
MAX_REGIMES = 48  # enough for speeds from 1 to 10, wherever the ranges fall
_SPEED_EXPONENT = 2  # vibration grows no faster than the square of speed, resonances aside
_EARLY_IMPACTS = 1.4  # rise of kurtosis that makes a rise of level count while still learning
_EARLY_TILT = 3.0  # rise of the upper bands beyond the lower ones that counts while still learning
_MOST_REASONS = 3


class Comparison(Struct, frozen=True):
    learned: bool = False  # there is a finished baseline for this speed
    margin: float = 0.0  # the highest feature over its limit, in this measurement alone
    rises: tuple[str, ...] = ()  # the sustained ones, in plain words
    louder: bool = False  # the RMS level is among them


class Baseline:
    def __init__(self, regimes: list[Regime] | None = None) -> None:
        self.regimes = regimes or []
        self._recent: deque[Doubles] = deque(maxlen=SUSTAINED)
        self._loud_run = 0

    def regime(self, measurement: Frame) -> Regime | None:
        """The baseline for this speed. A finished one goes before a nearer one that is not."""
        return min(
            (r for r in self.regimes if r.covers(measurement.rpm) and r.same_sensor(measurement)),
            key=lambda regime: (not regime.learned, regime.distance(measurement.rpm)),
            default=None,
        )

    def quiet_level(self, measurement: Frame) -> float | None:
        """The lowest level that this channel's history leads us to expect of a running machine."""
        known = [
            regime
            for regime in self.regimes
            if regime.unit == measurement.unit and (regime.learned or _has_impression(regime))
        ]
        if not known:
            return None
        nearest = min(known, key=lambda r: (r.distance(measurement.rpm), r.quiet_level))
        slowdown = min(measurement.rpm / nearest.rpm, 1) if measurement.rpm and nearest.rpm else 1
        return nearest.quiet_level * slowdown**_SPEED_EXPONENT

    def compare(
        self,
        measurement: Frame,
        regime: Regime | None,
        features: Features,
        clipped: bool,
        bar: float,
        steady: bool,
    ) -> Comparison:
        """`bar` scales every limit. No rise counts until the machine is `steady`."""
        learned = bool(regime and regime.learned)
        reference, excess = self._excess(measurement, regime, features.levels, clipped)
        excess /= bar
        self._recent.append(excess)
        margin = excess.item(excess.argmax())
        if reference is None or margin <= 1 or not steady or len(self._recent) < SUSTAINED:
            return Comparison(learned, margin)
        sustained = np.min(self._recent, axis=0)
        risen = [int(feature) for feature in np.argsort(-sustained) if sustained[feature] > 1]
        factors = features.levels / reference.typical
        rises = (describe_rise(f, factors[f], measurement.rate) for f in risen[:_MOST_REASONS])
        return Comparison(learned, margin, tuple(rises), RMS in risen)

    def learn(
        self,
        measurement: Frame,
        regime: Regime | None,
        features: Features,
        background: float,
        depths: Floats | None,
        period: int,
    ) -> Regime:
        if regime and self._has_started(regime, background):
            self.regimes.remove(regime)
            regime = None
        if regime is None:
            if len(self.regimes) >= MAX_REGIMES:
                self.regimes.remove(min(self.regimes, key=lambda r: (r.learned, r.count)))
            regime = Regime(measurement.rate, measurement.unit, measurement.rpm)
            self.regimes.append(regime)
        regime.learn(features, background, depths, period)
        return regime

    def _has_started(self, regime: Regime, background: float) -> bool:
        """True if all that was learned so far turns out to be a machine at rest."""
        loud = background > COLLAPSE * regime.high[RMS]
        self._loud_run = self._loud_run + 1 if loud else 0
        return self._loud_run >= SUSTAINED

    def _excess(
        self, measurement: Frame, regime: Regime | None, levels: Doubles, clipped: bool
    ) -> tuple[Regime | None, Doubles]:
        """The best baseline at hand, and each feature over its limit; 0 where there is none."""
        if regime and regime.learned:
            return regime, levels / (_LIMITS * regime.high)
        excess = np.zeros(FEATURES)
        if neighbour := self._nearest_learned(measurement):
            # A fault must not pass for normal just because the speed is new.
            limits = _LIMITS * neighbour.high
            if measurement.rpm and neighbour.rpm:
                limits[RMS] *= max(measurement.rpm / neighbour.rpm, 1) ** _SPEED_EXPONENT
            excess[[RMS, KURTOSIS]] = (levels / limits)[[RMS, KURTOSIS]]
            return neighbour, excess
        if regime and _has_impression(regime):
            # More load is louder and has to be learned, but it brings no impacts or clipping.
            high = regime.high
            if clipped or levels[KURTOSIS] > _EARLY_IMPACTS * high[KURTOSIS]:
                ratios = levels / (_LIMITS * high)
                if clipped or ratios[FIRST_BAND:].max() > 1:
                    return regime, ratios
            if regime.first_high is not None:
                # Nor does it raise the highest frequencies alone, as a slowly failing bearing does.
                growth = levels / regime.first_high
                overall = max(1, *growth[FIRST_BAND:UPPER_HALF].tolist())
                excess[UPPER_HALF:] = growth[UPPER_HALF:] / (_EARLY_TILT * overall)
                return regime, excess
        return None, excess

    def _nearest_learned(self, measurement: Frame) -> Regime | None:
        return min(
            (r for r in self.regimes if r.learned and r.same_sensor(measurement)),
            key=lambda regime: regime.distance(measurement.rpm),
            default=None,
        )


def _has_impression(regime: Regime) -> bool:
    return regime.count >= FIRST_IMPRESSION
