"""The model card: all that a model needs besides its graph, kept in the ONNX metadata."""

from typing import Self

from pydantic import BaseModel, Field, JsonValue, ValidationError

from brinell.diagnosis.transforms import AnyTransform
from brinell.errors import BrinellError
from brinell.ingest.frame import MAX_RATE, MIN_RATE
from brinell.options import Options

METADATA_KEY = "brinell"
FORMAT_VERSION = 1
MAX_WINDOW = 1 << 20
REAL_FAULTS, SIMULATED_FAULTS = "real_faults", "simulated_faults"  # keys of `training`


class Calibration(Options):
    """How scores become a confidence, and when the label becomes `unknown`."""

    temperature: float = Field(1.0, gt=0)
    min_confidence: float = Field(0.5, ge=0, le=1)
    max_novelty: float | None = None  # for graphs with a `novelty` output


class _Versioned(BaseModel):
    format_version: int


class Card(Options):
    format_version: int = FORMAT_VERSION
    labels: tuple[str, ...] = Field(min_length=2)
    sample_rate: float = Field(ge=MIN_RATE, le=MAX_RATE)
    window: int = Field(ge=2, le=MAX_WINDOW)  # samples
    transform: AnyTransform
    method: str
    augmenter: str
    generated_samples: int = Field(ge=0)
    lowest_rate: float = Field(gt=0)  # the slowest sampling that training saw, up to `sample_rate`
    velocity: bool = False  # trained on velocity, not acceleration
    calibration: Calibration = Calibration()
    training: dict[str, JsonValue] = Field(default_factory=dict)  # how it was trained
    scores: dict[str, float] = Field(default_factory=dict)  # on held-aside data

    @property
    def seconds(self) -> float:
        """The span of a window."""
        return self.window / self.sample_rate

    def is_simulated(self, label: str) -> bool:
        """True if the model has met this fault in simulation only."""

        def listed(key: str) -> bool:
            return isinstance(labels := self.training.get(key), list) and label in labels

        return listed(SIMULATED_FAULTS) and not listed(REAL_FAULTS)

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            version = _Versioned.model_validate_json(text).format_version
            if version > FORMAT_VERSION:
                raise BrinellError(
                    f"its format, version {version}, is newer than this Brinell reads "
                    f"({FORMAT_VERSION}); upgrade Brinell"
                )
            return cls.model_validate_json(text)
        except ValidationError as error:
            first = error.errors()[0]
            key = ".".join(map(str, first["loc"])) or "JSON"
            raise BrinellError(f"its card is not valid ({key}: {first['msg']})") from error
