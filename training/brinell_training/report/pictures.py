"""The report's pictures, as data URLs. Labels stay in the page, where any script is legible."""

import base64
import io
from dataclasses import dataclass

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from sklearn.manifold import TSNE

from brinell.arrays import Floats
from brinell_training.dataset import Samples

REAL_COLOUR, GENERATED_COLOUR = "#1f6fb2", "#c8551b"
_EXAMPLES = 4
_PERPLEXITY = 30
_TSNE_ITERATIONS = 400
_DPI = 110


@dataclass(frozen=True)
class Map:
    picture: str
    legend: list[tuple[str, str]]  # label, colour


def side_by_side(real: Floats, generated: Floats) -> str:
    """A few samples of one class: real on the left, generated on the right."""
    figure = Figure((8, 1.1))
    panels = figure.subplots(1, 2, gridspec_kw={"left": 0, "right": 1, "wspace": 0.04})
    low, high = float(real.min()), float(real.max()) + 1e-6
    for axes, samples, colour in zip(
        panels, (real, generated), (REAL_COLOUR, GENERATED_COLOUR), strict=True
    ):
        examples = samples[np.linspace(0, len(samples) - 1, _EXAMPLES, dtype=int)]
        scaled = (examples - low) / (high - low)
        axes.set_axis_off()
        if examples.ndim == 2:
            axes.plot(scaled.T, color=colour, linewidth=0.6, alpha=0.6)
            axes.set(ylim=(-0.1, 1.1), xmargin=0)
        else:
            gaps = [(0, 0)] * (scaled.ndim - 1) + [(0, 2)]
            strip = np.concatenate(np.pad(scaled, gaps, constant_values=1), axis=-1).clip(0, 1)
            image = strip.transpose(1, 2, 0) if strip.ndim == 3 else strip
            axes.imshow(image, aspect="auto", vmin=0, vmax=1)
    return _data_url(figure)


def tsne_map(real: Samples, generated: Samples, labels: tuple[str, ...]) -> Map:
    both = real + generated
    perplexity = min(_PERPLEXITY, len(both) / 3)
    tsne = TSNE(perplexity=perplexity, max_iter=_TSNE_ITERATIONS, init="random", random_state=0)
    x, y = tsne.fit_transform(both.features).T
    classes, ranks = np.unique(both.labels, return_inverse=True)
    palette = (
        colormaps["tab10"] if len(classes) <= 10 else colormaps["turbo"].resampled(len(classes))
    )
    colours = [to_hex(palette(rank)) for rank in ranks]
    figure = Figure((8, 4.5))
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    count = len(real)
    axes.scatter(x[:count], y[:count], s=26, facecolors="none", edgecolors=colours[:count])
    axes.scatter(x[count:], y[count:], s=18, c=colours[count:], marker="x", linewidths=0.8)
    legend = [(labels[label], to_hex(palette(rank))) for rank, label in enumerate(classes)]
    return Map(_data_url(figure), legend)


def _data_url(figure: Figure) -> str:
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=_DPI, metadata={"Software": None})
    return f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
