from dataclasses import replace

import numpy as np
import pytest
import torch

from brinell_export.scoring import score_features
from brinell_training.fitting import fit
from brinell_training.multiscale.scales import SCALES
from brinell_training.multiscale.terms import mmd_squared, noise_interpolation
from brinell_training.quality import check_samples
from tests.support.tasks import interrupted, tone_dataset, tone_task

GANS = tone_task().method.gans
HELD = tone_task(tone_dataset(seed=1)).real


def test_noise_interpolation_keeps_old_bins_and_fills_new_ones_by_the_papers_formula():
    torch.manual_seed(0)
    coarse = torch.tensor([1.0, 2.0, 6.0, 0.0])
    fine = noise_interpolation(coarse.repeat(20_000, 1), 8)
    assert (fine[:, 1::2] == coarse).all()
    assert fine[:, 2].mean().item() == pytest.approx(1.5 * np.mean([1, 2, 6]), rel=0.02)
    assert fine[:, 2].std().item() == pytest.approx(1.2 * np.std([1, 2, 6]), rel=0.02)


def test_mmd_is_zero_for_one_distribution_and_grows_with_any_difference():
    torch.manual_seed(0)
    real, other = torch.randn(2, 4, 100, 20)
    assert abs(mmd_squared(real, other)) < 0.002
    assert 0.01 < mmd_squared(real, other + 0.5) < mmd_squared(real, other + 1)
    assert mmd_squared(real, other * 0.5) > 0.01


@pytest.mark.parametrize("name", GANS)
def test_each_gan_fills_the_fault_classes_with_usable_spectra(name):
    task = tone_task(effort=0.01)
    samples = GANS[name](task).samples
    assert (np.bincount(samples.labels) + task.counts).tolist() == [117, 121, 121]
    assert check_samples(task, samples, HELD).failures == []


def test_training_teaches_the_gan_how_bins_vary_together():
    """The tone's level swings, so all other bins rise and fall as one; at first they do not."""
    data = tone_dataset((1, 1, 1))
    time = np.arange(len(data.segments[0].samples), dtype=np.float32)
    swell = 5 * np.sin(time / 900) * np.sin(time * 2.5)
    data = data.holding(replace(each, samples=each.samples + swell) for each in data.segments)

    def shared_swing(samples):
        return samples.of(1)[:, SCALES[-1]].mean(axis=1).std()

    task = tone_task(data)
    real = shared_swing(task.real)
    before, after = (replace(GANS["dcgan-gp"], steps=n)(task).samples for n in (1, 300))
    assert shared_swing(before) < 0.3 * real
    assert shared_swing(after) > 0.6 * real


def test_the_published_size_trains():
    task = tone_task(size="published", effort=1e-4)
    network = fit(task, task.method.gans["ms-pgan"](task))
    assert sum(each.numel() for each in network.parameters()) > 1.3e6
    assert np.isfinite(score_features(network, HELD.features[:4]).logits).all()


@pytest.mark.parametrize("draws_before_failing", [8, 30, 45])
def test_a_resumed_run_ends_with_the_same_weights(tmp_path, draws_before_failing):
    def weights(folder):
        task = tone_task(effort=0.01, folder=folder)
        return fit(task, GANS["ms-pgan"](task)).state_dict()

    unbroken = weights(None)
    with interrupted(after_draws=draws_before_failing):
        weights(tmp_path)
    assert list(tmp_path.glob("*.pt"))
    torch.testing.assert_close(weights(tmp_path), unbroken, rtol=0, atol=0)
