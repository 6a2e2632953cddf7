import numpy as np
import onnx
import pytest
import torch
from torch import nn

from brinell.diagnosis.classifier import Classifier
from brinell.errors import BrinellError
from brinell_export.files import replacing
from brinell_export.model import export_model
from brinell_export.scoring import score_features
from tests.support.models import WINDOW, tone, tone_card

WINDOWS = tone("gear", 1).reshape(-1, WINDOW)
RPM = np.full(len(WINDOWS), np.nan, np.float32)


class WithNovelty(nn.Linear):
    def forward(self, features):
        return super().forward(features), features.square().mean(dim=1)


class DiffersOnceExported(nn.Linear):
    def forward(self, features):
        return super().forward(features) + torch.compiler.is_exporting()


def test_one_file_holds_the_card_and_takes_any_batch(tmp_path):
    network, card, path = WithNovelty(WINDOW // 2, 3), tone_card(), tmp_path / "model.onnx"
    export_model(network, card, WINDOWS[:4], RPM[:4], path)

    assert list(tmp_path.iterdir()) == [path]
    onnx.checker.check_model(path)
    assert b"test_model.py" not in path.read_bytes()
    classifier = Classifier.load(path)
    assert classifier.card == card
    served = classifier.score_windows(WINDOWS, RPM)
    expected = score_features(network, card.transform(WINDOWS, card.sample_rate, RPM))
    np.testing.assert_allclose(served.logits, expected.logits, atol=1e-4)
    np.testing.assert_allclose(served.novelty, expected.novelty, atol=1e-4)


def test_a_graph_that_disagrees_with_torch_is_not_written(tmp_path):
    path = tmp_path / "model.onnx"
    path.write_bytes(b"the model in service")
    with pytest.raises(BrinellError, match="does not reproduce"):
        export_model(DiffersOnceExported(WINDOW // 2, 3), tone_card(), WINDOWS, RPM, path)
    assert path.read_bytes() == b"the model in service"


def test_an_interrupted_write_leaves_the_old_file_and_no_litter(tmp_path):
    path = tmp_path / "file"
    path.write_bytes(b"old")

    def write_half():
        with replacing(path) as file:
            file.write(b"ne")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_half()
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]
