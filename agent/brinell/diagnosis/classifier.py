"""A model file at work: measurements in, a label and a confidence per channel out."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice, pairwise
from pathlib import Path
from typing import Self, TypeVar

import numpy as np
import onnxruntime

from brinell.arrays import Floats
from brinell.diagnosis.card import METADATA_KEY, Card
from brinell.diagnosis.verdict import UNKNOWN, Opinion, Refusal
from brinell.errors import BrinellError
from brinell.ingest.frame import Frame, Unit
from brinell.signal.resample import resample
from brinell.signal.windows import centred, cut_windows

INPUT = "features"
OUTPUTS = ("logits", "novelty")  # the second is optional
MAX_MODEL_BYTES = 1 << 30
RATE_TOLERANCE = 0.85  # sensors' clocks run up to 10% off their nominal rate
_FATAL_ONLY = 4
_EXTERNAL_WEIGHTS_FOLDER = "session.model_external_initializers_file_folder_path"

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Scores:
    """A network's outputs, a row per window."""

    logits: Floats
    novelty: Floats  # higher is less like the training data; zero if the graph has no such output

    def __getitem__(self, rows: slice) -> "Scores":
        return Scores(self.logits[rows], self.novelty[rows])

    def split(self, counts: list[int]) -> list["Scores"]:
        return [self[start:end] for start, end in pairwise([0, *accumulate(counts)])]


class Classifier:
    def __init__(self, model: bytes) -> None:
        self._session = _open_session(model)
        metadata = self._session.get_modelmeta().custom_metadata_map
        if METADATA_KEY not in metadata:
            raise BrinellError("it has no Brinell model card; make models with `brinell train`")
        self.card = Card.parse(metadata[METADATA_KEY])
        self._check_graph()

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            if path.stat().st_size > MAX_MODEL_BYTES:
                raise BrinellError(f"it is larger than {MAX_MODEL_BYTES >> 20} MiB")
            return cls(path.read_bytes())
        except OSError as error:
            raise BrinellError(f"cannot read the model {path}: {error.strerror}") from error
        except BrinellError as error:
            raise BrinellError(f"cannot use the model {path}: {error}") from error

    def classify(self, measurements: Sequence[Frame]) -> list[list[Opinion] | Refusal]:
        """An opinion on each channel of each measurement, or why the model cannot give one."""
        return self._by_channel(measurements, self._pool)

    def score(self, measurements: Sequence[Frame]) -> list[list[Scores] | Refusal]:
        """The scores of every window, by measurement and channel."""
        return self._by_channel(measurements, Scores.split)

    def score_windows(self, windows: Floats, rpm: Floats) -> Scores:
        """Raw windows at the card's rate through the transform and the graph."""
        count = math.ceil(windows.size / self.card.transform.batch_samples)
        size = math.ceil(len(windows) / count)
        batches = [
            self._run(windows[start : start + size], rpm[start : start + size])
            for start in range(0, len(windows), size)
        ]
        logits, *novelty = (np.concatenate(output) for output in zip(*batches, strict=True))
        return Scores(logits, novelty[0] if novelty else np.zeros(len(logits), np.float32))

    def opinion(self, scores: Scores) -> Opinion:
        """Pool the windows of one channel of one measurement."""
        (opinion,) = self._pool(scores, [len(scores.logits)])
        return opinion

    def _by_channel(
        self, measurements: Sequence[Frame], finish: Callable[[Scores, list[int]], Iterable[T]]
    ) -> list[list[T] | Refusal]:
        """All windows share one batch. `finish` is told how many of them each channel has."""
        cuts = [self._cut(measurement) for measurement in measurements]
        windows: list[Floats] = []
        speeds: list[float] = []
        for cut, measurement in zip(cuts, measurements, strict=True):
            if not isinstance(cut, Refusal):
                windows.append(cut.reshape(-1, self.card.window))
                speeds += [measurement.rpm or np.nan] * len(windows[-1])
        if not windows:
            return [cut for cut in cuts if isinstance(cut, Refusal)]
        scores = self.score_windows(np.concatenate(windows), np.array(speeds, np.float32))
        shapes = (cut.shape for cut in cuts if not isinstance(cut, Refusal))
        counts = [count for channels, count, _ in shapes for _ in range(channels)]
        results = iter(finish(scores, counts))
        return [
            cut if isinstance(cut, Refusal) else list(islice(results, len(cut))) for cut in cuts
        ]

    def _pool(self, scores: Scores, counts: list[int]) -> Iterator[Opinion]:
        """An opinion on each run of `counts` windows."""
        card, calibration = self.card, self.card.calibration
        logits = scores.logits / calibration.temperature
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        odds /= odds.sum(axis=1, keepdims=True)
        starts = [0, *accumulate(counts[:-1])]
        shares, novelties = np.add.reduceat(odds, starts), np.add.reduceat(scores.novelty, starts)
        for run, (count, best) in enumerate(
            zip(counts, shares.argmax(axis=1).tolist(), strict=True)
        ):
            share, limit = shares.item(run, best) / count, calibration.max_novelty
            excess = -math.inf if limit is None else novelties.item(run) / count - limit
            if excess <= 0 and share >= calibration.min_confidence:
                # Novelty is in log odds, so a signal that is barely familiar is never a sure one.
                label, confidence = card.labels[best], share / (1 + math.exp(excess))
                yield Opinion(label, confidence, card.labels, card.is_simulated(label))
            else:
                yield Opinion(UNKNOWN, 0.0, card.labels)

    def _run(self, windows: Floats, rpm: Floats) -> list[Floats]:
        features = self.card.transform(windows, self.card.sample_rate, rpm)
        return list(self._session.run(None, {INPUT: features}))

    def _cut(self, measurement: Frame) -> Floats | Refusal:
        card = self.card
        if (measurement.unit is Unit.MM_PER_S) != card.velocity:
            wanted = "velocity" if card.velocity else "acceleration"
            return Refusal(f"the model was trained on {wanted}, and this signal is not")
        if measurement.rate < card.lowest_rate * RATE_TOLERANCE:
            return Refusal(
                f"the model needs sampling at {card.lowest_rate:g} Hz or more, "
                f"not {measurement.rate:g} Hz"
            )
        samples = centred(measurement.samples)
        windows = cut_windows(resample(samples, measurement.rate, card.sample_rate), card.window)
        if not windows.size:
            return Refusal(
                f"the model needs {card.seconds:.3g} s of signal, not {measurement.duration:.3g} s"
            )
        return windows

    def _check_graph(self) -> None:
        """Fail on loading, not on the first measurement, if the card and the graph disagree."""
        silence = np.zeros((2, self.card.window), np.float32)
        try:
            scores = self.score_windows(silence, np.full(2, np.nan, np.float32))
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise BrinellError("its graph does not take the input its card describes") from error
        if scores.logits.shape != (2, len(self.card.labels)) or scores.novelty.shape != (2,):
            raise BrinellError("its graph does not give one score for each label on its card")


def _open_session(model: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = _FATAL_ONLY
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # Otherwise a graph can name files in the working directory as its weights.
    options.add_session_config_entry(_EXTERNAL_WEIGHTS_FOLDER, os.devnull)
    try:
        return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise BrinellError(
            f"it is not a complete, self-contained ONNX file ({str(error).strip()[:200]})"
        ) from error
