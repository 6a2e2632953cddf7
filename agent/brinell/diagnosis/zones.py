"""ISO 10816-3 velocity zones."""

from bisect import bisect_right

from brinell.diagnosis.machine import MachineClass
from brinell.ingest.frame import Frame
from brinell.signal.indicators import VELOCITY_TOP, velocity_bottom

DAMAGING_ZONE = "D"
_ZONES = "ABCD"
_BOUNDARIES = {  # mm/s RMS
    MachineClass.MEDIUM_RIGID: (1.4, 2.8, 4.5),
    MachineClass.MEDIUM_FLEXIBLE: (2.3, 4.5, 7.1),
    MachineClass.LARGE_RIGID: (2.3, 4.5, 7.1),
    MachineClass.LARGE_FLEXIBLE: (3.5, 7.1, 11.0),
}
_FEWEST_CYCLES = 2  # of the lowest frequency in the band
_FEWEST_REVOLUTIONS = 3  # with fewer, the shaft's own tone reads up to 9% low


def velocity_zone(velocity: float, machine_class: MachineClass) -> str:
    return _ZONES[bisect_right(_BOUNDARIES[machine_class], velocity)]


def why_no_zone(measurement: Frame, machine_class: MachineClass | None) -> str | None:
    bottom = velocity_bottom(measurement.rpm)
    if measurement.unit is None:
        return "the unit is not known"
    if measurement.rate < 2 * VELOCITY_TOP:
        return f"a sample rate of {measurement.rate:g} Hz does not reach {VELOCITY_TOP:g} Hz"
    if measurement.length < round(_FEWEST_CYCLES * measurement.rate / bottom):
        return f"{measurement.duration:.2g} s is too short to measure from {bottom:g} Hz"
    if measurement.rpm and measurement.rpm / 60 * measurement.duration < _FEWEST_REVOLUTIONS:
        return f"{measurement.duration:.2g} s holds fewer than {_FEWEST_REVOLUTIONS} revolutions"
    if machine_class is None:
        return "machine_class is not set"
    return None
