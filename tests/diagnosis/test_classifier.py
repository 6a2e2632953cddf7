import json

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from brinell.diagnosis.card import Calibration
from brinell.diagnosis.classifier import Classifier, Scores
from brinell.diagnosis.verdict import UNKNOWN, Refusal
from brinell.errors import BrinellError
from brinell.ingest.frame import Frame, Unit
from tests.support.models import RATE, TONES, tone, tone_card, tone_model

CARD = tone_card().model_dump(mode="json")
MODEL = tone_model(json.dumps(CARD))
CLASSIFIER = Classifier(MODEL)


def frame(*labels, seconds=1.0, rate=RATE, **fields):
    return Frame(np.stack([tone(label, seconds, rate) for label in labels]), rate, **fields)


def labels_of(answer):
    return "refused" if isinstance(answer, Refusal) else [opinion.label for opinion in answer]


@given(
    st.lists(
        st.tuples(
            st.lists(st.sampled_from(list(TONES)), min_size=1, max_size=3),
            st.sampled_from([0.01, 0.05, 1.0, 2.5]),
            st.sampled_from([RATE, 25_600, 11_500]),
        ),
        max_size=5,
    )
)
def test_every_channel_in_a_mixed_batch_gets_its_own_label(cases):
    frames = [frame(*labels, seconds=seconds, rate=rate) for labels, seconds, rate in cases]
    expected = [labels if seconds > 0.01 else "refused" for labels, seconds, _ in cases]
    assert [labels_of(answer) for answer in CLASSIFIER.classify(frames)] == expected


def test_an_opinion_names_the_models_classes_and_whether_its_own_is_only_simulated():
    _, unseen, seen = labels = tuple(TONES)
    training = {"simulated_faults": [unseen, seen], "real_faults": [seen]}
    classifier = Classifier(tone_model(tone_card(training=training).model_dump_json()))
    (opinions,) = classifier.classify([frame(*labels)])
    assert [opinion.simulated for opinion in opinions] == [False, True, False]
    assert {opinion.classes for opinion in opinions} == {labels}


def test_gravity_changes_nothing():
    plain = frame("gear", rate=25_600)
    tilted = Frame(plain.samples * 0.01 + 1, plain.rate)
    ((one,), (other,)) = CLASSIFIER.classify([plain, tilted])
    assert (other.label, other.confidence) == ("gear", pytest.approx(one.confidence, abs=1e-3))


@pytest.mark.parametrize(
    ("measurement", "reason"),
    [
        (frame("gear", rate=4000), "12000 Hz or more, not 4000 Hz"),
        (frame("gear", seconds=0.01), "0.0333 s of signal, not 0.01 s"),
        (frame("gear", unit=Unit.MM_PER_S), "trained on acceleration"),
    ],
)
def test_a_refusal_says_why(measurement, reason):
    (refusal,) = CLASSIFIER.classify([measurement])
    assert reason in refusal.reason


def test_undecided_or_novel_windows_are_unknown():
    card = tone_card(calibration=Calibration(max_novelty=2.0))
    classifier = Classifier(tone_model(card.model_dump_json()))
    sure, split = np.float32([[9, 0, 0]] * 3), 9 * np.eye(3, dtype=np.float32)
    assert classifier.opinion(Scores(sure, np.full(3, 1.0))).label == "normal"
    assert classifier.opinion(Scores(sure, np.full(3, 3.0))).label == UNKNOWN
    assert classifier.opinion(Scores(split, np.full(3, 1.0))).label == UNKNOWN


def test_confidence_falls_to_a_half_as_novelty_nears_its_limit():
    card = tone_card(calibration=Calibration(max_novelty=2.0))
    classifier, sure = Classifier(tone_model(card.model_dump_json())), np.float32([[20, 0, 0]])
    confidences = [classifier.opinion(Scores(sure, np.full(1, n))).confidence for n in (-9, 1, 2)]
    assert confidences == pytest.approx([1, 0.731, 0.5], abs=1e-3)


def with_card(**changes):
    return tone_model(json.dumps(CARD | changes))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a complete"),
        (MODEL[: len(MODEL) // 2], "not a complete"),
        (b"path,label\n", "not a complete"),
        (tone_model(None), "no Brinell model card"),
        (tone_model("{"), "card is not valid"),
        (with_card(format_version=2, novel_key=1), "version 2, is newer"),
        (with_card(window=-1), "window"),
        (with_card(window=800), "does not take the input"),
        (with_card(labels=["a", "b"]), "one score for each label"),
        (None, "No such file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_model_file_gets_a_clear_error(tmp_path, content, message):
    path = tmp_path / "model.onnx"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(BrinellError, match=message) as error:
        Classifier.load(path)
    assert str(path) in str(error.value)


def test_a_model_whose_weights_are_in_another_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "model.onnx"
    onnx.save(onnx.load_from_string(MODEL), path, save_as_external_data=True, location="weights")
    with pytest.raises(BrinellError, match="self-contained"):
        Classifier.load(path)
