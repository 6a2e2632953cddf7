"""Topic patterns, and the sensor names that come from them."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import zip_longest

from brinell.ingest.wire.drops import DropReason, RejectedError

MAX_NAME_LENGTH = 200
BURST, INDEX, ANY = PLACEHOLDERS = ("{burst}", "{index}", "{any}")
WILDCARDS = ("+", "#", *PLACEHOLDERS)


@dataclass(frozen=True, slots=True)
class Match:
    levels: tuple[str, ...]  # what `+` and `#` stood for
    burst: str | None
    index: str | None


class Pattern:
    """An MQTT filter in which a placeholder is a wildcard that does not name the sensor."""

    def __init__(self, text: str) -> None:
        self.parts = text.split("/")
        self.filter = "/".join("+" if part in PLACEHOLDERS else part for part in self.parts)
        self.wildcards = sum(part in ("+", "#") for part in self.parts)
        self.literals = sum(part not in WILDCARDS for part in self.parts)

    def match(self, topic: str) -> Match | None:
        found = topic.split("/")
        rest: list[str] = []
        parts = self.parts
        if parts[-1] == "#":
            parts = parts[:-1]
            found, rest = found[: len(parts)], found[len(parts) :]
        if len(found) != len(parts):
            return None
        levels, captured = [], {}
        for part, level in zip(parts, found, strict=True):
            if part == "+":
                levels.append(level)
            elif part in PLACEHOLDERS:
                captured[part] = level
            elif part != level:
                return None
        return Match((*levels, *rest), captured.get(BURST), captured.get(INDEX))


def check_pattern(text: str) -> str:
    if not text or not text.isprintable():
        raise ValueError("must be a topic, without control characters")
    if text.startswith(("$share/", "$queue/")):
        raise ValueError(
            "a shared subscription deals one sensor's messages out among agents; "
            "give each agent its own topics instead"
        )
    *inner, last = text.split("/")
    for part in inner if last == "#" else (*inner, last):
        if part not in ("+", *PLACEHOLDERS) and any(sign in part for sign in "+#{}"):
            raise ValueError(
                f"+, {', '.join(PLACEHOLDERS)} and a final # must each fill a whole level"
            )
    return text


def sensor_name(parts: Iterable[str]) -> str:
    """Join levels into a name that is safe as one topic level."""
    name = ".".join(parts)
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        detail = f"a sensor's name must have 1 to {MAX_NAME_LENGTH} characters"
        raise RejectedError(detail, DropReason.BAD_NAME)
    if not name.isprintable() or any(sign in name for sign in "/+#"):
        detail = f"{name!r} cannot name a sensor: it holds /, +, # or a control character"
        raise RejectedError(detail, DropReason.BAD_NAME)
    return name


def disjoint_filters(filters: Iterable[str]) -> list[str]:
    """Filters that cover the given ones, no two of which match the same topic.

    A broker may send one copy per matching subscription, and in a stream
    without sequence numbers the copy would pass for new samples.
    """
    disjoint: list[str] = []
    for candidate in filters:
        while other := next((kept for kept in disjoint if _overlap(kept, candidate)), None):
            disjoint.remove(other)
            candidate = _cover(other, candidate)
        disjoint.append(candidate)
    return disjoint


def _overlap(first: str, second: str) -> bool:
    for one, other in zip_longest(first.split("/"), second.split("/")):
        if "#" in (one, other):
            return True
        if None in (one, other) or (one != other and "+" not in (one, other)):
            return False
    return True


def _cover(first: str, second: str) -> str:
    """The narrowest filter that covers two overlapping ones."""
    levels: list[str] = []
    for one, other in zip_longest(first.split("/"), second.split("/")):
        if "#" in (one, other):
            return "/".join([*levels, "#"])
        levels.append(one if one == other else "+")
    return "/".join(levels)
