from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from brinell.errors import BrinellError
from brinell.ingest.manifest import Entry, read_manifest
from brinell_training.dataset import Dataset, Segment
from brinell_training.loading import load_dataset
from brinell_training.splits import Basis, split_dataset
from tests.support.models import RATE, TONES, WINDOW, tone, write_tones

LENGTH = 10
PLACE = 1000  # a sample's value is its recording times this, plus its position


def numbered(recording, label, start, length, bearing=None):
    samples = np.arange(start, start + length, dtype=np.float32) + recording * PLACE
    return Segment(samples, label, Path(str(recording)), start, bearing, rpm=label + 1.0)


def dataset(*segments):
    return Dataset(("normal", "fault"), RATE, segments, RATE)


def values(data):
    return {value for segment in data.segments for value in segment.samples.tolist()}


@st.composite
def datasets(draw):
    """Rows that may overlap, and recordings that may turn from one class to the other."""
    segments = []
    for label in (0, 1):
        for _ in range(draw(st.integers(1, 4))):
            recording, start = draw(st.integers(0, 3)), draw(st.integers(0, 200)) + 500 * label
            bearing = draw(st.sampled_from([None, f"bearing {recording // 2}"]))
            length = draw(st.integers(2 * LENGTH, 300))
            segments.append(numbered(recording, label, start, length, bearing))
    return dataset(*draw(st.permutations(segments)))


@given(datasets())
def test_no_sample_lies_on_both_sides_and_each_side_has_every_class(data):
    split = split_dataset(data, LENGTH)
    assert not values(split.train) & values(split.held)
    assert split.train.count(LENGTH, 1).all()
    assert split.held.count(LENGTH, 1).all()


@given(datasets(), st.integers(1, 30), st.integers(1, 50))
def test_windows_are_unbroken_and_of_their_own_class(data, hop, limit):
    crops = data.crops(np.array([0, 1] * 20), LENGTH, np.random.default_rng(0))
    tiles = data.tile(LENGTH, hop, limit)
    assert np.array_equal(np.bincount(tiles.labels), np.minimum(data.count(LENGTH, hop), limit))
    for windows in (crops, tiles):
        assert (np.diff(windows.samples) == 1).all()
        assert np.array_equal(windows.samples[:, 0] % PLACE >= 500, windows.labels)
        assert np.array_equal(windows.rpm, windows.labels + 1)


def test_each_class_is_split_on_the_strongest_basis_it_allows():
    bearings = [numbered(n, 0, 0, 100, f"bearing {n // 2}") for n in range(4)]
    lone = numbered(4, 1, 0, 100)
    split = split_dataset(dataset(*bearings, lone), LENGTH)
    assert split.bases == (Basis.BEARING, Basis.TIME)
    assert [each.bearing for each in split.held.of_class(0)] == ["bearing 0"] * 2
    assert [(each.start, len(each.samples)) for each in split.held.of_class(1)] == [(75, 25)]
    two = split_dataset(dataset(*bearings, lone, numbered(5, 1, 0, 50)), LENGTH)
    assert (two.bases[1], two.held.of_class(1)[0].recording) == (Basis.RECORDING, Path("5"))


def test_a_bearing_seen_healthy_and_faulty_stays_on_one_side():
    lengths = {(0, "a"): 50, (0, "b"): 90, (1, "a"): 90, (1, "b"): 50}
    segments = [
        numbered(n, label, 0, length, bearing)
        for n, ((label, bearing), length) in enumerate(lengths.items())
    ]
    assert {each.bearing for each in split_dataset(dataset(*segments), LENGTH).held.segments} == {
        "a"
    }


def test_bursts_of_one_window_are_split_between_bursts():
    bursts = [numbered(label, label, 50 * n, LENGTH + 3) for label in (0, 1) for n in range(2)]
    assert split_dataset(dataset(*bursts), LENGTH).held.count(LENGTH, LENGTH).tolist() == [1, 1]


def test_too_little_signal_and_contradictions_are_named():
    normal = numbered(0, 0, 0, 100)
    with pytest.raises(BrinellError, match="'fault' has too little signal"):
        split_dataset(dataset(normal, numbered(1, 1, 0, 15)), LENGTH)
    with pytest.raises(BrinellError, match="both 'normal' and 'fault'"):
        split_dataset(dataset(normal, numbered(0, 1, 90, 100)), LENGTH)
    assert split_dataset(dataset(normal, numbered(0, 1, 100, 100)), LENGTH)
    assert split_dataset(dataset(normal, replace(normal, label=1, channel="fan end")), LENGTH)


def test_mixed_rates_arrive_at_one_rate(tmp_path):
    rates = {"pump": 51_200, "normal": 8000, "gear": RATE}
    rows = [{"label": label, "seconds": 1, "rate": rate} for label, rate in rates.items()]
    data = load_dataset(read_manifest(write_tones(tmp_path, rows)), RATE, WINDOW)
    assert (data.labels, data.lowest_rate) == (("normal", "gear", "pump"), 8000)
    for segment in data.segments:
        assert np.abs(np.fft.rfft(segment.samples)).argmax() == TONES[data.labels[segment.label]]


def test_each_live_channel_is_a_segment(tmp_path):
    channels = np.stack([tone("gear", 1), np.ones(RATE), tone("gear", 1, seed=1)], axis=1)
    soundfile.write(tmp_path / "xyz.wav", channels, RATE, "FLOAT")
    entries = read_manifest(write_tones(tmp_path, [{"label": "normal", "seconds": 1}]))
    entries.append(Entry(path=tmp_path / "xyz.wav", label="gear", channel="all"))
    assert load_dataset(entries, RATE, WINDOW).seconds().tolist() == [1, 2]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"label": "Unknown"}, "reserved"),
        ({"unit": "mm/s"}, "holds velocity"),
    ],
)
def test_a_manifest_that_cannot_make_a_model_says_why(tmp_path, change, message):
    rows = [{"label": label, "seconds": 0.2} for label in ("normal", "gear")]
    normal, gear = read_manifest(write_tones(tmp_path, rows))
    with pytest.raises(BrinellError, match=message):
        load_dataset([normal, replace(gear, **change)], RATE, WINDOW)


def test_one_fault_alone_makes_no_model(tmp_path):
    entries = read_manifest(write_tones(tmp_path, [{"label": "gear", "seconds": 0.2}]))
    with pytest.raises(BrinellError, match="different labels, not 1"):
        load_dataset(entries, RATE, WINDOW)
