import re

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from brinell.diagnosis.machine import Machine
from brinell.offline import diagnose
from brinell.pages.recording import recording_page
from brinell.simulator import Rig, Simulator
from tests.support.agent import brinell
from tests.support.browser import PHONE, fits_its_window, texts
from tests.support.plant import ORDERS, burst


def page_of(frames, name="pump.wav"):
    machine = Machine(**ORDERS)
    return recording_page(name, diagnose(frames, machine, None), frames, machine.orders).decode()


def test_diagnose_writes_a_page_that_stands_alone(tmp_path, visit):
    recording, target = tmp_path / "<img src=x onerror=alert(1)>.wav", tmp_path / "page.html"
    samples = Simulator(Rig(), 12000).stream(6, {"inner_race": 2}).samples[0]
    soundfile.write(recording, samples, 12000, "FLOAT")
    orders = [f"--{name}={order}" for name, order in ORDERS.items()]
    result = brinell("diagnose", recording, "--rpm", 1800, *orders, "--page", target)
    assert result.returncode == 0, result.stderr

    page = visit(target.as_uri(), PHONE, offline=True)
    assert texts(page, "h1, .verdict h2") == [recording.name, "Inner race fault"]
    assert "inner race" in texts(page, ".verdict li")[0].lower()
    assert texts(page, "h3")[:4] == ["Envelope spectrum", "Spectrum", "Waveform", "Scalogram"]
    assert texts(page, ".marker.found")[0] == "BPFI"
    assert texts(page, ".events b") == ["Raised"]
    assert page.locator("script, img, a").count() == 0
    page.eval_on_selector("image", "image => image.decode()")
    assert fits_its_window(page)


def test_the_signal_shown_is_that_of_the_fault_though_it_ends_early():
    machine = Simulator(Rig(), 12000)
    frames = [machine.stream(3), machine.stream(12, {"outer_race": 2}), machine.stream(2, rpm=0)]
    page = page_of([*frames, machine.stream(5, rpm=0)])
    start = float(re.search(r"3 s from ([\d.]+) s on", page)[1])
    assert 3 <= start <= 14


def test_a_file_name_that_is_no_text_still_gives_a_page():
    assert "caf?.wav" in page_of([burst(np.zeros(100))], "caf\udce9.wav")


@pytest.mark.filterwarnings("error")
@given(
    length=st.sampled_from([1, 2, 63, 64, 65, 1000, 30_000]),
    rate=st.sampled_from([100, 12_000, 1_000_000]),
    scale=st.sampled_from([0, 1e-42, 1e-6, 1, 1e30]),
    rpm=st.sampled_from([None, 0, 0.01, 60, 1800, 1e6]),
)
def test_any_measurement_gives_a_page_of_finite_numbers(length, rate, scale, rpm):
    samples = scale * np.random.default_rng(0).normal(size=length)
    page = re.sub(r'"data:[^"]*"', "", page_of([burst(samples, rate, rpm=rpm)]))
    assert "Waveform" in page
    assert not re.search(r"\b(nan|inf)\b|\d{15}", page)
