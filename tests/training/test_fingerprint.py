"""The default method, on simulated machines."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile
import torch

from brinell.diagnosis.classifier import Classifier
from brinell.diagnosis.verdict import NORMAL, UNKNOWN
from brinell.errors import BrinellError
from brinell.ingest.frame import Frame
from brinell.ingest.manifest import write_manifest
from brinell.simulator import Part, Resonance, Rig, Simulator
from brinell_training import run
from brinell_training.dataset import Dataset, Segment
from brinell_training.folder import RunFolder
from brinell_training.method import Task
from brinell_training.methods import find_method
from brinell_training.options import RunOptions
from brinell_training.session import Session
from brinell_training.validation import Contest, Trial, best_temperature

RATE = 12_000
RIG = Rig()
FAULTS = {NORMAL: {}, "cracked ring": {Part.INNER_RACE: 2}, "pitted race": {Part.OUTER_RACE: 2}}


def write(folder, recordings, **columns):
    """A manifest of (label, samples, rate)."""
    rows = []
    for number, (label, samples, rate) in enumerate(recordings):
        soundfile.write(folder / f"{number}.wav", samples, rate, "FLOAT")
        rows.append({"path": f"{number}.wav", "label": label, **columns})
    write_manifest(folder / "manifest.csv", rows)
    return folder / "manifest.csv"


def recording(label, seconds, rate=RATE):
    return label, Simulator(RIG, rate).burst(seconds, FAULTS[label]).samples[0], rate


def bursts(faults, rig=RIG, **state):
    simulator = Simulator(rig, RATE, seed=7)
    return [simulator.burst(1.0, faults, **state) for _ in range(10)]


def said(classifier, frames):
    return [channels[0].label for channels in classifier.classify(frames)]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A run on one recording a class, with under half a second of each fault."""
    folder = tmp_path_factory.mktemp("default")
    recordings = [recording(label, 0.44 if faults else 3) for label, faults in FAULTS.items()]
    run.train(write(folder, recordings, rpm=RIG.rpm), folder, RunOptions(effort=0.5))
    return RunFolder(folder)


@pytest.fixture(scope="module")
def classifier(trained):
    return Classifier.load(trained.model)


@pytest.fixture
def learn(tmp_path, monkeypatch):
    """A quick run that ends before the export and the report, which take most of its time."""
    monkeypatch.setattr(RunFolder, "export", lambda self: None)
    monkeypatch.setattr(run, "write_report", lambda *_: None)

    def train(recordings, **options):
        manifest = write(tmp_path, recordings)
        return run.train(manifest, tmp_path / "out", RunOptions(**{"effort": 0.02} | options))

    return train


@pytest.mark.parametrize("label", FAULTS)
@pytest.mark.parametrize("state", [{}, {"rpm": 1400}, {"rpm": 2200, "load": 0.3}], ids=str)
def test_it_stays_right_at_other_speeds_and_loads(classifier, label, state):
    assert said(classifier, bursts(FAULTS[label], **state)) == [label] * 10


@pytest.mark.parametrize("label", FAULTS)
def test_it_works_when_the_sensor_gives_no_speed(classifier, label):
    frames = [replace(each, rpm=None) for each in bursts(FAULTS[label])]
    assert said(classifier, frames) == [label] * 10


@pytest.mark.parametrize("rpm", [None, RIG.rpm])
@pytest.mark.parametrize("kind", ["white", "brown", "tone"])
def test_noise_and_tones_are_unknown(classifier, kind, rpm):
    white = np.random.default_rng(0).standard_normal((10, 1, RATE))
    rows = {"white": white, "brown": white.cumsum(axis=2), "tone": np.sin(np.arange(RATE)) + white}
    frames = [Frame(row.astype(np.float32), RATE, rpm=rpm) for row in rows[kind]]
    assert said(classifier, frames) == [UNKNOWN] * 10


@pytest.mark.parametrize("rpm", [None, 600, 1200, RIG.rpm, 3000])
def test_silence_is_unknown_at_any_speed(classifier, rpm):
    assert said(classifier, [Frame(np.zeros((1, RATE), np.float32), RATE, rpm=rpm)]) == [UNKNOWN]


@pytest.mark.parametrize("label", FAULTS)
def test_another_machine_is_unknown(classifier, label):
    other = Rig(resonances=(Resonance(1300.0), Resonance(4900.0)), rpm=1200)
    assert said(classifier, bursts(FAULTS[label], other)) == [UNKNOWN] * 10


def test_a_fault_never_trained_on_is_unknown(classifier):
    assert said(classifier, bursts({Part.BALL: 2})) == [UNKNOWN] * 10


def test_confidence_falls_as_a_fault_fades_into_the_healthy_signal(classifier):
    def confidence(severity):
        answers = classifier.classify(bursts({Part.OUTER_RACE: severity}))
        return np.mean([each.confidence * (each.label == "pitted race") for (each,) in answers])

    assert confidence(2) > 0.9 > confidence(0.5)


def test_the_card_and_the_report_say_what_was_done(trained, classifier):
    card, page = classifier.card, trained.report.read_text()
    assert card.seconds <= 0.2
    assert card.calibration.max_novelty is not None
    assert {"log_loss_with_gan", "log_loss_without_gan"} <= card.scores.keys()
    assert (card.generated_samples > 0) == (card.augmenter == "normal-to-fault")
    assert page.index("not independent") < page.index("<table>") < page.index('id="contest"')


@pytest.mark.parametrize("temperature", [0.7, 3.0])
def test_calibration_undoes_a_known_overconfidence(temperature):
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 2, (5000, 4))
    labels = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    assert best_temperature(logits * temperature, labels) == pytest.approx(temperature, rel=0.05)


@pytest.mark.parametrize(
    ("extra", "scatter", "verdict"),
    [
        (0.005, 0, (False, False)),
        (0.1, 3, (False, False)),
        (0.1, 0, (False, True)),
        (-0.1, 0, (True, False)),
    ],
)
def test_the_gan_wins_or_loses_only_by_more_than_chance(extra, scatter, verdict):
    losses = np.full(400, 5.0)
    with_gan = losses + extra + scatter * (-1) ** np.arange(400)
    contest = Contest(Trial(None, with_gan, 1.0), Trial(None, losses, 1.0))
    assert (contest.gan_wins, contest.gan_loses) == verdict


def test_two_very_uneven_classes_with_no_speed_train_the_same_twice(learn, tmp_path):
    recordings = [recording(NORMAL, 30), recording("pitted race", 0.13)]
    first = learn(recordings, effort=0.1)
    assert 0.06 < first.card.seconds <= 0.13 / 2
    assert not first.card.transform.use_speed
    assert first.confusion.balanced_accuracy > 0.95
    (tmp_path / "out").rename(tmp_path / "first")
    again = learn(recordings, effort=0.1)
    assert torch.equal(first.network.stretches.last, again.network.stretches.last)


def test_thirty_classes_and_none_of_them_normal(learn):
    def machine(number):
        rig = replace(RIG, resonances=(Resonance(400 * 1.09**number, damping=0.02),))
        return Simulator(rig, RATE, number).burst(0.5, {Part.OUTER_RACE: 3}).samples[0]

    outcome = learn([(f"gear {n} + rub", machine(n), RATE) for n in range(30)], effort=0.05)
    assert len(outcome.card.labels) == 30
    assert outcome.confusion.balanced_accuracy > 0.8  # chance is 0.03


def test_mixed_rates_meet_at_the_slowest_so_that_bandwidth_tells_no_class(learn):
    recordings = [recording(NORMAL, 1, 6667), recording("pitted race", 1, 25_600)]
    card = learn(recordings, augment="oversample").card
    assert (card.sample_rate, card.lowest_rate) == (6667, 6667)
    assert 0.19 < card.seconds <= 0.2
    assert learn(recordings, augment="oversample", sample_rate=RATE).card.sample_rate == RATE


def test_a_window_that_is_asked_for_is_kept_or_refused(learn):
    recordings = [recording(NORMAL, 1), recording("pitted race", 1)]
    assert learn(recordings, window=0.3, physical=False).card.window == 3600
    with pytest.raises(BrinellError, match="'normal' has too little signal"):
        learn(recordings, window=0.6)
    with pytest.raises(BrinellError, match="--window must be at least"):
        learn(recordings, window=0.001)


def test_generated_faults_resemble_real_ones_at_a_speed_that_was_recorded_only_healthy():
    labels = tuple(FAULTS)

    def data(*rows):
        segments = [
            Segment(bursts(FAULTS[name], rpm=rpm)[0].samples[0], labels.index(name), rpm=rpm)
            for name, rpm in rows
        ]
        return Dataset(labels, RATE, tuple(segments), RATE)

    method = find_method(RunOptions(physical=False))
    taught = data((NORMAL, 1200), *((name, 1800) for name in FAULTS))
    made = method.gans["normal-to-fault"](Task(method, taught, Session(effort=0.1))).samples
    real = Task(method, data(*((name, 1200) for name in FAULTS)), Session()).real
    made, real = (each.leading(method.learned) for each in (made, real))
    centres = np.stack([real.of(label).mean(axis=0) for label in range(len(FAULTS))])
    nearest = np.linalg.norm(made.features[:, None] - centres, axis=2).argmin(axis=1)
    assert set(made.labels) == {1, 2}
    assert (nearest == made.labels).mean() > 0.9


def test_more_data_gets_more_steps():
    def steps(seconds):
        samples = np.zeros(round(seconds * RATE), np.float32)
        segments = tuple(Segment(samples, label, Path(str(label))) for label in range(2))
        method = find_method(RunOptions())
        data = Dataset((NORMAL, "fault"), RATE, segments, RATE)
        return method.tailor.fit(data, method.window).fitting.steps

    assert steps(0.44) < steps(2) < steps(60) == steps(600)
