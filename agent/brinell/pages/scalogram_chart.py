"""The scalogram as an embedded picture."""

import base64
import struct
import zlib

import numpy as np
from numpy.typing import NDArray

from brinell.diagnosis.signal_state import FEWEST_SAMPLES
from brinell.ingest.frame import Frame
from brinell.pages.chart import Axis, Chart, Tick
from brinell.pages.signal_charts import around_peak, close_up, frequency_axis, time_axis
from brinell.signal.scalogram import COLUMN_STEP, FREQUENCIES, levels

MOST_COLUMNS = 2000
_DARKEST_SHARE = 0.3  # of the picture, so that the background noise recedes
_COLOURS = ((12, 10, 40), (72, 28, 120), (176, 56, 116), (246, 130, 70), (253, 244, 180))


def scalogram_chart(frame: Frame) -> Chart | None:
    """Of the stretch that the waveform shows, or its middle. None for a tiny frame."""
    if frame.length < FEWEST_SAMPLES:
        return None
    shown = around_peak(close_up(frame), MOST_COLUMNS * COLUMN_STEP)
    level = levels(shown.samples)[0]
    darkest = np.quantile(level, _DARKEST_SHARE)
    pixels = np.interp(level, (darkest, level.max() or 1), (0, 255)).astype(np.uint8)
    image = "data:image/png;base64," + base64.b64encode(_png(pixels)).decode()
    caption = "energy by time and frequency; brighter is stronger, and impacts are upright streaks"
    return Chart("Scalogram", caption, time_axis(shown), _row_axis(frame.rate), image=image)


def _row_axis(rate: float) -> Axis:
    """The rows are not evenly spaced in frequency."""
    rows = rate * FREQUENCIES[::-1]
    centres = (np.arange(len(rows)) + 0.5) / len(rows)
    ticks = (
        Tick(float(np.interp(share * rows[-1], rows, centres)), text)
        for share, text in frequency_axis(rows[-1]).ticks[1:]
    )
    return Axis(rows[0], rows[-1], tuple(ticks))


def _png(pixels: NDArray[np.uint8]) -> bytes:
    """Rows x columns of shades. The edge install has no imaging library."""
    height, width = pixels.shape
    stops = np.linspace(0, 255, len(_COLOURS))
    palette = np.transpose([np.interp(range(256), stops, rgb) for rgb in np.transpose(_COLOURS)])
    unfiltered = np.pad(pixels, ((0, 0), (1, 0)))
    chunks = (
        b"IHDR" + struct.pack(">2I5B", width, height, 8, 3, 0, 0, 0),
        b"PLTE" + palette.astype(np.uint8).tobytes(),
        b"IDAT" + zlib.compress(unfiltered.tobytes()),
        b"IEND",
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )
