"""A whole packet to a frame: its layout, rate and unit, and the checks on them."""

import math

import numpy as np

from brinell.arrays import Floats
from brinell.errors import BrinellError
from brinell.ingest.frame import MAX_RATE, MIN_RATE, Frame, Unit
from brinell.ingest.units import parse_unit
from brinell.ingest.wire.drops import DropReason, RejectedError, empty
from brinell.ingest.wire.layout import Layout
from brinell.ingest.wire.limits import MAX_RPM
from brinell.ingest.wire.packet import Body, Packet, is_date
from brinell.ingest.wire.settings import WireSettings

_FLOAT = np.dtype(np.float32)


class Framer:
    def __init__(self, wire: WireSettings) -> None:
        self._layout = Layout(wire, len(wire.channels) or 1)
        self._channels = wire.channels or ("",)
        self._sample_rate = wire.sample_rate
        self._scale = wire.scale
        self._unit: tuple[Unit | None, float] = parse_unit(wire.unit) if wire.unit else (None, 1.0)

    def frame(self, packet: Packet, now: float) -> Frame:
        body, channels = packet.body, packet.channels
        if body is None or not body.size:
            raise empty()
        if body.ndim == 1:
            body, channels = self._layout.arrange(body), self._channels
        rate = self._sample_rate if packet.sample_rate is None else packet.sample_rate
        if rate is None or not MIN_RATE <= rate <= MAX_RATE:
            raise RejectedError(_rate_problem(rate), DropReason.BAD_RATE)
        unit, factor = _sent_unit(packet.unit) if packet.unit else self._unit
        samples = _finite_floats(body, factor * self._scale)
        time = packet.timestamp if is_date(packet.timestamp) else now - samples.shape[1] / rate
        rpm = None if packet.rpm is None else checked_rpm(packet.rpm)
        return Frame(samples, rate, time, unit, rpm, channels)


def checked_rpm(rpm: float) -> float:
    """Drives report reverse rotation as a negative speed, to which bearings are indifferent."""
    if abs(rpm) > MAX_RPM:
        raise RejectedError(f"{rpm:g} rpm is over {MAX_RPM:.0f}", DropReason.BAD_SPEED)
    return abs(rpm)


def _rate_problem(rate: float | None) -> str:
    if rate is None:
        return "no sample rate in the message; set sample_rate or fields.sample_rate"
    return f"a sample rate of {rate:g} Hz is outside {MIN_RATE:.0f} to {MAX_RATE:.0f} Hz"


def _sent_unit(name: str) -> tuple[Unit, float]:
    try:
        return parse_unit(name)
    except BrinellError as error:
        raise RejectedError(f'{error}, or ignore it with fields.unit = ""') from None


def _finite_floats(body: Body, factor: float) -> Floats:
    flags = body.flags
    ready = factor == 1.0 and body.dtype == _FLOAT and flags.c_contiguous and flags.aligned
    samples = body if ready else _converted(body, factor)
    # One pass finds NaN, infinity, and values so large that their energy overflows.
    if not math.isfinite(np.vdot(samples, samples)):
        raise RejectedError("samples must be finite numbers, far below 1e19", DropReason.NOT_FINITE)
    return samples


@np.errstate(all="ignore")
def _converted(body: Body, factor: float) -> Floats:
    samples = body.astype(_FLOAT, order="C")
    if factor != 1.0:
        samples *= factor
    return samples
