"""Sparkplug's topics: spBv1.0/GROUP/KIND/NODE, with /DEVICE for a device's messages."""

from typing import NamedTuple

from brinell.ingest.wire.topics import ANY, MAX_NAME_LENGTH, Pattern

NAMESPACE = "spBv1.0"
_LEVELS = {"NBIRTH": 4, "NDATA": 4, "NDEATH": 4, "DBIRTH": 5, "DDATA": 5, "DDEATH": 5}


class Address(NamedTuple):
    group: str
    node: str
    device: str | None

    @property
    def command_topic(self) -> str:
        return f"{NAMESPACE}/{self.group}/NCMD/{self.node}"

    @property
    def data_topic(self) -> str:
        if self.device is None:
            return f"{NAMESPACE}/{self.group}/NDATA/{self.node}"
        return f"{NAMESPACE}/{self.group}/DDATA/{self.node}/{self.device}"


def parse_topic(topic: str) -> tuple[Address, str] | None:
    """The sender and the kind of message; None for commands and what is not Sparkplug."""
    levels = topic.split("/")
    if len(levels) < 4 or _LEVELS.get(levels[2]) != len(levels):
        return None
    if any(len(level) > MAX_NAME_LENGTH for level in levels):
        return None
    _, group, kind, node, *device = levels
    return Address(group, node, device[0] if device else None), kind


def data_pattern(topic: str) -> Pattern:
    """A table's topic, with the kind of message left out of the sensor's name."""
    levels = topic.split("/")
    while len(levels) < 4:  # a # that covers the kind
        levels.insert(-1, "+")
    if levels[2] == "+":
        levels[2] = ANY
    return Pattern("/".join(levels))


def node_pattern(topic: str) -> Pattern:
    """All messages of a table's nodes, which are needed to follow their births and counters."""
    _, group, _, node, *_ = data_pattern(topic).parts
    return Pattern(f"{NAMESPACE}/{group}/+/{'+' if node == '#' else node}/#")
