"""The parts of the default method's classifier, on made-up signals."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy import signal

from brinell.diagnosis.transforms import Fingerprint
from brinell_export.scoring import score_features
from brinell_training.augmenters import oversample
from brinell_training.dataset import Dataset, Segment
from brinell_training.fingerprint.committee import Committee
from brinell_training.fingerprint.layout import Layout
from brinell_training.fingerprint.line_matcher import LineMatcher
from brinell_training.fingerprint.members import Stretches
from brinell_training.fingerprint.reach import Reach
from brinell_training.fitting import fit
from brinell_training.method import Task
from brinell_training.methods import find_method
from brinell_training.options import RunOptions
from brinell_training.session import Session

RATE, WINDOW, RPM = 12_000, 2400, 1800
LAYOUT = Layout(WINDOW)
FEATURES = LAYOUT.lines.start + LAYOUT.line_count


@pytest.fixture
def rng():
    torch.manual_seed(0)
    return np.random.default_rng(0)


def features(samples, rpm):
    windows = np.float32(samples).reshape(-1, WINDOW)
    return Fingerprint()(windows, RATE, np.full(len(windows), rpm, np.float32))


def humming(orders, rpm, windows, rng):
    """Faint tones in noise."""
    turns = np.arange(windows * WINDOW) * rpm / 60 / RATE
    tones = np.sin(2 * np.pi * (np.outer(turns, orders) + rng.random(len(orders))))
    return 0.13 * tones.sum(axis=1) + rng.standard_normal(len(turns))


def matcher_of(recordings):
    matcher = LineMatcher(len(recordings), LAYOUT)
    for label, samples in enumerate(recordings):
        matcher.memorise(label, features(samples, RPM))
    return lambda samples, rpm: matcher(torch.tensor(features(samples, rpm)[:, LAYOUT.lines]))


@pytest.mark.parametrize(
    ("true", "reported"), [(1800, 1800), (1200, 1200), (2400, 2370), (1730, np.nan)]
)
def test_lines_tell_parts_apart_at_another_speed_however_it_is_reported(rng, true, reported):
    parts = rng.uniform(40, 130, (4, 15))
    match = matcher_of([humming(orders, RPM, 2, rng) for orders in parts])
    for label, orders in enumerate(parts):
        found = match(humming(orders, true, 20, rng), reported).argmax(dim=1)
        assert (found == label).float().mean() >= 0.9


def test_a_class_with_no_lines_matches_noise_as_well_as_any(rng):
    match = matcher_of(
        [humming(rng.uniform(40, 130, 15), RPM, 2, rng), rng.standard_normal(500 * WINDOW)]
    )
    lined, plain = match(rng.standard_normal(200 * WINDOW), RPM).mean(dim=0).tolist()
    assert lined == pytest.approx(2.2, abs=0.3)  # the greatest of some dozens of chance matches
    assert plain == pytest.approx(lined, abs=0.3)


def test_a_stretch_is_blind_to_its_level_and_to_bands_far_off(rng):
    stretches, spectra = Stretches(outputs=3, bands=360, count=12), torch.randn(5, 360)
    changed = spectra + 7
    changed[:, 300:] = 0
    same = torch.isclose(stretches(changed), stretches(spectra), atol=1e-4).all(dim=(1, 2))
    assert same.tolist() == [True] * 9 + [False] * 3


def test_a_class_is_known_once_its_plainest_cue_is_gone(rng):
    def ringing(hertz, seconds):
        noise = rng.standard_normal(round(seconds * RATE))
        peaks = (signal.lfilter(*signal.iirpeak(f, f / 120, RATE), noise) for f in hertz)
        return (noise + 1.2 * sum(peaks)).astype(np.float32)

    resonances = ((700, 1700, 2700, 3500), (1000, 2000, 3000, 3800))
    recordings = [ringing(each, 0.44) for each in resonances]
    hiss = signal.lfilter(*signal.butter(8, 4400, "high", fs=RATE), rng.standard_normal(5280))
    recordings[1] += 8 * hiss.astype(np.float32)
    segments = tuple(Segment(each, label, rpm=RPM) for label, each in enumerate(recordings))
    method = find_method(RunOptions())
    method = replace(method, fitting=replace(method.fitting, steps=200, pool=400))
    task = Task(method, Dataset(("one", "other"), RATE, segments, RATE), Session())
    network = fit(task, oversample(task))
    for label, each in enumerate(resonances):
        found = score_features(network, features(ringing(each, 10), RPM)).logits.argmax(axis=1)
        assert (found == label).mean() > 0.9


def test_the_input_is_blurred_only_in_training(rng):
    committee, rows = Committee(2, LAYOUT), torch.rand(8, FEATURES)
    assert not torch.equal(committee(rows), committee(rows))
    committee.eval()
    assert torch.equal(committee(rows)[0], committee(rows)[0])


def test_a_class_reaches_as_far_as_its_windows_and_further_at_an_unrecorded_speed(rng):
    varied, fresh = torch.rand(2, 1000, FEATURES)
    varied[:, LAYOUT.speed] = fresh[:, LAYOUT.speed] = 0
    reach, labels = Reach(2, LAYOUT), torch.ones(1000, dtype=torch.long)
    reach.measure(1, varied, varied, inside=0.95)

    def outside(features, labels=labels):
        return (reach(features, labels) > 0).float().mean()

    assert outside(fresh) == pytest.approx(0.05, abs=0.03)
    fresh[:, : LAYOUT.speed] += 0.1
    assert outside(fresh) > 0.9
    assert outside(fresh, labels - 1) == 0  # a class not yet measured
    fresh[:, LAYOUT.speed] = np.log(2)
    assert outside(fresh) < 0.1
