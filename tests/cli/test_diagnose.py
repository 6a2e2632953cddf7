import json
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from typer.testing import CliRunner

from brinell.cli import app
from tests.support.agent import brinell
from tests.support.files import WRITERS, as_arguments, save
from tests.support.models import tone, tone_card, tone_model

RATE = 12_000
MACHINE = ("--rpm=1796", "--bpfo=3.5848", "--bpfi=5.4152", "--bsf=2.3568")


def diagnose(*arguments):
    result = CliRunner().invoke(app, ["diagnose", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def as_json(*arguments):
    return json.loads(diagnose(*arguments, *MACHINE, "--json"))


@pytest.fixture(scope="module")
def faulty(data):
    return soundfile.read(data / "cwru" / "IR007_0hp.wav", 3 * RATE, dtype="float32")[0]


@pytest.fixture(scope="module")
def healthy(data):
    return soundfile.read(data / "cwru" / "normal_0hp.wav", 3 * RATE, dtype="float32")[0]


@pytest.fixture
def wav(tmp_path):
    def wav(signal, name="a.wav"):
        soundfile.write(tmp_path / name, signal, RATE, "FLOAT")
        return tmp_path / name

    return wav


@pytest.mark.parametrize("name", WRITERS)
def test_a_real_recording_gets_the_same_diagnosis_in_every_format(data, faulty, tmp_path, name):
    expected = as_json(data / "cwru" / "IR007_0hp.wav", "--end=3")
    found = as_json(tmp_path / name, *as_arguments(save(tmp_path / name, faulty, RATE)))
    assert (found["status"], found["label"]) == ("fault", "inner_race")
    for close in ("confidence", "indicators"):
        assert found.pop(close) == pytest.approx(expected.pop(close), rel=1e-4)
    assert found | {"file": ""} == expected | {"file": ""}


def test_finding_nothing_without_grounds_is_learning(wav, healthy, caplog):
    found = as_json(wav(healthy))
    assert (found["status"], found["label"], caplog.text) == ("learning", "normal", "")
    diagnose(wav(healthy))
    assert "without --model, or --rpm" in caplog.text


@pytest.mark.parametrize(("label", "status"), [("normal", "healthy"), ("gear", "fault")])
def test_a_model_names_the_class_even_of_a_short_file(wav, tmp_path, label, status):
    (tmp_path / "m.onnx").write_bytes(tone_model(tone_card().model_dump_json()))
    found = json.loads(diagnose(wav(tone(label, 0.2)), "--model", tmp_path / "m.onnx", "--json"))
    assert (found["status"], found["label"]) == (status, label)


@pytest.mark.parametrize(
    ("length", "status", "reason"),
    [(6000, "fault", "inner race"), (2000, "learning", "revolutions"), (9, "bad_signal", "few")],
)
def test_a_file_under_a_second_is_judged_as_far_as_it_can_be(wav, faulty, length, status, reason):
    found = as_json(wav(faulty[:length]))
    assert found["status"] == status
    assert reason in " ".join(found["reasons"])


def test_silence_is_a_bad_signal(wav):
    assert as_json(wav(np.zeros(RATE)))["status"] == "bad_signal"


def test_the_worst_channel_speaks_and_is_named(wav, healthy, faulty):
    found = as_json(wav(np.stack([healthy, faulty], axis=1)), "--channel=all")
    assert (found["label"], found["channel"]) == ("inner_race", "2")


def test_gaps_and_what_they_cost_are_reported(wav, faulty):
    signal = faulty.copy()
    signal[RATE // 2] = np.nan
    found = as_json(wav(signal))
    assert (found["status"], found["gaps"], found["seconds"]) == ("fault", 1, 2)
    assert found["skipped_seconds"] == pytest.approx(1, abs=1e-3)


def test_a_life_of_bursts_ends_in_its_fault(data):
    options = ["--sample-rate=20480", "--scale=0.001", "--rpm=2000", "--bpfo=7.09", "--start=900"]
    text = diagnose(data / "lives" / "ims_1.npy", *options)
    assert "fault, outer_race" in text
    assert "84 burst(s)" in text


def test_a_bad_file_is_named_and_the_others_are_still_diagnosed(wav, faulty, healthy, tmp_path):
    files = [wav(faulty, "a.wav"), tmp_path / "absent.wav", tmp_path, wav(healthy, "b.wav")]
    result = brinell("diagnose", *files, *MACHINE, "--json")
    found = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(each["file"], each["label"]) for each in found] == [
        (str(files[0]), "inner_race"),
        (str(files[3]), "normal"),
    ]
    assert result.returncode == 1
    assert "absent.wav: No such file" in result.stderr
    assert "is a folder" in result.stderr


def test_fault_frequencies_in_hertz_are_refused(wav, faulty):
    result = brinell("diagnose", wav(faulty), "--bpfo=107.3")
    assert (result.returncode, result.stderr.split(":")[1]) == (1, " --bpfo")


def test_a_page_is_written_beside_the_result(wav, faulty, tmp_path):
    assert as_json(wav(faulty), "--page", tmp_path / "a.html")["label"] == "inner_race"
    assert "inner race impacts" in (tmp_path / "a.html").read_text().lower()


def test_the_plain_install_reads_the_common_formats_and_names_the_extra(faulty, tmp_path):
    names = ["seconds.csv", "float.wav", "arrays.npz", "struct.mat", "table.lvm", "table.parquet"]
    for name in names:
        save(tmp_path / name, faulty, RATE)
    without = "sys.modules.update(dict.fromkeys(['pyarrow', 'h5py', 'nptdms', 'pyuff', 'torch']))"
    program = f"import sys; {without}; from brinell.cli import main; main()"
    command = [sys.executable, "-c", program, "diagnose", *names, *MACHINE]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.stdout.count("fault, inner_race") == 5
    assert "install brinell[files]" in result.stderr
