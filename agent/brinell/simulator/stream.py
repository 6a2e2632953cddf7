"""A simulated machine's vibration, block after block."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from brinell.arrays import Doubles, Floats
from brinell.diagnosis.bearing import Part
from brinell.errors import BrinellError
from brinell.ingest.frame import Continuity, Frame, Unit
from brinell.signal.fft import fast_size
from brinell.simulator.defect import Defect
from brinell.simulator.rig import Rig

# Severity by part: the RMS that the defect adds, as a multiple of the healthy random vibration.
# 0.3 is faint, 1 is clear and 5 is severe.
Faults = Mapping[Part, float] | Mapping[str, float]

_PULSE_TAPS = 16  # an impact falls between samples, so it is drawn as a band-limited pulse
_RESONANT_SHARE = 0.5  # of the healthy random vibration's power; the rest is broadband


class Simulator:
    """Impacts and rolling noise ring the rig's resonances, over shaft harmonics and noise.

    Blocks join without a seam. At a steady speed and load, how the stream is cut into blocks
    does not change it.
    """

    def __init__(self, rig: Rig, rate: float, seed: int = 0) -> None:
        self.rig, self.rate = rig, rate
        rng = np.random.default_rng(seed)
        self._noise, *streams = rng.spawn(1 + len(Part))
        self._defects = {
            part: Defect(part, rig, stream)
            for part, stream in zip(Part, streams, strict=True)
            if part in rig.orders.strikes
        }
        self._phases = rng.uniform(0, 2 * np.pi, len(rig.harmonics))
        self._ring = rig.ring(rate)
        self._tail = np.zeros(len(self._ring) + _PULSE_TAPS)
        self._turns = 0.0
        self._sent = 0
        self._state: tuple[float, float] | None = None  # speed and load

    def stream(
        self,
        seconds: float,
        faults: Faults | None = None,
        rpm: float | None = None,
        load: float = 1.0,
    ) -> Frame:
        """The next block, over which speed and load glide to these values (default: rated)."""
        count = max(1, round(seconds * self.rate))
        target = (self.rig.rpm if rpm is None else rpm, load)
        start = self._state or target
        speeds, loads = np.linspace(start, target, count + 1)[1:].T
        continuity = Continuity.CONTINUES if self._state else Continuity.START
        samples = self._vibrate(speeds, loads, faults or {})
        time = self._sent / self.rate
        self._state, self._sent = target, self._sent + count
        rpm = (start[0] + target[0]) / 2
        return Frame(samples[None], self.rate, time, Unit.G, rpm, continuity=continuity)

    def burst(
        self,
        seconds: float,
        faults: Faults | None = None,
        rpm: float | None = None,
        load: float = 1.0,
    ) -> Frame:
        """A capture that stands alone, taken once speed and load have settled."""
        self._state = None
        self._tail[:] = 0
        return replace(self.stream(seconds, faults, rpm, load), continuity=Continuity.BURST)

    def _turn(self, speeds: Doubles) -> Doubles:
        """Shaft angle in turns at each sample, and after the last."""
        turns: Doubles = self._turns + np.append(0, np.cumsum(speeds)) / (60 * self.rate)
        self._turns = turns[-1]
        return turns

    def _vibrate(self, speeds: Doubles, loads: Doubles, faults: Faults) -> Floats:
        rig, count = self.rig, len(speeds)
        turns = self._turn(speeds)
        pace = speeds / rig.rpm
        level = rig.level * pace * np.sqrt((1 + loads) / 2)
        rolling, broadband = self._noise.standard_normal((count, 2), dtype=np.float32).T

        force = self._strike(turns, level, speeds, faults)
        force[:count] += np.sqrt(_RESONANT_SHARE) * level * rolling
        samples = self._resonate(force, count)
        samples += np.sqrt((1 - _RESONANT_SHARE) * level**2 + rig.sensor_noise**2) * broadband

        angle = (2 * np.pi * (turns[:-1] % 1)).astype(np.float32)
        for order, (peak, phase) in enumerate(zip(rig.harmonics, self._phases, strict=True), 1):
            if order * speeds.max() / 60 < self.rate / 2:
                samples += peak * pace**2 * np.sin(order * angle + np.float32(phase))
        return samples.astype(np.float32)

    def _strike(self, turns: Doubles, level: Doubles, speeds: Doubles, faults: Faults) -> Doubles:
        force = np.zeros(len(speeds) + _PULSE_TAPS)
        severities = {str(part): severity for part, severity in faults.items()}
        if unknown := severities.keys() - self._defects.keys():
            raise BrinellError(f"cannot simulate {', '.join(sorted(unknown))}: no such fault order")
        for part, defect in self._defects.items():
            at_turns, strengths = defect.strike_until(turns[-1])
            if not severities.get(part):
                continue
            times = np.interp(at_turns, turns, np.arange(len(turns)))
            first = np.minimum(times.astype(int), len(level) - 1)
            spacing = self.rate * 60 / (np.maximum(speeds[first], 1) * defect.order)
            strengths = strengths * severities[part] * level[first] * np.sqrt(spacing)
            taps = first[:, None] + np.arange(_PULSE_TAPS)
            offsets = taps - times[:, None] - (_PULSE_TAPS / 2 - 1)
            pulses = np.sinc(offsets) * np.cos(np.pi * offsets / _PULSE_TAPS) ** 2
            np.add.at(force, taps, strengths[:, None] * pulses)
        return force

    def _resonate(self, force: Doubles, count: int) -> Doubles:
        length = len(force) + len(self._ring)
        size = fast_size(length)
        spectrum = np.fft.rfft(force, size) * np.fft.rfft(self._ring, size)
        response = np.fft.irfft(spectrum, size)[:length]
        response[: len(self._tail)] += self._tail
        self._tail = response[count:].copy()
        return np.asarray(response[:count])
