import json
import logging
import re
from dataclasses import replace

import numpy as np
import pytest
import torch
from filelock import FileLock
from torch import nn

from brinell.cli.export import export
from brinell.cli.train import train as train_command
from brinell.diagnosis.classifier import Classifier
from brinell.diagnosis.evaluation import evaluate
from brinell.errors import BrinellError
from brinell.ingest.manifest import read_manifest
from brinell_training import methods
from brinell_training.dataset import Samples
from brinell_training.method import Augmentation, Fitting
from brinell_training.options import RunOptions
from brinell_training.run import train
from tests.support.models import TONES, write_tones
from tests.support.tasks import tone_task

ODD_LABEL = "<b>齿轮 & $x^$"


@pytest.fixture
def manifest(tmp_path):
    return write_tones(tmp_path, [{"label": label, "seconds": 0.5} for label in TONES])


def gan_giving(features):
    def augment(task):
        labels = np.repeat([1, 2], 20)
        return Augmentation(Samples(features((len(labels), 340)).astype(np.float32), labels))

    return augment


@pytest.fixture
def toy(monkeypatch):
    """A method that trains in a moment, and whose GANs are useless."""
    method = replace(
        tone_task().method,
        network=lambda classes: nn.Linear(340, classes),
        fitting=Fitting(steps=30),
        gans={"noise": gan_giving(np.random.default_rng(0).random)},
    )
    monkeypatch.setitem(methods.METHODS, "toy", lambda options: method)
    return method


def test_real_recordings_to_a_model_that_knows_their_later_parts(data, tmp_path, capsys):
    train_command(
        data / "cwru" / "scarce-train.csv", tmp_path, "multiscale", "ms-pgan", effort=0.15
    )
    assert str(tmp_path / "model.onnx") in capsys.readouterr().out

    classifier = Classifier.load(tmp_path / "model.onnx")
    assert (classifier.card.augmenter, classifier.card.generated_samples) == ("ms-pgan", 2079)
    result = evaluate(classifier, read_manifest(data / "cwru" / "scarce-same.csv"))
    assert result.confusion.balanced_accuracy > 0.95

    page = (tmp_path / "report.html").read_text()
    assert all(part in page for part in ("not independent", "SSIM", "Fréchet", "t-SNE", "Recall"))
    assert {source[:15] for source in re.findall(r'(?:src|href)="([^"]*)', page)} == {
        "data:image/png;"
    }


def test_a_failed_gan_is_left_out_unless_it_was_asked_for(toy, manifest, tmp_path, caplog):
    card = train(manifest, tmp_path, RunOptions(method="toy")).card
    assert (card.augmenter, card.generated_samples) == ("oversample", 0)
    assert "left out" in caplog.text
    page = (tmp_path / "report.html").read_text()
    assert all(part in page for part in ("left out", 'id="contest"', "since its samples failed"))
    assert {"log_loss_with_gan", "log_loss_without_gan"} <= card.scores.keys()

    card = train(manifest, tmp_path, RunOptions(method="toy", augment="noise")).card
    assert (card.augmenter, card.generated_samples) == ("noise", 40)
    assert "only because --augment" in caplog.text


def test_a_recording_slower_than_the_model_is_warned_of(toy, tmp_path, caplog):
    rates = {"pump": 51_200, "normal": 8000, "gear": 12_000}
    rows = [{"label": label, "seconds": 0.5, "rate": rate} for label, rate in rates.items()]
    card = train(write_tones(tmp_path, rows), tmp_path, RunOptions(method="toy")).card
    assert (card.sample_rate, card.lowest_rate) == (12_000, 8000)
    assert "--sample-rate 8000" in caplog.text


def test_a_gan_that_diverged_is_never_used(toy, manifest, tmp_path):
    toy.gans["noise"] = gan_giving(lambda shape: np.full(shape, np.nan))
    assert train(manifest, tmp_path, RunOptions(method="toy")).card.augmenter == "oversample"
    with pytest.raises(BrinellError, match="diverged"):
        train(manifest, tmp_path, RunOptions(method="toy", augment="noise"))


def test_labels_stay_text_and_export_repeats_the_model(toy, manifest, tmp_path):
    manifest.write_text(manifest.read_text().replace(",gear,", f",{ODD_LABEL},"), "utf-8")
    train(manifest, tmp_path, RunOptions(method="toy"))
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "&lt;b&gt;齿轮 &amp; $x^$" in page
    assert "<b>" not in page

    first = Classifier.load(tmp_path / "model.onnx").card
    (tmp_path / "model.onnx").unlink()
    export(tmp_path)
    assert Classifier.load(tmp_path / "model.onnx").card == first
    assert ODD_LABEL in first.labels


def test_only_the_same_run_is_resumed(toy, manifest, tmp_path, caplog):
    def run(**changes):
        caplog.clear()
        options = RunOptions(method="toy", augment="smote", **changes)
        weights = train(manifest, tmp_path, options).network.weight
        return weights, "resuming" in caplog.text

    caplog.set_level(logging.INFO)
    first, _ = run()
    again, resumed = run()
    assert resumed
    assert torch.equal(first, again)
    other, resumed = run(seed=1)
    assert not resumed
    assert not torch.equal(first, other)
    assert json.loads((tmp_path / "options.json").read_text())["options"]["seed"] == 1
    write_tones(tmp_path, [{"label": label, "seconds": 0.6} for label in TONES])
    assert not run(seed=1)[1]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"method": "nope"}, "use one of .*multiscale"),
        ({"method": "multiscale", "augment": "acgan"}, "use one of ms-pgan"),
        ({"size": "huge"}, "--size: .*compact"),
        ({"effort": 0}, "--effort"),
        ({"sample_rate": 1}, "--sample-rate"),
    ],
)
def test_a_wrong_option_is_named_before_anything_is_written(manifest, tmp_path, given, message):
    with pytest.raises(BrinellError, match=message):
        train_command(manifest, tmp_path / "out", **given)
    assert not (tmp_path / "out").exists()


def test_a_folder_that_cannot_be_used_says_why(toy, manifest, tmp_path):
    options = RunOptions(method="toy")
    with pytest.raises(BrinellError, match="cannot write"):
        train(manifest, manifest, options)
    with FileLock(tmp_path / "stages" / "lock"), pytest.raises(BrinellError, match="another run"):
        train(manifest, tmp_path, options)
    with pytest.raises(BrinellError, match="no finished training run"):
        export(tmp_path)
    torch.save({"weights": nn.Linear(1, 1)}, tmp_path / "network.pt")  # a pickled object
    with pytest.raises(BrinellError, match="damaged"):
        export(tmp_path)
