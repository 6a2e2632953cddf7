from dataclasses import replace

import numpy as np
import pytest

from brinell_training.augmenters import oversample
from brinell_training.methods import find_augmenter, find_method
from brinell_training.options import RunOptions
from tests.benchmarks.reproduction import classifiers
from tests.benchmarks.reproduction.__main__ import TABLES, with_tables
from tests.benchmarks.reproduction.classifiers import CLASSIFIERS
from tests.benchmarks.reproduction.sets import LEAK_FREE, LEAKY, SETS, load_rig, make_set
from tests.benchmarks.reproduction.tables import Table, across, varying
from tests.benchmarks.reproduction.trials import Bench, Trial
from tests.support.tasks import tone_task


def places(dataset):
    """Which samples of each class's recording the dataset holds."""
    held = np.zeros((len(dataset.labels), max(each.end for each in dataset.segments)), bool)
    for each in dataset.segments:
        held[each.label, each.start : each.end] = True
    return set(zip(*np.nonzero(held[:, ::50]), strict=True))


@pytest.mark.parametrize("rig", ["cwru", "hit-mfs"])
@pytest.mark.parametrize(("name", "window", "hop"), [("A", 600, 120), ("F", 400, 100)])
def test_sets_have_the_papers_counts_and_only_the_leaky_one_leaks(data, rig, name, window, hop):
    recordings, counts = load_rig(rig, window), SETS[name]
    for split in (LEAKY, LEAK_FREE):
        train, test = make_set(recordings, counts, split, window, hop, seed=0)
        normal, *faults = train.count(window, hop)
        assert (normal, set(faults)) == (counts.normal, {counts.fault})
        assert set(test.count(window, hop)) == {counts.test}
        assert bool(places(train) & places(test)) == (split == LEAKY)


@pytest.mark.parametrize("name", ["svm-40", "auto-encoder", "cnn", "bilstm", "resnet"])
def test_each_rival_classifier_of_spectra_learns_tones(name):
    task = tone_task(effort=0.05)
    augmentation = task.method.gans["dcgan-gp"](
        replace(task, session=replace(task.session, effort=1e-3))
    )
    predicted = CLASSIFIERS[name](task, augmentation, task.real.features)
    assert (predicted == task.real.labels).mean() > 0.95


@pytest.mark.parametrize("name", ["alexnet", "vgg", "mobilenet", "no-attention"])
def test_each_rival_classifier_of_images_learns_tones(name, monkeypatch):
    monkeypatch.setattr(classifiers, "RIVAL_FITTING", replace(classifiers.RIVAL_FITTING, batch=16))
    task = tone_task(method="scalogram", effort=0.04)
    predicted = CLASSIFIERS[name](task, oversample(task), task.real.features)
    assert (predicted == task.real.labels).mean() > 0.95


def test_added_samples_alone_are_scored_and_measured(data, tmp_path):
    trial = Trial("multiscale", "F", LEAK_FREE, "ms-pgan", "svm-200", added_only=True)
    result = Bench(tmp_path, effort=0.005).run(trial)
    assert result["accuracy"] > 0.9
    assert result["copies"] == 0
    assert 0 < result["ssim"] < 1


def test_seeds_are_averaged_first_and_a_mean_needs_every_line():
    class Results(dict):
        def result(self, trial):
            return self.get((trial.set, trial.seed))

    base, columns = Trial("scalogram", "D", LEAKY, "none"), across("split", [LEAKY])
    table = Table("t", "T", base, varying("set", "AD"), columns, 3, "Mean", {"D": "98.65"})
    results = Results({("D", 0): {"accuracy": 0.9}, ("D", 1): {"accuracy": 0.7}})
    assert "| D | 80.00 (2 seeds) | 98.65 |\n| Mean | not measured |" in table.markdown(results)
    results["A", 0] = {"accuracy": 1.0}
    assert "| Mean | 90.00 |" in table.markdown(results)


def test_a_finished_trial_is_remembered_and_replaces_its_cell_in_the_page(data, tmp_path):
    trial = Trial("multiscale", "F", LEAKY, "none", "svm-40")
    table = Table("t", "Title", trial, varying("set", "EF"), across("split", [LEAKY]))
    page = with_tables("# Page\n", [table], Bench(tmp_path)) + "\nText after.\n"
    assert page.count("not measured") == 2

    accuracy = Bench(tmp_path).run(trial)["accuracy"]
    page = with_tables(page, [table], Bench(tmp_path))
    assert accuracy > 0.9
    assert page.endswith(f"| E | not measured |\n| F | {100 * accuracy:.2f} |\n\nText after.\n")
    assert page.count("### Title") == 1


def test_every_trial_in_the_grid_names_a_real_set_classifier_and_augmenter():
    trials = [trial for table in TABLES.values() for trial in table.trials()]
    assert {trial.set for trial in trials} <= set(SETS)
    assert {trial.classifier for trial in trials} <= set(CLASSIFIERS)
    for method, augmenter in {(trial.method, trial.augmenter) for trial in trials}:
        assert callable(find_augmenter(find_method(RunOptions(method=method)), augmenter))
