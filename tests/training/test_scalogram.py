from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.nn import functional

from brinell.diagnosis.classifier import Classifier
from brinell.diagnosis.evaluation import evaluate
from brinell.ingest.manifest import read_manifest
from brinell.signal import scalogram as cwt
from brinell_export.scoring import score_features
from brinell_training.fitting import fit
from brinell_training.method import Augmentation
from brinell_training.options import RunOptions
from brinell_training.quality import check_samples
from brinell_training.run import train
from brinell_training.scalogram import gan, images
from brinell_training.scalogram.attention import GROUPS, ShuffleAttention
from brinell_training.scalogram.finishes import PaintedLevel, centred_by_class
from tests.support.models import write_tones
from tests.support.tasks import interrupted, tone_dataset, tone_task


def image_task(data=None, **settings):
    return tone_task(data, method="scalogram", **settings)


GANS = image_task().method.gans
HELD = image_task(tone_dataset(seed=1)).real


def test_shuffle_attention_follows_the_papers_equations():
    torch.manual_seed(0)
    attention, maps = ShuffleAttention(6 * GROUPS), torch.randn(2, 6 * GROUPS, 5, 7)
    w1, b1, w2, b2 = (each.detach().normal_()[..., None] for each in attention.parameters())
    parts = []
    for group in maps.chunk(GROUPS, dim=1):
        first, second = group.chunk(2, dim=1)
        parts.append(first * torch.sigmoid(w1 * first.mean(dim=(2, 3), keepdim=True) + b1))
        parts.append(second * torch.sigmoid(w2 * functional.group_norm(second, 3) + b2))
    torch.testing.assert_close(attention(maps), functional.channel_shuffle(torch.cat(parts, 1), 2))


def test_the_gan_paints_as_the_agent_does():
    level = np.random.default_rng(0).random((2, 64, 64), np.float32)
    painted = images.paint(torch.from_numpy(level)[:, None])
    np.testing.assert_allclose(painted, cwt.paint(level), atol=1e-6)
    np.testing.assert_allclose(images.level(painted)[:, 0], level, atol=1e-6)


def test_the_spectrum_shows_a_rhythm_whatever_its_phase():
    stripes = torch.cos(2 * torch.pi * 5 * torch.arange(64) / 64).expand(1, 3, 64, 64)
    spectrum = images.spectrum(stripes)
    assert (spectrum[0, 0] > 0.1).nonzero().tolist() == [[32, 27], [32, 37]]
    torch.testing.assert_close(images.spectrum(stripes.roll(3, -1)), spectrum, atol=1e-4, rtol=0)


def test_centring_removes_what_a_class_shares_and_keeps_its_variance():
    torch.manual_seed(0)
    labels = torch.tensor([0, 1, 0, 1, 1])
    centred = centred_by_class(torch.randn(5, 1, 64, 64) + 7 * labels.view(5, 1, 1, 1), labels)
    assert centred[labels == 1].mean(dim=0).abs().max() < 1e-5
    assert centred.var().item() == pytest.approx(1, abs=0.05)


def test_the_mse_ties_the_two_generators_together():
    """The critics start with no opinion of realism, so at first little but the MSE pulls."""
    torch.manual_seed(0)
    networks, labels = gan.Networks(GANS["dual-branch"], image_task()), torch.arange(6) % 3
    image, spectrum = (each.detach().requires_grad_() for each in networks.forge(labels))
    networks.generator_loss([image, spectrum], labels).backward()
    gap = (spectrum - images.spectrum(image)).detach()
    torch.testing.assert_close(spectrum.grad * gap.numel(), 2 * (1 - gan.ALPHA) * gap)
    narrowed = spectrum - images.spectrum(image - 1e3 * image.grad)
    assert narrowed.norm() < gap.norm()


@pytest.mark.parametrize("name", GANS)
def test_each_gan_fills_the_classes_with_usable_images(name):
    task = image_task(effort=0.004)  # enough steps for one gradient penalty
    augmentation = GANS[name](task)
    samples = augmentation.samples
    assert (np.bincount(samples.labels) + task.counts).tolist() == [116, 116, 116]
    assert 0 <= samples.features.min() <= samples.features.max() <= 1
    assert check_samples(task, samples, HELD).failures == []
    assert (augmentation.weights is not None) == (name in ("dual-branch", "no-frequency-branch"))


def test_no_two_variants_are_the_same_gan():
    task = image_task(effort=0.004)
    outputs = {
        each.train(task).sample(task, np.array([1, 1])).features.tobytes() for each in GANS.values()
    }
    assert len(outputs) == len(GANS)


def test_training_teaches_the_gan_impacts():
    """Impacts light whole columns at once. At first the generator has only grain."""
    data = tone_dataset((1, 1, 1))
    knocks = (8 * (np.arange(len(data.segments[0].samples)) % 157 == 0)).astype(np.float32)
    data = data.holding(replace(each, samples=each.samples + knocks) for each in data.segments)

    def column_contrast(samples):
        return samples.of(1)[:, :, :12].mean(axis=(1, 2)).std(axis=1).mean()

    tasks = (image_task(data, effort=effort) for effort in (0.001, 0.12))
    before, after = (column_contrast(GANS["dual-branch"](task).samples) for task in tasks)
    real = column_contrast(image_task(data).real)
    assert before < 0.6 * real
    assert after > 0.75 * real


def test_the_published_size_trains(monkeypatch):
    monkeypatch.setattr(gan, "BATCH", 2)
    task = image_task(size="published", effort=1e-4)
    trained = task.method.gans["dual-branch"].train(task)
    samples = trained.sample(task, np.arange(task.classes))
    assert samples.features.shape == (3, 3, 64, 64)
    assert np.isfinite(samples.features).all()

    fitting = replace(task.method.fitting, batch=4)
    task = replace(task, method=replace(task.method, fitting=fitting))
    network = fit(task, Augmentation(samples, weights=trained.spatial.critic.state_dict()))
    assert sum(each.numel() for each in network.parameters()) > 6.2e6
    assert np.isfinite(score_features(network, HELD.features[:2]).logits).all()


def test_a_resumed_gan_makes_the_same_images(tmp_path):
    def made(folder):
        return GANS["dual-branch"](image_task(effort=0.005, folder=folder)).samples.features

    unbroken = made(None)
    with interrupted(after_draws=2):
        made(tmp_path)
    assert list(tmp_path.glob("*.pt"))
    for _ in ("half trained", "finished"):
        assert np.array_equal(made(tmp_path), unbroken)


def test_the_method_trains_exports_reports_and_serves(tmp_path):
    seconds = {"normal": 1.0, "gear": 0.4, "pump": 0.4}
    manifest = write_tones(tmp_path, [{"label": k, "seconds": v} for k, v in seconds.items()])
    train(manifest, tmp_path / "run", RunOptions(method="scalogram", effort=0.04))

    classifier = Classifier.load(tmp_path / "run" / "model.onnx")
    assert classifier.card.augmenter == "dual-branch"
    assert classifier.card.generated_samples > 0
    fresh = write_tones(tmp_path, [{"label": k, "seconds": 1} for k in sorted(seconds)], "new.csv")
    assert evaluate(classifier, read_manifest(fresh)).confusion.balanced_accuracy == 1
    report = (tmp_path / "run" / "report.html").read_text()
    assert all(measure in report for measure in ("SSIM", "PSNR", "Fréchet", "t-SNE"))


def test_generated_rows_rise_and_fall_together_as_real_ones_do():
    torch.manual_seed(0)
    bands = torch.ones(64).index_fill(0, torch.arange(32), -1)[:, None]
    real = 0.5 + 0.1 * torch.randn(200, 1, 1, 1) * bands + 0.02 * torch.randn(200, 1, 64, 64)
    labels = torch.zeros(200, dtype=torch.int64)
    made = PaintedLevel([images.paint(real)])(torch.randn_like(real), labels)
    rows = images.level(made).mean(dim=(1, 3)).T.corrcoef()
    assert rows[0, 1:32].mean() > 0.8
    assert rows[0, 32:].mean() < -0.8
