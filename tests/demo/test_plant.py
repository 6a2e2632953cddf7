"""The committed model on the demo's machines."""

from dataclasses import asdict
from itertools import islice

import pytest

from brinell import offline
from brinell.demo import plant, training_set
from brinell.diagnosis.classifier import Classifier
from brinell.diagnosis.machine import Machine
from brinell.ingest.manifest import read_manifest
from brinell.simulator import Rig
from brinell_training.options import DEFAULT_METHOD


@pytest.fixture(scope="module")
def classifier():
    return Classifier.load(plant.MODEL)


@pytest.mark.parametrize("machine", plant.MACHINES, ids=lambda machine: machine.name)
def test_in_two_minutes_only_the_crack_raises_an_alarm(machine, classifier):
    frames = islice(machine.frames(), round(120 / plant.BLOCK_SECONDS))
    diagnosis = offline.diagnose(frames, Machine(**asdict(Rig().orders)), classifier)
    if machine.crack:
        first = diagnosis.alarms[0]
        assert first.change == "raised"
        assert 10 < first.verdict.time < 20
        assert {(e.verdict.status, e.verdict.label) for e in diagnosis.alarms} == {
            ("fault", "inner_race")
        }
    else:
        assert diagnosis.alarms == []
        assert diagnosis.statuses["healthy"] >= 114


def test_the_model_is_of_the_default_method_and_knows_the_training_sets_classes(
    tmp_path, classifier
):
    training_set.write_training_set(tmp_path)
    entries = read_manifest(tmp_path / "manifest.csv")
    assert {entry.label for entry in entries} == set(classifier.card.labels)
    assert classifier.card.method == DEFAULT_METHOD
