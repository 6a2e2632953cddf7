"""Rolling bearing kinematics: how often a defect on each part is struck."""

import math
from dataclasses import dataclass
from enum import StrEnum

TYPICAL_CAGE_ORDER = 0.4


class Part(StrEnum):
    INNER_RACE = "inner_race"
    OUTER_RACE = "outer_race"
    BALL = "ball"

    @property
    def words(self) -> str:
        return self.value.replace("_", " ")


@dataclass(frozen=True, slots=True)
class Orders:
    """Fault frequencies as multiples of shaft speed, for a turning inner ring."""

    bpfo: float | None = None
    bpfi: float | None = None
    bsf: float | None = None  # the ball's spin

    @classmethod
    def from_geometry(
        cls, balls: int, ball_diameter: float, pitch_diameter: float, contact_angle: float = 0.0
    ) -> "Orders":
        ratio = ball_diameter / pitch_diameter * math.cos(math.radians(contact_angle))
        return cls(
            bpfo=balls / 2 * (1 - ratio),
            bpfi=balls / 2 * (1 + ratio),
            bsf=pitch_diameter / (2 * ball_diameter) * (1 - ratio**2),
        )

    @property
    def cage(self) -> float:
        # The two race orders add up to the number of balls.
        if self.bpfo and self.bpfi:
            return self.bpfo / (self.bpfo + self.bpfi)
        return TYPICAL_CAGE_ORDER

    @property
    def strikes(self) -> dict[Part, float]:
        """Impacts per revolution for each part whose order is known."""
        orders = {
            Part.INNER_RACE: self.bpfi,
            Part.OUTER_RACE: self.bpfo,
            Part.BALL: self.bsf and 2 * self.bsf,  # once on each race per spin
        }
        return {part: order for part, order in orders.items() if order}

    def passage(self, part: Part) -> float:
        """How often per revolution a defect on `part` passes through the load zone."""
        return {Part.INNER_RACE: 1.0, Part.OUTER_RACE: 0.0, Part.BALL: self.cage}[part]
