import json
from dataclasses import asdict, replace

import numpy as np
import pytest
import soundfile
import torch
from typer.testing import CliRunner

from brinell.cli import app
from brinell.diagnosis.classifier import Classifier
from brinell.errors import BrinellError
from brinell.ingest.manifest import read_manifest, write_manifest
from brinell.simulator import Part, Resonance, Rig, Simulator
from brinell_training.dataset import Dataset, Segment
from brinell_training.fingerprint.layout import Layout
from brinell_training.loading import load_dataset
from brinell_training.methods import find_method
from brinell_training.options import RunOptions
from brinell_training.run import train
from brinell_training.session import Session
from brinell_training.simulated.classes import RECORDING, add_defects
from brinell_training.simulated.network import PaceFirst
from brinell_training.simulated.plan import plan_simulation, wanted_window
from brinell_training.simulated.scene import Scene
from brinell_training.splits import split_dataset
from tests.support import disturbances
from tests.support.plant import RATE, burst

RIG = Rig()
MACHINE = {"rpm": RIG.rpm, **asdict(RIG.orders)}
PARTS = [part.value for part in Part]
USUAL_WINDOW = 2400


def brinell(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def running(label, seed, seconds=3, rig=RIG, **conditions):
    faults = {} if label == "normal" else {label: 1.5}
    return Simulator(rig, RATE, seed).burst(seconds, faults, **conditions)


def record(folder, *takes):
    """A manifest of (label, frame) pairs."""
    for number, (_, frame) in enumerate(takes):
        soundfile.write(folder / f"{number}.wav", frame.samples[0], RATE, "FLOAT")
    rows = [{"path": f"{n}.wav", "label": label, **MACHINE} for n, (label, _) in enumerate(takes)]
    write_manifest(folder / "manifest.csv", rows)
    return folder / "manifest.csv"


def dataset(*faults, **changes):
    labels, noise = ("normal", *faults), np.random.default_rng(0).standard_normal(RATE, np.float32)
    segments = [Segment(noise, label, **MACHINE | changes) for label in range(len(labels))]
    return Dataset(labels, RATE, tuple(segments), RATE)


def said(model, frames):
    return [opinions[0].label for opinions in Classifier.load(model).classify(frames)]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("healthy")
    manifest = record(folder, *[("normal", running("normal", seed)) for seed in range(2)])
    brinell("train", manifest, "--out", folder, "--effort=0.3", "--augment=normal-to-fault")
    return folder / "model.onnx"


class TestAModelOfHealthySignalAlone:
    @pytest.mark.parametrize("speed", [[], [f"--rpm={RIG.rpm}"]])
    @pytest.mark.parametrize("label", ["normal", *PARTS])
    def test_names_the_part_without_bearing_evidence(self, model, label, speed, tmp_path):
        record(tmp_path, (label, running(label, 10)))
        found = json.loads(
            brinell("diagnose", tmp_path / "0.wav", "--model", model, "--json", *speed)
        )
        assert (found["status"], found["label"]) == (
            "healthy" if label == "normal" else "fault",
            label,
        )

    def test_scores_well_on_single_windows(self, model, tmp_path):
        manifest = record(tmp_path, *[(label, running(label, 11)) for label in ["normal", *PARTS]])
        assert json.loads(brinell("evaluate", model, manifest, "--json"))["balanced_accuracy"] > 0.9

    def test_finds_no_fault_at_other_loads_and_speeds(self, model):
        conditions = [
            {"rpm": rpm, "load": load} for rpm in (1300, 1750, 2300) for load in (0.3, 1.3)
        ]
        frames = [running("normal", 12, 1, **each) for each in conditions]
        assert set(said(model, frames)) == {"normal"}

    @pytest.mark.parametrize("trouble", [disturbances.rub, disturbances.knocks])
    def test_takes_other_impacts_for_no_defect(self, model, trouble):
        rng, healthy = np.random.default_rng(0), running("normal", 13, 1).samples
        frames = [burst(healthy + trouble(RIG, RATE, RATE, rng), rpm=RIG.rpm) for _ in range(5)]
        assert not set(said(model, frames)) & set(PARTS)

    def test_has_learned_from_the_gan_too(self, model):
        assert Classifier.load(model).card.generated_samples > 0

    def test_says_that_it_has_seen_no_real_fault(self, model):
        facts = Classifier.load(model).card.training
        assert (facts["real_faults"], set(facts["simulated_faults"])) == ([], set(PARTS))
        assert "has seen no real fault." in facts["note"]
        assert facts["note"] in model.with_name("report.html").read_text()


def test_a_real_fault_joins_in_though_it_shows_no_pace(tmp_path):
    worn = replace(RIG, resonances=(Resonance(1500.0), Resonance(4800.0)))
    takes = [("normal", running("normal", 0)), ("Ball", running("normal", 1, rig=worn))]
    card = train(
        record(tmp_path, *takes), tmp_path, RunOptions(effort=0.2, augment="oversample")
    ).card
    assert card.labels == ("normal", "Ball", "inner_race", "outer_race")
    assert card.training["real_faults"] == ["Ball"]
    assert "no real fault of inner_race, outer_race." in card.training["note"]
    later = [running("normal", 2, 1, worn), running("outer_race", 3, 1), running("normal", 4, 1)]
    assert said(tmp_path / "model.onnx", later) == ["Ball", "outer_race", "normal"]


@pytest.mark.parametrize("recordings", [1, 3])
def test_no_healthy_sample_lies_under_defects_on_both_sides(tmp_path, recordings):
    manifest = record(tmp_path, *[("normal", running("normal", n)) for n in range(recordings)])
    data, options = load_dataset(read_manifest(manifest), RATE, USUAL_WINDOW), RunOptions()
    real = split_dataset(data, USUAL_WINDOW)
    # Silence marks the held-aside signal, since a defect takes on the level of its host.
    muted = [replace(each, samples=each.samples * 0) for each in real.held.segments]
    real = replace(real, held=real.held.holding(muted))
    plan = plan_simulation(data, USUAL_WINDOW, options)
    method, _, split = add_defects(plan, find_method(options), data, real, Session(effort=0.03))

    for side, sounding in (split.train, True), (split.held, False), (method.strangers.decoys, True):
        simulated = [each for each in side.segments if each.recording == RECORDING]
        assert {bool(each.samples.any()) for each in simulated} == {sounding}


@pytest.mark.parametrize(("rate", "rpm"), [(1600, 120), (48_000, 20_000)])
def test_scenes_keep_the_healthy_level_on_slow_and_fast_machines(rate, rpm):
    rng = np.random.default_rng(0)
    healthy = 3e-5 * rng.standard_normal(rate * 600 // rpm, np.float32)
    for _ in range(30):
        scene = Scene(healthy, rate, rpm, RIG.orders, rng)
        for samples in (scene.with_decoy(), *map(scene.with_defect, Part)):
            assert samples.std() == pytest.approx(healthy.std(), rel=1e-3)


def test_the_spectrum_speaks_only_for_recorded_classes():
    torch.manual_seed(0)
    layout = Layout(100)
    network = PaceFirst(3, layout, recorded=[True, False, True]).eval()
    features = torch.randn(1, layout.lines.start).repeat(2, 1)
    features[1, layout.spectrum] += 1
    logits, _ = network(features)
    assert ((logits[0] - logits[1]).abs() > 1e-6).tolist() == [True, False, True]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"rpm": None}, "with rpm and with bpfo, bpfi or bsf"),
        ({"bpfo": None, "bpfi": None, "bsf": None}, "with rpm and with bpfo, bpfi or bsf"),
        ({"bpfo": 107.3}, "multiples of the shaft speed, not Hz"),
        ({"rpm": 30_000}, "raise --sample-rate"),
        ({"rpm": 30}, "--window 2.24 or more, and send the agent bursts"),
    ],
)
def test_a_machine_that_cannot_be_simulated_is_told_why(tmp_path, changes, message):
    manifest = record(tmp_path, ("normal", running("normal", 0)))
    write_manifest(manifest, [{"path": "0.wav", "label": "normal", **MACHINE | changes}])
    with pytest.raises(BrinellError, match=message):
        train(manifest, tmp_path / "out", RunOptions())
    assert not (tmp_path / "out").exists()


def test_two_types_of_bearing_are_refused():
    mixed = dataset().holding([*dataset().segments, *dataset(bpfo=4.1).segments])
    with pytest.raises(BrinellError, match="a model for each type of bearing"):
        plan_simulation(mixed, USUAL_WINDOW, RunOptions())


def test_healthy_rows_alone_cannot_do_without_simulation():
    with pytest.raises(BrinellError, match="drop --no-simulate"):
        plan_simulation(dataset(), USUAL_WINDOW, RunOptions(simulate=False))


@pytest.mark.parametrize(
    ("data", "options", "simulated"),
    [
        (dataset(bpfi=None, bsf=None), {}, {"outer_race"}),
        (dataset("Outer race"), {}, {"Outer race", "inner_race", "ball"}),
        (dataset("outer_race", rpm=None), {}, None),
        (dataset("outer_race"), {"simulate": False}, None),
        (dataset("outer_race"), {"method": "multiscale"}, None),
        (dataset(*PARTS), {}, None),
        (dataset("cavitation"), {}, None),
        (dataset("cavitation"), {"simulate": True}, set(PARTS)),
    ],
)
def test_which_parts_are_simulated(data, options, simulated):
    plan = plan_simulation(data, USUAL_WINDOW, RunOptions(**options))
    assert (plan and set(plan.labels.values())) == simulated


@pytest.mark.parametrize(
    ("data", "options", "seconds"),
    [
        (dataset(), {}, 0.45),
        (dataset(rpm=200), {}, 0.8),
        (dataset(), {"window": 0.2}, 0.2),
        (dataset(*PARTS), {}, 0.2),
    ],
)
def test_the_window_grows_to_show_the_pace(data, options, seconds):
    assert wanted_window(data, USUAL_WINDOW, RunOptions(**options)) == round(seconds * RATE)
