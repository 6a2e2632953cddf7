"""Units as people and sensors spell them."""

from brinell.errors import BrinellError
from brinell.ingest.frame import Unit

STANDARD_GRAVITY = 9.80665  # m/s2

_UNITS = {
    "g": (Unit.G, 1.0),
    "mg": (Unit.G, 1e-3),
    "m/s2": (Unit.G, 1 / STANDARD_GRAVITY),
    "mm/s2": (Unit.G, 1e-3 / STANDARD_GRAVITY),
    "in/s2": (Unit.G, 0.0254 / STANDARD_GRAVITY),
    "mm/s": (Unit.MM_PER_S, 1.0),
    "m/s": (Unit.MM_PER_S, 1e3),
    "in/s": (Unit.MM_PER_S, 25.4),
}
_SPELLINGS = str.maketrans({"²": "2", "^": None, "*": None, " ": None})


def find_unit(name: str) -> tuple[Unit, float] | None:
    """The unit that `name` converts to and the factor to multiply by, if it is a known one."""
    return _UNITS.get(name.lower().translate(_SPELLINGS).replace("sec", "s"))


def parse_unit(name: str) -> tuple[Unit, float]:
    if found := find_unit(name):
        return found
    raise BrinellError(f"unknown unit {name[:40]!r}; use one of {', '.join(_UNITS)}")
