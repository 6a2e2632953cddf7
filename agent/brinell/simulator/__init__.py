"""Physically based vibration of a rotating machine with rolling bearings."""

from brinell.diagnosis.bearing import Orders, Part
from brinell.simulator.rig import Resonance, Rig
from brinell.simulator.stream import Simulator

__all__ = ["Orders", "Part", "Resonance", "Rig", "Simulator"]
