import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from brinell.cli.evaluate import evaluate as evaluate_command
from brinell.diagnosis.classifier import Classifier
from brinell.diagnosis.evaluation import Confusion, evaluate
from brinell.errors import BrinellError
from brinell.ingest.manifest import read_manifest
from tests.support.models import tone_card, tone_model, write_tones

MODEL = tone_model(tone_card().model_dump_json())


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1))
def test_scores_are_scikit_learns(pairs):
    truth, predicted = np.array(pairs).T
    confusion = Confusion.of(tuple("abcd"), truth, predicted)
    precision, recall, *_ = metrics.precision_recall_fscore_support(
        truth, predicted, labels=np.unique(truth), average="macro", zero_division=0
    )
    assert confusion.balanced_accuracy == pytest.approx(recall)
    assert confusion.mean_precision == pytest.approx(precision)


def test_classes_count_equally_and_a_foreign_one_scores_nothing(tmp_path, caplog):
    rows = [{"label": "normal", "seconds": 3}, {"label": "gear", "seconds": 1}]
    normal, gear = read_manifest(write_tones(tmp_path, rows))
    entries = [normal, replace(gear, label="GEAR"), replace(gear, label="belt")]
    result = evaluate(Classifier(MODEL), entries)
    assert result.confusion.support.tolist() == [90, 30, 0, 30]
    assert result.confusion.balanced_accuracy == pytest.approx(2 / 3)
    assert "belt" in caplog.text


def test_refused_measurements_are_unknown_and_all_refused_is_an_error(tmp_path):
    rows = [{"label": "normal", "seconds": 3}, {"label": "gear", "seconds": 1, "rate": 5000}]
    entries = read_manifest(write_tones(tmp_path, rows))
    assert evaluate(Classifier(MODEL), entries).unknown_share == 0.25
    with pytest.raises(BrinellError, match="none of these"):
        evaluate(Classifier(MODEL), entries[1:])


def test_the_command_prints_json_or_a_table(tmp_path, capsys):
    (tmp_path / "model.onnx").write_bytes(MODEL)
    manifest = write_tones(tmp_path, [{"label": "pump", "seconds": 0.5, "rate": 48_000}])
    evaluate_command(tmp_path / "model.onnx", manifest, as_json=True)
    printed = json.loads(capsys.readouterr().out)
    assert (printed["balanced_accuracy"], printed["unknown_share"]) == (1, 0)
    assert printed["windows"] == 15
    evaluate_command(tmp_path / "model.onnx", manifest)
    assert "pump        15     100.0%  100.0%" in capsys.readouterr().out
