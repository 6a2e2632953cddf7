from dataclasses import replace

import numpy as np
import pytest
import torch

from tests.benchmarks.reproduction import networks
from tests.benchmarks.reproduction.__main__ import TABLES, with_tables
from tests.benchmarks.reproduction.classifiers import CLASSIFIERS
from tests.benchmarks.reproduction.sets import LEAK_FREE, LEAKY, SETS, load_rig, make_set
from tests.benchmarks.reproduction.tables import Table, varying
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


@pytest.mark.parametrize("network", [networks.alexnet, networks.vgg, networks.mobilenet])
def test_each_rival_classifier_of_images_takes_a_scalogram(network):
    assert network(7)(torch.rand(2, 3, 64, 64)).shape == (2, 7)


def test_a_finished_trial_is_remembered_and_replaces_its_cell_in_the_page(data, tmp_path):
    trial = Trial("multiscale", "F", LEAKY, "none", "svm-40")
    table = Table("t", "Title", trial, varying("set", "EF"), varying("split", [LEAKY]))
    page = with_tables("# Page\n", [table], Bench(tmp_path)) + "\nText after.\n"
    assert page.count("unmeasured") == 2

    accuracy = Bench(tmp_path).run(trial)["accuracy"]
    page = with_tables(page, [table], Bench(tmp_path))
    assert accuracy > 0.9
    assert page.endswith(f"| E | unmeasured |\n| F | {100 * accuracy:.2f} |\n\nText after.\n")
    assert page.count("### Title") == 1


def test_every_trial_in_the_grid_names_a_real_set_and_classifier():
    trials = [trial for table in TABLES.values() for trial in table.trials()]
    assert {trial.set for trial in trials} <= set(SETS)
    assert {trial.classifier for trial in trials} <= set(CLASSIFIERS)
