"""Whether a stream's machine runs steadily. Bursts are too far apart to show that it does not."""

from brinell.ingest.frame import Continuity, Frame

RAMP = 0.015  # change of speed from one second to the next
START_UP = 10  # measurements
RAMPING = "the speed is changing"
_ROUNDING = 1.0  # rpm; a slow shaft's speed, sent as a whole number, jumps by this much


class Motion:
    def __init__(self) -> None:
        self.ramping = False
        self._rpm: float | None = None
        self._since_stop = START_UP + 1

    @property
    def unsteady(self) -> str | None:
        """Why a healthy machine may shake more than usual, as it does passing a resonance."""
        if self.ramping:
            return RAMPING
        return "the machine has just started" if self._since_stop <= START_UP else None

    def follow(self, measurement: Frame) -> None:
        before, now = self._rpm, measurement.rpm
        self._rpm = now
        self.ramping = (
            measurement.continuity is Continuity.CONTINUES
            and before is not None
            and now is not None
            and abs(now - before) > max(RAMP * before, _ROUNDING)
        )
        self._since_stop += START_UP + 1 if measurement.continuity is Continuity.BURST else 1

    def stop(self) -> None:
        self._since_stop = 0
