"""What can be said of channels without any history. Like channels are worked on together."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from msgspec import Struct

from brinell.arrays import Doubles
from brinell.batching import map_alike
from brinell.diagnosis.features import feature_levels
from brinell.diagnosis.lines import Comb
from brinell.diagnosis.modulation import Modulation, demodulate
from brinell.diagnosis.signal_state import find_flaw, is_clipped
from brinell.ingest.frame import Frame, Unit
from brinell.signal.indicators import (
    background_levels,
    indicators,
    velocities_rms,
    velocity_bottom,
)
from brinell.signal.spectrum import Spectra, Spectrum


class Reading(Struct, frozen=True):
    """One channel of one measurement."""

    name: str
    spectrum: Spectrum
    indicators: dict[str, float]
    levels: Doubles  # its features, but for what a model makes of it
    velocity: float  # on an unknown scale if the unit is
    background: float  # the level between knocks and impacts
    flaw: str | None
    clipped: bool
    modulation: Modulation | str  # or why the bearing cannot be judged


class _Channel(NamedTuple):
    measurement: Frame
    row: int
    comb: Comb | None


def read(measurements: Sequence[tuple[Frame, Comb | None]]) -> list[list[Reading]]:
    """Each measurement's channels, given its bearing's comb if the fault orders are set."""
    channels = [
        _Channel(measurement, row, comb)
        for measurement, comb in measurements
        for row in range(len(measurement.samples))
    ]
    readings = iter(map_alike(_read_alike, channels, _kind))
    return [list(islice(readings, len(measurement.samples))) for measurement, _ in measurements]


def _kind(channel: _Channel) -> tuple[int, float, Unit | None, float]:
    measurement = channel.measurement
    return measurement.length, measurement.rate, measurement.unit, velocity_bottom(measurement.rpm)


def _read_alike(channels: list[_Channel]) -> Iterator[Reading]:
    _, rate, unit, bottom = _kind(channels[0])
    raw = [measurement.samples[row] for measurement, row, _ in channels]
    spectra = Spectra.of(raw, rate)
    figures, backgrounds = indicators(spectra), background_levels(spectra)
    velocities = velocities_rms(spectra, unit, bottom)
    levels = feature_levels(spectra, figures, velocities)
    for index, spectrum in enumerate(spectra):
        measurement, row, comb = channels[index]
        flaw, velocity = find_flaw(spectrum, measurement.rpm), velocities.item(index)
        if unit and not flaw:
            figures[index]["velocity_rms"] = velocity
        yield Reading(
            name=measurement.channels[row],
            spectrum=spectrum,
            indicators=figures[index],
            levels=levels[index],
            velocity=velocity,
            background=backgrounds.item(index),
            flaw=flaw,
            clipped=bool(spectrum.peak) and is_clipped(raw[index], spectrum.rails),
            modulation=flaw or demodulate(spectrum, measurement, comb),
        )
