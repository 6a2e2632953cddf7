"""What the user knows about the machine behind a sensor."""

from enum import StrEnum
from typing import Annotated, Self

from pydantic import Field, model_validator

from brinell.diagnosis.bearing import Orders
from brinell.options import Options

# Far above any bearing's order, and below most fault frequencies given in Hz by mistake.
MAX_ORDER = 100.0
Order = Annotated[float, Field(ge=0.5, le=MAX_ORDER)]


class MachineClass(StrEnum):
    """ISO 10816-3 groups: medium is 15 to 300 kW, and large is above that."""

    MEDIUM_RIGID = "medium_rigid"
    MEDIUM_FLEXIBLE = "medium_flexible"
    LARGE_RIGID = "large_rigid"
    LARGE_FLEXIBLE = "large_flexible"


class Geometry(Options):
    balls: int = Field(ge=3, le=MAX_ORDER)
    ball_diameter: float = Field(gt=0)  # in the same unit as the pitch diameter
    pitch_diameter: float = Field(gt=0)
    contact_angle: float = Field(0.0, ge=0, le=90)  # degrees

    @model_validator(mode="after")
    def _balls_fit(self) -> Self:
        if not 1 / MAX_ORDER <= self.ball_diameter / self.pitch_diameter <= 2 / 3:
            raise ValueError(
                "ball_diameter does not fit pitch_diameter: give both in the same unit"
            )
        return self


class Machine(Options):
    bpfo: Order | None = None
    bpfi: Order | None = None
    bsf: Order | None = None
    geometry: Geometry | None = None
    # Measurements in each healthy baseline. The default differs for streams and bursts.
    learn: int | None = Field(None, ge=1)
    machine_class: MachineClass | None = None
    off_below: float | None = Field(None, gt=0)  # RMS, in g or mm/s where the unit is known

    @model_validator(mode="after")
    def _orders_agree(self) -> Self:
        if self.geometry and (self.bpfo or self.bpfi or self.bsf):
            raise ValueError("give either geometry or bpfo, bpfi and bsf, not both")
        if self.bpfo and self.bpfi and self.bpfo > self.bpfi:
            raise ValueError("bpfo is above bpfi, which no bearing has: are they swapped?")
        return self

    @property
    def orders(self) -> Orders:
        if self.geometry:
            return Orders.from_geometry(**self.geometry.model_dump())
        return Orders(self.bpfo, self.bpfi, self.bsf)
