"""Raw windows to a network's input. Training and serving run the very same objects.

A transform is its own settings, so the model card stores it whole. To add one, subclass
`Transform` and list it in `AnyTransform`.
"""

from abc import abstractmethod
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from brinell.arrays import Floats
from brinell.options import Options
from brinell.signal import fft
from brinell.signal.fingerprint import fingerprint
from brinell.signal.lines import lines
from brinell.signal.spectra import Spectra
from brinell.signal.vmd import mode_amplitudes
from brinell.signal.windows import standardise, tukey


class Transform(Options):
    batch_samples: ClassVar[int] = 1 << 15  # served at once; more would leave the cache

    @abstractmethod
    def __call__(self, windows: Floats, rate: float, rpm: Floats) -> Floats:
        """One row of features per window. `rpm` has a speed per window, NaN where unknown."""


class VmdScales(Transform):
    """The log spectrum of the summed VMD modes, max-pooled by each of `pools`, end to end."""

    name: Literal["vmd_scales"] = "vmd_scales"
    taper: float = Field(0.25, gt=0, le=1)  # the share of the window that fades in or out
    modes: int = Field(4, ge=1, le=32)
    penalty: float = Field(200.0, gt=0)
    iterations: int = Field(30, ge=1, le=1000)
    pools: tuple[Annotated[int, Field(ge=1)], ...] = Field((5, 2, 1), min_length=1, max_length=8)
    floor: float = Field(1e-3, gt=0, lt=1)  # of a pure tone's magnitude; maps to -1

    def __call__(self, windows: Floats, rate: float, rpm: Floats) -> Floats:
        bins = windows.shape[1] // 2
        tapered = standardise(windows) * tukey(windows.shape[1], self.taper)
        magnitude: Floats = np.abs(fft.rfft(tapered)[:, :bins]) * np.float32(2**0.5)
        modes = mode_amplitudes(magnitude, self.modes, self.penalty, self.iterations)
        magnitude = np.abs(modes.sum(axis=0))
        levels = 1 - np.log(magnitude + self.floor) * (2 / float(np.log(self.floor)))
        scales = [np.maximum.reduce([levels[:, i::n] for i in range(n)]) for n in self.pools]
        return np.concatenate(scales, axis=1, dtype=np.float32)


class Scalogram(Transform):
    """A 64 x 64 RGB image of the Morlet wavelet transform."""

    name: Literal["scalogram"] = "scalogram"

    def __call__(self, windows: Floats, rate: float, rpm: Floats) -> Floats:
        from brinell.signal.scalogram import scalogram  # PyWavelets is slow to import

        return scalogram(windows)


class Fingerprint(Transform):
    """The log spectrum and impulsiveness, then the envelope's rhythm in one of two places.

    The first place is for a known speed, and is on an order axis. The second is for an unknown
    one, and is on a frequency axis. The other place holds zeros. Then come the log of the speed's
    ratio to `stand_in_rpm`, and the spectral lines as they would lie at that speed.
    """

    batch_samples: ClassVar[int] = 1 << 18  # its network is small, and its calls are many

    name: Literal["fingerprint"] = "fingerprint"
    use_speed: bool = True
    use_lines: bool = True
    stand_in_rpm: float = Field(1800.0, gt=0)  # sets the frequency axis

    def __call__(self, windows: Floats, rate: float, rpm: Floats) -> Floats:
        known = np.isfinite(rpm) & (rpm > 0) & self.use_speed
        speeds: Floats = np.where(known, rpm, self.stand_in_rpm)
        spectra, paces = Spectra(windows), speeds / np.float32(self.stand_in_rpm)
        fixed, rhythm = fingerprint(spectra, speeds * (windows.shape[1] / rate / 60))
        by_order = rhythm * known[:, None]
        parts = [fixed, by_order, rhythm - by_order, np.log(paces)[:, None]]
        if self.use_lines:
            parts.append(lines(spectra, paces))
        return np.concatenate(parts, axis=1)


AnyTransform = Annotated[Fingerprint | Scalogram | VmdScales, Field(discriminator="name")]
