"""`brinell replay`, through Mosquitto."""

import json
import os
import subprocess
import time

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from brinell.ingest.frame import Continuity, Frame
from brinell.service.replay import cut
from tests.support.agent import BRINELL, SENSORS, AgentProcess, brinell
from tests.support.broker import Client, Mosquitto
from tests.support.files import samples_of
from tests.support.processes import wait_for

RATE = 12_000
TOPIC = "plant/pump/vibration"
ORDERS = "bpfo = 3.5848\nbpfi = 5.4152\nbsf = 2.3568\n"
OTHER_SENSORS = f"""
[[sensors]]
topic = "packed/+"
format = "binary"
sample_rate = 12000
channels = ["x", "y"]
rpm = 1796
{ORDERS}
[[sensors]]
topic = "bursts/+"
mode = "burst"
{ORDERS}
"""


@pytest.fixture
def ramp(tmp_path):
    signal = np.linspace(0, 1, 6000, dtype=np.float32)
    soundfile.write(tmp_path / "ramp.wav", signal, RATE, "FLOAT")
    return tmp_path / "ramp.wav", signal


def replay(broker, path, topic, *options):
    result = brinell("replay", path, "--topic", topic, "--port", broker.port, *options)
    assert result.returncode == 0, result.stderr
    return result


def test_every_sample_arrives_in_order_and_no_sooner_than_real_time(broker, ramp):
    path, signal = ramp
    with Client(broker.port, TOPIC) as client:
        before = time.time()
        replay(broker, path, TOPIC, "--samples=2400", "--rpm=900", "--unit=g", "--speed=0.25")
        assert time.time() - before > 1.6
        wait_for(lambda: len(client.heard) == 3)
    messages = client.on(TOPIC)
    assert [value for message in messages for value in message["samples"]] == signal.tolist()
    facts = [(each["seq"], each["sample_rate"], each["rpm"], each["unit"]) for each in messages]
    assert facts == [(seq, RATE, 900, "g") for seq in range(3)]


def test_the_agent_judges_a_replay_as_diagnose_judges_the_file(broker, data, tmp_path):
    faulty, healthy = (
        soundfile.read(data / "cwru" / f"{name}_0hp.wav", 4 * RATE)[0]
        for name in ("IR007", "normal")
    )
    np.save(tmp_path / "rows.npy", faulty.reshape(4, -1))
    faulty[RATE + 5000] = np.nan  # a window across this gap would make a fourth measurement
    axes = np.stack([np.append(healthy, 0), np.append(faulty, 0)], axis=1)
    np.savetxt(tmp_path / "axes.csv", axes, "%.5f", ",", header="x,y")
    options = ("--sample-rate=12000", "--rpm=1796")
    plays = {
        "pump": ("axes.csv", TOPIC, 3),
        "fan": ("axes.csv", "packed/fan", 3, "--binary"),
        "mill": ("rows.npy", "bursts/mill", 4, "--bursts"),
    }
    orders = [f"--{line.replace(' ', '')}" for line in ORDERS.splitlines()]
    offline = brinell("diagnose", tmp_path / "axes.csv", *options, *orders, "--json")
    expected = json.loads(offline.stdout)

    with (
        Client(broker.port) as client,
        AgentProcess(tmp_path, broker.port, SENSORS + OTHER_SENSORS),
    ):
        for name, topic, _, *more in plays.values():
            hints = replay(broker, tmp_path / name, topic, "--fast", *options, *more).stderr
        wait_for(lambda: all(len(client.states(s)) >= play[2] for s, play in plays.items()))
    assert "mode = 'burst'" in hints
    assert [state["label"] for state in client.states()] == ["inner_race"] * 10
    for sensor in ("pump", "fan"):
        last = client.states(sensor)[-1]
        assert (last["channel"], last["indicators"]) == ("y", expected["indicators"])


def test_a_loop_repeats_with_a_gap_and_fails_when_the_broker_goes(broker, ramp):
    options = ["--topic", TOPIC, "--port", str(broker.port), "--loop", "--samples=6000"]
    command = [*BRINELL, "replay", ramp[0], *options]
    with Client(broker.port, TOPIC) as client:
        process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        try:
            wait_for(lambda: len(client.heard) >= 2)
            broker.stop()
            assert "the replay is incomplete" in process.communicate(timeout=120)[1]
        finally:
            process.kill()
    assert [message["seq"] for message in client.on(TOPIC)[:2]] == [0, 2]


def test_settings_or_variables_give_the_broker_and_its_refusal_is_named(tmp_path, ramp):
    command = ("replay", ramp[0], "--topic", TOPIC)
    with Mosquitto(tmp_path, "allow_anonymous false") as broker:
        (tmp_path / "a.toml").write_text(f"[mqtt]\nport = {broker.port}\n{SENSORS}")
        for result in (
            brinell(*command, "--config", tmp_path / "a.toml"),
            brinell(*command, env=os.environ | {"BRINELL_MQTT__PORT": str(broker.port)}),
        ):
            assert result.returncode == 1
            assert f"{broker.port} refused the connection" in result.stderr


def test_a_wildcard_topic_is_refused(broker, ramp):
    result = brinell("replay", ramp[0], "--topic", "plant/+/vibration", "--port", broker.port)
    assert "no + or #" in result.stderr


@given(
    pieces=st.lists(st.tuples(st.integers(1, 50), st.booleans()), min_size=1, max_size=9),
    length=st.integers(1, 40),
)
def test_cutting_into_messages_keeps_every_sample_and_gap(pieces, length):
    frames, position = [], 0
    for size, after_gap in pieces:
        joins = Continuity.START if after_gap or not frames else Continuity.CONTINUES
        samples = np.arange(position, position + size, dtype=np.float32)[None]
        frames.append(Frame(samples, RATE, continuity=joins))
        position += size

    def starts(frames):
        return [frame.samples[0, 0] for frame in frames if frame.continuity is Continuity.START]

    messages = list(cut(frames, length))
    np.testing.assert_array_equal(samples_of(messages), samples_of(frames))
    assert starts(messages) == starts(frames)
    assert max(message.length for message in messages) <= length
