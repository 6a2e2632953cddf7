import numpy as np
import pytest
import soundfile

from brinell.diagnosis.machine import Machine
from brinell.diagnosis.summary import summarise
from brinell.errors import BrinellError
from brinell.ingest.frame import Unit
from brinell.ingest.segmenter import measurements
from brinell.pipeline import Pipeline
from brinell.service.settings import load_settings
from brinell.signal.resample import resample
from tests.support.wire import COUNTS_PER_G, EXAMPLES, FORMATS, Bench

RATE = 12_000


@pytest.mark.parametrize("name", FORMATS)
def test_a_ramp_survives_every_format(name):
    ramps = (np.arange(3 * 4500).reshape(3, -1) - 6000) / COUNTS_PER_G
    table, messages = FORMATS[name](ramps, RATE)
    bench = Bench(table)
    frames = bench.send_all(messages)
    received = np.concatenate([frame.samples for frame in frames], axis=1)
    np.testing.assert_allclose(received, ramps[: len(received)], atol=1e-6)
    assert received.dtype == np.float32
    assert frames[0].channels in [("",), ("x", "y", "z")]
    assert frames[0].rate == pytest.approx(RATE)
    assert frames[0].unit is Unit.G
    assert len(bench.stretches()) == 1
    assert not bench.drops


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.toml")), ids=lambda path: path.stem)
def test_every_example_is_valid_exercised_and_marked(path):
    assert load_settings(path).sensors
    assert path.stem in FORMATS
    assert "Built from public documentation" in path.read_text()


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.toml")), ids=lambda path: path.stem)
def test_an_example_saved_by_another_editor_reads_the_same_or_says_why_not(path, tmp_path):
    text, copy = path.read_text(), tmp_path / path.name
    for variant in (text.replace("\n", "\r\n"), "\ufeff" + text, text.replace(" = ", "\t=\t")):
        copy.write_bytes(variant.encode())
        assert load_settings(copy).sensors == load_settings(path).sensors
    for raw, words in (
        (text.encode("utf-16"), "UTF-8"),
        (f"# Kühler\n{text}".encode("cp1252"), "UTF-8"),
        (text.replace('"', "\u201d").encode(), "line"),
    ):
        copy.write_bytes(raw)
        with pytest.raises(BrinellError, match=words):
            load_settings(copy)


def diagnose(table, messages):
    bench = Bench(table | {"rpm": 1797})
    pipeline = Pipeline()
    pipeline.add_sensor("s", Machine(bpfo=3.5848, bpfi=5.4152, bsf=2.3568), None)
    outcomes = list(pipeline.judge(("s", each) for each in measurements(bench.send_all(messages))))
    assert not bench.drops
    return summarise([outcome.verdict for outcome in outcomes])


@pytest.mark.parametrize("name", FORMATS)
def test_a_real_recording_gets_the_same_diagnosis_in_every_format(name, data):
    samples, rate = soundfile.read(data / "cwru" / "IR007_0hp.wav", frames=5 * RATE)
    quiet = np.random.default_rng(0).normal(0, 0.02, (2, len(samples)))
    wave = np.vstack([samples, quiet[0], quiet[1] + 1])  # gravity lies on z
    verdict = diagnose(*FORMATS[name](wave, rate))
    assert (verdict.status, verdict.label) == ("fault", "inner_race")
    assert verdict.channel in ("", "x")
    assert verdict.indicators["rms"] == pytest.approx(samples.std(), rel=0.03)


def test_a_burst_too_short_to_analyse_is_reported():
    table = {"topic": "v/+", "mode": "burst", "sample_rate": RATE}
    verdict = diagnose(table, [("v/a", {"samples": np.sin(np.arange(20)).tolist()})])
    assert verdict.status == "bad_signal"
    assert "too few" in verdict.reasons[0]


def test_the_reported_rate_is_used_when_the_sensors_clock_is_off(data):
    samples, rate = soundfile.read(data / "cwru" / "IR007_0hp.wav", 3 * RATE, dtype="float32")
    wave = resample(np.tile(samples, (3, 1)), rate, 0.96 * rate)
    table, messages = FORMATS["sensemore"](wave, 0.96 * rate)
    assert diagnose(table | {"sample_rate": rate}, messages).label == "inner_race"
