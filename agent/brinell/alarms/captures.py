"""Captured waveforms as a training set."""

import io
from collections.abc import Iterator, Mapping
from pathlib import Path

import soundfile

from brinell.alarms.history import Capture, Cause, History
from brinell.diagnosis.verdict import NORMAL
from brinell.errors import BrinellError
from brinell.ingest.frame import Continuity, Frame
from brinell.ingest.manifest import write_manifest
from brinell.ingest.segmenter import join


def training_label(capture: Capture) -> str | None:
    """A user's label, or `normal` for a sample that the agent found healthy."""
    return capture.label or (NORMAL if capture.cause is Cause.HEALTHY else None)


def export_captures(
    history: History,
    captures: list[Capture],
    orders: Mapping[str, Mapping[str, float]],
    folder: Path,
) -> Path:
    """Write WAV files and their manifest. `orders` has each sensor's known fault orders."""
    manifest = folder / "manifest.csv"
    if manifest.exists():
        raise BrinellError(f"{manifest} exists already; choose another folder")
    rows: list[dict[str, object]] = []
    for capture in filter(training_label, captures):
        folder.mkdir(parents=True, exist_ok=True)
        for number, (frame, row) in enumerate(_waveforms(history, capture), 1):
            name = f"{capture.id}-{number}.wav"
            wav = io.BytesIO()  # given a path, soundfile waits for the disk after each file
            soundfile.write(wav, frame.samples[row], round(frame.rate), "FLOAT", format="WAV")
            (folder / name).write_bytes(wav.getvalue())
            rows.append(
                {
                    "path": name,
                    "label": training_label(capture),
                    "unit": frame.unit,
                    "rpm": frame.rpm,
                    **orders.get(capture.sensor, {}),
                    "bearing": capture.sensor,
                    "axis": frame.channels[row],
                    "labelled_by": "user" if capture.label else "model",
                }
            )
    if not rows:
        raise BrinellError("no capture has a label yet; give one with `brinell captures label`")
    write_manifest(manifest, rows)
    return manifest


def _waveforms(history: History, capture: Capture) -> Iterator[tuple[Frame, int]]:
    """Each unbroken stretch with a channel's row. A fault may show on its alarm's channel only."""
    stretches: list[list[Frame]] = []
    for frame in history.waveforms(capture.id):
        if not stretches or frame.continuity is not Continuity.CONTINUES:
            stretches.append([])
        stretches[-1].append(frame)
    healthy = (training_label(capture) or "").casefold() == NORMAL
    for stretch in stretches:
        frame = join(stretch, Continuity.START)
        for row, channel in enumerate(frame.channels):
            if healthy or channel == capture.channel or capture.channel not in frame.channels:
                yield frame, row
