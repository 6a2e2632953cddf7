"""What one channel is like when healthy, in one speed range."""

import math
from typing import Annotated

import msgspec
import numpy as np

from brinell.arrays import Doubles, Floats
from brinell.diagnosis.features import FEATURES, SPEED_RANGE, Features
from brinell.ingest.frame import Frame, Unit

Positive = Annotated[float, msgspec.Meta(gt=0)]
Count = Annotated[int, msgspec.Meta(ge=0)]

_KEPT_ROWS = 32  # at least; spread evenly over the learning period
_EARLY_SHARE = 8  # the first eighth of the learning period is remembered apart
_RATE_RANGE = 0.12  # a sensor's calibrated rate wanders about its nominal one
_QUIET, _TYPICAL, _HIGH = 0.1, 0.5, 0.9  # quantiles; the last leaves out knocks
_COLUMNS = FEATURES + 1  # the last is the background level
_SMALLEST, _LARGEST = float(np.finfo(np.float32).tiny), float(np.finfo(np.float32).max)
FIRST_IMPRESSION = 5  # measurements, from which a baseline is of some use before it is learned


class Regime(msgspec.Struct):
    """A baseline never changes once it is learned, so no slow fault can creep into it."""

    rate: Positive
    unit: Unit | None
    rpm: Positive | None
    count: Count = 0
    learned: bool = False
    stride: Annotated[int, msgspec.Meta(ge=1)] = 1
    # Every `stride`th measurement while learning.
    rows: np.ndarray = msgspec.field(default_factory=lambda: np.empty(0, np.float32))
    quantiles: np.ndarray | None = None
    first_high: np.ndarray | None = None  # early in the learning period, and until it ends
    depths: np.ndarray | None = None  # mean depth of the bearing's lines, by band and then part
    depth_count: Count = 0

    def __post_init__(self) -> None:
        self.rows = self.rows.reshape(-1, _COLUMNS)
        if self.first_high is not None:
            self.first_high = self.first_high.reshape(FEATURES)
        if self.quantiles is not None:
            self.quantiles = self.quantiles.reshape(3, _COLUMNS)
        elif (self.count or self.learned) and not len(self.rows):
            raise ValueError("a baseline has no measurements")

    def same_sensor(self, measurement: Frame) -> bool:
        return self.unit == measurement.unit and abs(measurement.rate / self.rate - 1) < _RATE_RANGE

    def distance(self, rpm: float | None) -> float:
        """How far off a speed is, as the logarithm of the ratio."""
        if rpm and self.rpm:
            return abs(math.log(rpm) - math.log(self.rpm))
        return 0.0 if rpm == self.rpm else math.inf

    def covers(self, rpm: float | None) -> bool:
        return self.distance(rpm) <= SPEED_RANGE

    @property
    def quiet_level(self) -> float:
        return self._quantiles().item(0, -1)

    @property
    def typical(self) -> Doubles:
        return self._quantiles()[1, :-1].astype(np.float64)

    @property
    def high(self) -> Doubles:
        return self._quantiles()[2, :-1].astype(np.float64)

    def learn(self, features: Features, background: float, depths: Floats | None, of: int) -> None:
        """Take in one of the `of` measurements that complete the baseline."""
        self.count += 1
        if self.count % self.stride == 0:
            row = np.array([[*features.allowances, background]])
            row = np.minimum(np.maximum(row, _SMALLEST), _LARGEST)
            self.rows = np.concatenate([self.rows, row], dtype=np.float32)
            if len(self.rows) == 2 * _KEPT_ROWS:
                self.rows, self.stride = self.rows[1::2].copy(), 2 * self.stride
            self.quantiles = None
        if depths is not None:
            self._learn_depths(depths.ravel())
        if self.count == max(of // _EARLY_SHARE, _KEPT_ROWS):
            self.first_high = self.high.astype(np.float32)
        self.learned = self.count >= of
        if self.learned:
            self._quantiles()
            self.rows, self.first_high = self.rows[:0].copy(), None

    def _learn_depths(self, depths: Floats) -> None:
        if self.depths is None or self.depths.shape != depths.shape:
            self.depths, self.depth_count = np.zeros_like(depths), 0
        self.depth_count += 1
        self.depths += (depths - self.depths) / self.depth_count

    def _quantiles(self) -> Floats:
        if self.quantiles is None:
            ranks = [round(share * (len(self.rows) - 1)) for share in (_QUIET, _TYPICAL, _HIGH)]
            self.quantiles = np.sort(self.rows, axis=0).take(ranks, axis=0)
        return self.quantiles
