import subprocess
import time

import numpy as np

from tests.support.agent import BRINELL, AgentProcess, brinell
from tests.support.broker import Client, Mosquitto
from tests.support.models import tone_card, tone_model
from tests.support.processes import free_port, wait_for
from tests.support.wire import EXAMPLES

TABLES = '[[sensors]]\ntopic = "v/+"\nunit = "g"\n'


def write(folder, text):
    (folder / "brinell.toml").write_text(text)
    return folder / "brinell.toml"


def test_valid_settings_need_no_broker():
    result = brinell("check", "--config", EXAMPLES / "sensemore.toml")
    assert result.returncode == 0
    assert "prod/device/+/measure/+/chunk/+" in result.stdout


def test_a_wrong_setting_or_model_is_named(tmp_path):
    for text, words in [
        (TABLES + 'dtype = "int"', "dtype"),
        ('model = "no.onnx"\n' + TABLES, "no.onnx"),
    ]:
        result = brinell("check", "--config", write(tmp_path, text))
        assert result.returncode == 1
        assert words in result.stderr
        assert "Traceback" not in result.stderr


def test_listening_without_a_broker_says_so(tmp_path):
    config = write(tmp_path, f"[mqtt]\nport = {free_port()}\n{TABLES}")
    result = brinell("check", "--config", config, "--listen", 1)
    assert (result.returncode, "cannot connect" in result.stderr) == (1, True)


def test_listening_shows_each_sensor_and_leaves_a_running_agent_alone(tmp_path):
    model = tmp_path / "model.onnx"
    model.write_bytes(tone_model(tone_card().model_dump_json()))
    tables = f'{TABLES}mode = "burst"\nmodel = "{model}"\n[[sensors]]\ntopic = "silent/+"'
    good = {"samples": np.tile([1.5, 0.5], 500).tolist(), "sample_rate": 1000, "rpm": 900}
    with (
        Mosquitto(tmp_path) as broker,
        Client(broker.port) as client,
        AgentProcess(tmp_path / "agent", broker.port, tables) as agent,
    ):
        wait_for(lambda: client.on("brinell/agents/+/status"))
        command = [*BRINELL, "check", "--config", agent.config, "--listen", "3"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as check:
            while check.poll() is None:
                client.publish("v/fan", good)
                client.publish("v/pump", {"values": [1]})
                time.sleep(0.1)
            report = check.stdout.read()
        assert [body["status"] for body in client.on("brinell/agents/+/status")] == ["online"]
    assert "at 1000 Hz, 900 rpm" in report
    assert "RMS 0.5, offset 1 (g)" in report
    assert "the model refuses it" in report
    assert "dropped as malformed: no samples; found 'values'" in report
    assert "silent/+\n  no samples" in report
    assert check.returncode == 1
