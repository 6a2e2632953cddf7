"""Each paper's pipeline as one would first write it, against the compact size in the agent.

Run `python -m tests.benchmarks.published`. The weights are untrained, which costs the same.
"""

import tempfile
import time
from pathlib import Path

import numpy as np
import onnxruntime
import pywt

from brinell.diagnosis.card import Card
from brinell.diagnosis.classifier import INPUT, Classifier
from brinell.ingest.frame import Frame
from brinell.signal import scalogram
from brinell.signal.windows import cut_windows, standardise
from brinell_export.model import export_model
from brinell_training.methods import find_method
from brinell_training.options import RunOptions
from tests.support.plain_vmd import plain_vmd

RATE = 12_000
LABELS = ("normal", *(f"fault_{number}" for number in range(1, 10)))
SECOND = np.random.default_rng(0).normal(size=RATE).astype(np.float32)
ROUNDS = 7


def published_scalogram():
    """A function from samples to logits: `pywt.cwt` on each window, then the published network."""
    # The usual Morlet and PyWavelets' default precision, which are the cheapest way to call it.
    wavelet = "cmor1.5-1.0"
    scales = pywt.frequency2scale(wavelet, scalogram.FREQUENCIES)
    columns = list(scalogram.column_positions(scalogram.WINDOW))

    def image(window):
        magnitude = np.abs(pywt.cwt(window, scales, wavelet)[0])[:, columns]
        return scalogram.paint(magnitude[None] / magnitude.max())[0]

    return _pipeline("scalogram", image)


def published_multiscale():
    """A function from samples to logits: plain VMD of each window, then the published network."""
    vmd = _method("multiscale", "published").transform

    def scales(window):
        modes = plain_vmd(window, vmd.modes, vmd.penalty, vmd.iterations)
        spectrum = np.log(np.abs(modes.sum(axis=0)) + vmd.floor)
        return np.concatenate([spectrum.reshape(-1, pool).max(axis=1) for pool in vmd.pools])

    return _pipeline("multiscale", scales)


PUBLISHED = {"scalogram": published_scalogram, "multiscale": published_multiscale}


def untrained_model(name, size):
    """The bytes of a model file, as `brinell train` would export it."""
    method = _method(name, size)
    card = Card(
        labels=LABELS,
        sample_rate=RATE,
        window=method.window,
        transform=method.transform,
        method=name,
        augmenter="none",
        generated_samples=0,
        lowest_rate=RATE,
    )
    windows, rpm = cut_windows(SECOND[None], method.window)[0, :2], np.full(2, np.nan, np.float32)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.onnx"
        export_model(method.network(len(LABELS)), card, windows, rpm, path)
        return path.read_bytes()


def _method(name, size):
    return find_method(RunOptions(method=name, size=size))


def _pipeline(name, transform):
    """The network takes a second's windows as one batch, on one thread, as it does in the agent."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(untrained_model(name, "published"), options)
    length = _method(name, "published").window

    def logits(samples):
        windows = standardise(cut_windows(samples[None], length)[0])
        features = np.array([transform(window) for window in windows], np.float32)
        return session.run(None, {INPUT: features})[0]

    return logits


def _cpu_seconds(job, argument, repeats):
    started = time.process_time()
    for _ in range(repeats):
        job(argument)
    return (time.process_time() - started) / repeats


def main():
    for name, build in PUBLISHED.items():
        published, compact = build(), Classifier(untrained_model(name, "compact"))
        rounds = [
            (
                _cpu_seconds(published, SECOND, 1),
                _cpu_seconds(compact.classify, [Frame(SECOND[None], RATE)], 20),
            )
            for _ in range(ROUNDS)
        ]
        theirs, ours = np.median(rounds, axis=0) * 1e3
        print(
            f"{name}: {theirs:.0f} ms of CPU per second of signal as published, "
            f"{ours:.2f} ms compact: {theirs / ours:.0f} times cheaper",
            flush=True,
        )


if __name__ == "__main__":
    main()
