"""What does not change about a simulated machine."""

from dataclasses import dataclass

import numpy as np

from brinell.arrays import Doubles
from brinell.diagnosis.bearing import Orders

BEARING_6205 = Orders(bpfo=3.5848, bpfi=5.4152, bsf=2.3568)
_USABLE_BAND = 0.45  # of the sample rate: what a sensor's anti-alias filter lets through
_RING_DECAYS = 7.0  # time constants, after which a ring is 60 dB down


@dataclass(frozen=True, slots=True)
class Resonance:
    frequency: float  # Hz
    damping: float = 0.04  # share of critical damping
    gain: float = 1.0


@dataclass(frozen=True, slots=True)
class Rig:
    orders: Orders = BEARING_6205
    resonances: tuple[Resonance, ...] = (
        Resonance(700.0, gain=0.1),
        Resonance(2700.0, gain=0.7),
        Resonance(3600.0),
    )
    rpm: float = 1800.0  # rated speed
    level: float = 0.06  # RMS in g of the random vibration at rated speed and load
    harmonics: tuple[float, ...] = (0.02, 0.01, 0.006, 0.003)  # peak g at 1x, 2x, ... rated speed
    sensor_noise: float = 0.001  # RMS in g, which is all that is left at a standstill
    slip: float = 0.005  # share by which the cage lags its kinematic speed
    jitter: float = 0.01  # random spread of the time between impacts, as a share of it
    scatter: float = 0.2  # random spread of the strength of impacts
    load_zone: float = 0.5  # share of the circumference under load, above 0 and below 1

    @classmethod
    def random(
        cls, seed: int, rate: float, orders: Orders = BEARING_6205, rpm: float = 1800.0
    ) -> "Rig":
        """A plausible machine whose resonances a sensor at `rate` can see."""
        rng = np.random.default_rng(seed)
        resonances = tuple(
            Resonance(rate * rng.uniform(0.06, 0.42), rng.uniform(0.02, 0.1), rng.uniform(0.3, 1))
            for _ in range(rng.integers(1, 5))
        )
        return cls(
            orders=orders,
            resonances=resonances,
            rpm=rpm,
            harmonics=tuple(rng.uniform(0.005, 0.03) / order for order in range(1, 7)),
            slip=rng.uniform(0, 0.015),
            jitter=rng.uniform(0.003, 0.02),
            scatter=rng.uniform(0.1, 0.4),
            load_zone=rng.uniform(0.3, 0.7),
        )

    def ring(self, rate: float) -> Doubles:
        """The structure's response to one impact, as a sensor at `rate` sees it; unit energy."""
        modes = [mode for mode in self.resonances if mode.frequency < _USABLE_BAND * rate]
        if not modes:
            return np.ones(1)  # below its first resonance the structure passes the force on
        decays = [2 * np.pi * mode.frequency * mode.damping for mode in modes]
        time = np.arange(int(_RING_DECAYS / min(decays) * rate) + 2) / rate
        ring = np.zeros_like(time)
        for mode, decay in zip(modes, decays, strict=True):
            ring += mode.gain * np.exp(-decay * time) * np.sin(2 * np.pi * mode.frequency * time)
        return ring / np.linalg.norm(ring)
