"""One channel of a measurement as a waveform, a spectrum and an envelope spectrum."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from brinell.diagnosis.bearing import Orders, Part
from brinell.diagnosis.envelope_view import Mark, envelope_view
from brinell.diagnosis.evidence import CLEAR_DEPTH
from brinell.diagnosis.modulation import REVOLUTIONS
from brinell.diagnosis.signal_state import FEWEST_SAMPLES
from brinell.ingest.frame import Frame
from brinell.pages.chart import Axis, Chart, Marker, trace
from brinell.pages.words import figure
from brinell.signal.spectrum import Spectrum

MOST_SAMPLES = 2**19  # of a long burst, which bounds the work for one page
CLOSE_UP_REVOLUTIONS = 12
CLOSE_UP_SECONDS = 0.5  # when the speed is not known
_HANN_BANDWIDTH = 1.5  # bins over which the window spreads a tone's power
_ABBREVIATIONS = {
    Part.INNER_RACE: "BPFI",
    Part.OUTER_RACE: "BPFO",
    Part.BALL: "2\N{MULTIPLICATION SIGN}BSF",
}


def one_channel(frame: Frame, name: str) -> Frame:
    """The channel of this name, or else the first."""
    index = frame.channels.index(name) if name in frame.channels else 0
    samples = frame.samples[index : index + 1]
    return around_peak(replace(frame, samples=samples, channels=(frame.channels[index],)))


def around_peak(frame: Frame, length: int = MOST_SAMPLES) -> Frame:
    """At most `length` samples of a one-channel frame, with its largest swing among them."""
    samples = frame.samples[0]
    middle = samples.mean(dtype=np.float64)
    peak = max(samples.argmin(), samples.argmax(), key=lambda index: abs(samples[index] - middle))
    start = max(min(int(peak) - length // 2, frame.length - length), 0)
    excerpt = frame.samples[:, start : start + length]
    return replace(frame, samples=excerpt, time=frame.time + start / frame.rate)


def close_up(frame: Frame) -> Frame:
    """Short enough for single impacts to show."""
    seconds = CLOSE_UP_REVOLUTIONS * 60 / frame.rpm if frame.rpm else CLOSE_UP_SECONDS
    return around_peak(frame, max(round(min(seconds, frame.duration) * frame.rate), FEWEST_SAMPLES))


def time_axis(frame: Frame) -> Axis:
    unit, seconds = ("ms", 1e-3) if frame.duration < 1 else ("s", 1.0)
    return Axis.across(0, frame.duration, unit, seconds)


def frequency_axis(highest: float) -> Axis:
    unit, hertz = ("kHz", 1e3) if highest >= 3000 else ("Hz", 1.0)
    return Axis.across(0, highest, unit, hertz)


def waveform(frame: Frame) -> Chart:
    shown = close_up(frame)
    values = shown.samples[0] - frame.samples[0].mean(dtype=np.float64)
    x, y = time_axis(shown), Axis.up_to(np.abs(values).max(), mirrored=True)
    caption = f"{frame.unit or 'raw'}, offset removed"
    if shown.length < frame.length:
        caption += f" · {figure(shown.duration)} of {figure(frame.duration)} s, around the peak"
    return Chart(
        "Waveform", caption, x, y, trace(x, np.arange(len(values)) / frame.rate, y, values)
    )


def spectrum(frame: Frame) -> Chart:
    whole = Spectrum.of(frame.samples[0], frame.rate)
    levels = whole.peak * np.sqrt(_HANN_BANDWIDTH * whole.power.astype(np.float64))
    frequencies = whole.resolution * np.arange(len(levels), dtype=np.float64)
    x, y = frequency_axis(frame.rate / 2), Axis.up_to(levels.max())
    caption = f"{frame.unit or 'raw'} RMS"
    if whole.peak:
        caption += f" · highest line at {figure(frequencies[levels.argmax()])} Hz"
    return Chart("Spectrum", caption, x, y, trace(x, frequencies, y, levels))


def envelope(frame: Frame, orders: Orders, found: Collection[str]) -> Chart | None:
    """The parts in `found` stand out. None for a flat or tiny frame."""
    view = envelope_view(frame, orders)
    if view is None:
        return None
    frequencies, depths = view.frequencies.astype(np.float64), view.depths.astype(np.float64)
    # On a scale that fitted it, a healthy bearing's noise would look like peaks.
    x, y = frequency_axis(frequencies[-1]), Axis.up_to(max(depths.max(), 2 * CLEAR_DEPTH))
    parts = list(orders.strikes)
    markers = tuple(
        Marker(
            x.share(mark.frequency),
            _name(mark),
            mark.part,
            parts.index(mark.part),
            mark.part in found,
        )
        for mark in view.marks
    )
    notes = [f"depth of modulation in {view.band[0]:,.0f} to {view.band[1]:,.0f} Hz"]
    notes += [
        f"{mark.part.words} {figure(mark.frequency)} Hz"
        for mark in view.marks
        if mark.harmonic == 1
    ]
    if not markers:
        notes.append(f"no fault frequencies: {_why_unmarked(frame, orders)}")
    elif frame.duration * (frame.rpm or 0) / 60 < REVOLUTIONS:
        notes.append("too few revolutions in this one measurement for sharp lines")
    path = trace(x, frequencies, y, depths)
    return Chart("Envelope spectrum", " · ".join(notes), x, y, path, markers=markers)


def _name(mark: Mark) -> str:
    if mark.harmonic == 1:
        return _ABBREVIATIONS[mark.part]
    return f"{mark.harmonic}\N{MULTIPLICATION SIGN}"


def _why_unmarked(frame: Frame, orders: Orders) -> str:
    if not orders.strikes:
        return "the bearing's fault orders are not given"
    if frame.rpm is None:
        return "the shaft speed is not known"
    return "the sample rate is too low for them" if frame.rpm else "the shaft stands still"
