"""Small datasets and models for tests. Each class is a tone in noise."""

import numpy as np
import onnx
import soundfile
from onnx import TensorProto, helper, numpy_helper

from brinell.diagnosis.card import METADATA_KEY, Card
from brinell.diagnosis.transforms import VmdScales
from brinell.ingest.manifest import write_manifest

RATE = 12_000
WINDOW = 400
TONES = {"normal": 600, "gear": 1800, "pump": 3600}  # Hz


def tone(label, seconds, rate=RATE, seed=0):
    time = np.arange(round(seconds * rate)) / rate
    noise = np.random.default_rng([seed, TONES[label]]).normal(0, 0.3, len(time))
    return (np.sin(2 * np.pi * TONES[label] * time) + noise).astype(np.float32)


def write_tones(folder, rows, name="manifest.csv"):
    """Write a WAV for each row of `label`, `seconds`, `rate` and other columns, and a manifest."""
    written = []
    for seed, row in enumerate(rows):
        rate, path = row.get("rate", RATE), f"{name}-{seed}.wav"
        soundfile.write(
            folder / path, tone(row["label"], row["seconds"], rate, seed), rate, "FLOAT"
        )
        written.append({"path": path, **row})
    write_manifest(folder / name, written)
    return folder / name


def tone_card(**changes):
    fields = {
        "labels": tuple(TONES),
        "sample_rate": RATE,
        "window": WINDOW,
        "transform": VmdScales(pools=(1,)),
        "method": "test",
        "augmenter": "none",
        "generated_samples": 0,
        "lowest_rate": RATE,
    }
    return Card(**fields | changes)


def tone_model(card_json):
    """An ONNX file, made without torch, whose score for a class is the level of its tone."""
    weights = np.zeros((WINDOW // 2, len(TONES)), np.float32)
    for column, frequency in enumerate(TONES.values()):
        weights[frequency * WINDOW // RATE, column] = 10
    graph = helper.make_graph(
        [helper.make_node("MatMul", ["features", "weights"], ["logits"])],
        "tones",
        [helper.make_tensor_value_info("features", TensorProto.FLOAT, ["batch", WINDOW // 2])],
        [helper.make_tensor_value_info("logits", TensorProto.FLOAT, ["batch", len(TONES)])],
        [numpy_helper.from_array(weights, "weights")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=10)
    if card_json is not None:
        onnx.helper.set_model_props(model, {METADATA_KEY: card_json})
    return model.SerializeToString()
