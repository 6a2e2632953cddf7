"""A network and its card to one ONNX file, checked by the agent's own classifier."""

import copy
import logging
import warnings
from pathlib import Path

import numpy as np
import torch
from torch import nn

from brinell.arrays import Floats
from brinell.diagnosis.card import METADATA_KEY, Card
from brinell.diagnosis.classifier import INPUT, OUTPUTS, Classifier, Scores
from brinell.diagnosis.verdict import Refusal
from brinell.errors import BrinellError
from brinell.ingest.frame import Frame, Unit
from brinell_export.files import replacing
from brinell_export.scoring import network_outputs, score_features

OPSET = 18
TOLERANCE = 2e-3  # absolute and relative; float32 sums in another order differ far less


def export_model(network: nn.Module, card: Card, windows: Floats, rpm: Floats, path: Path) -> None:
    """Write `path`, but only if the agent gives torch's scores for these raw `windows`."""
    network = copy.deepcopy(network).cpu().eval()
    features = card.transform(windows, card.sample_rate, rpm)
    model = _convert(network, card, torch.from_numpy(features[:2]))
    _verify(Classifier(model), windows, rpm, score_features(network, features))
    with replacing(path) as file:
        file.write(model)


def _convert(network: nn.Module, card: Card, example: torch.Tensor) -> bytes:
    # The exporter's remarks are about its own insides; `_verify` judges the result.
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network,
            (example,),
            input_names=[INPUT],
            output_names=OUTPUTS[: len(network_outputs(network, example))],
            dynamic_shapes=({0: "batch"},),
            opset_version=OPSET,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    for node in model.graph.node:
        del node.metadata_props[:]  # stack traces, with the paths of the training machine
    model.metadata_props.add(key=METADATA_KEY, value=card.model_dump_json())
    return bytes(model.SerializeToString())


def _verify(classifier: Classifier, windows: Floats, rpm: Floats, expected: Scores) -> None:
    card = classifier.card
    unit = Unit.MM_PER_S if card.velocity else None
    frames = [
        Frame(window[None], card.sample_rate, unit=unit, rpm=None if np.isnan(speed) else speed)
        for window, speed in zip(windows, rpm.tolist(), strict=True)
    ]
    # Together and alone, since an exporter can freeze the batch size that it was shown.
    for batch in (frames, frames[:1]):
        for row, served in enumerate(classifier.score(batch)):
            if isinstance(served, Refusal) or not _agree(served[0], expected[row : row + 1]):
                raise BrinellError(
                    "export failed: the agent's classifier does not reproduce the trained "
                    "network's scores, so no model was written"
                )


def _agree(served: Scores, expected: Scores) -> bool:
    pairs = ((served.logits, expected.logits), (served.novelty, expected.novelty))
    return all(np.allclose(ours, theirs, TOLERANCE, TOLERANCE) for ours, theirs in pairs)
