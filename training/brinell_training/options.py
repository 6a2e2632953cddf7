"""What the user chooses about a training run."""

from typing import Literal

from pydantic import Field

from brinell.ingest.frame import MAX_RATE, MIN_RATE
from brinell.options import Options

DEFAULT_METHOD = "fingerprint"


class RunOptions(Options):
    method: str = DEFAULT_METHOD
    augment: str | None = None  # None: the method's own GAN, if its samples pass their check
    size: Literal["compact", "published"] = "compact"
    seed: int = Field(0, ge=0, lt=2**32)
    effort: float = Field(1.0, gt=0, le=1000)  # multiplies every count of training steps
    physical: bool = True  # vary the raw signal's speed, noise, gain and mounting
    simulate: bool | None = None  # lay simulated defects over healthy signal; None: if needed
    window: float | None = Field(None, gt=0, le=10)  # seconds; None leaves it to the method
    sample_rate: float = Field(12_000.0, ge=MIN_RATE, le=MAX_RATE)
