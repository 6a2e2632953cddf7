from itertools import islice

import numpy as np
import pytest
import torch
from torch import nn

from brinell_training import gan
from brinell_training.augmenters import PLAIN_AUGMENTERS, smote
from brinell_training.dataset import Samples
from brinell_training.fitting import _batches
from brinell_training.quality import check_samples
from brinell_training.report.likeness import frechet_distance, measure_likeness
from tests.support.tasks import tone_dataset, tone_task

TASK = tone_task()
HELD = tone_task(tone_dataset(seed=1)).real
FRESH = tone_task(tone_dataset((1, 1, 1), seed=2)).real
FAULTS = FRESH[FRESH.labels > 0]


@pytest.mark.parametrize("name", PLAIN_AUGMENTERS)
def test_every_augmenter_but_none_gives_the_classes_equal_weight(name):
    augmentation = PLAIN_AUGMENTERS[name](TASK)
    batches = islice(_batches(TASK, augmentation, np.random.default_rng(0)), 40)
    weights = np.bincount(np.concatenate([batch.labels for batch in batches])).astype(float)
    if augmentation.loss_weights is not None:
        weights *= augmentation.loss_weights
    expected = TASK.counts / TASK.counts.sum() if name == "none" else 1 / 3
    np.testing.assert_allclose(weights / weights.sum(), expected, atol=0.05)


def test_smote_stays_between_real_samples_and_copes_with_a_lone_one():
    added = smote(TASK).samples
    assert (added.of(1) >= TASK.real.of(1).min(axis=0) - 1e-6).all()
    assert (added.of(1) <= TASK.real.of(1).max(axis=0) + 1e-6).all()
    assert smote(tone_task(tone_dataset((1, 0.034, 0.2)))).draw_weights[1] == 117


@pytest.mark.parametrize(
    ("slope", "one_sided", "penalty"), [(3, False, 4), (0, False, 1), (0, True, 0)]
)
def test_the_penalty_is_the_squared_excess_slope(slope, one_sided, penalty):
    real, fake = torch.randn(2, 8, 5)
    found = gan.gradient_penalty(lambda x: slope * x[:, 0], real, fake, one_sided=one_sided)
    assert found.item() == pytest.approx(penalty)


def test_the_averaged_generator_trails_the_live_one():
    live = nn.Linear(1, 1)
    nn.init.zeros_(live.weight)
    average = gan.Averaged(live, decay=0.9)
    nn.init.ones_(live.weight)
    average.follow(live, step=1000)
    assert average.generator.weight.item() == pytest.approx(0.1)


def test_new_real_samples_pass_the_check():
    assert check_samples(TASK, FAULTS, HELD).failures == []


def class_means(samples):
    return np.stack([samples.of(label).mean(axis=0) for label in samples.labels])


@pytest.mark.parametrize(
    ("generated", "failure"),
    [
        (Samples(FAULTS.features, 3 - FAULTS.labels), "a classifier trained on them scores"),
        (TASK.real[TASK.real.labels > 0], "100% of them are copies"),
        (TASK.draw(FAULTS.labels, np.random.default_rng(0)), "100% of them are copies"),
        (Samples(class_means(FAULTS), FAULTS.labels), "vary only 0%"),
    ],
)
def test_wrong_copied_and_collapsed_samples_fail_it(generated, failure):
    (found,) = check_samples(TASK, generated, HELD).failures
    assert failure in found


def test_the_frechet_distance_of_known_gaussians():
    rng = np.random.default_rng(0)
    one, other = rng.normal(0, 1, (20_000, 3)), rng.normal(2, 3, (20_000, 3))
    assert frechet_distance(one, other) == pytest.approx(3 * (2**2 + (3 - 1) ** 2), rel=0.03)
    assert frechet_distance(one, one) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("shape", [(64,), (16, 16), (3, 16, 16)])
def test_likeness_falls_with_noise(shape):
    rng = np.random.default_rng(0)
    clean = Samples(rng.random((12, *shape), np.float32), np.arange(12) % 2)
    noisy = Samples(clean.features + rng.normal(0, 0.1, (12, *shape)).astype("f4"), clean.labels)
    network = nn.Sequential(nn.Flatten(), nn.Linear(np.prod(shape), 2))
    same, worse = (measure_likeness(each, clean, network, np.asarray) for each in (clean, noisy))
    assert same.ssim == pytest.approx(1)
    assert worse.ssim < 0.97
    assert worse.psnr == pytest.approx(20, abs=1)
    assert worse.frechet > same.frechet
