"""`brinell demo` as users run it."""

import os
import pty
import re
import signal
import socket
import subprocess
import sys
import tomllib
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
import soundfile

from brinell.demo import plant
from brinell.simulator import Rig, Simulator
from tests.support.agent import BRINELL, brinell
from tests.support.broker import Client
from tests.support.models import tone, tone_card, tone_model
from tests.support.processes import free_port, wait_for

ANY_PORTS = ("--http-port", "0", "--mqtt-port", "0")
BEARING = ("--rpm", 1800, "--bpfo", 3.5848, "--bpfi", 5.4152, "--bsf", 2.3568)


def patched(code):
    """The `brinell` command, after this code has run in its process."""
    return (sys.executable, "-c", f"import sys; {code}; from brinell.cli import main; main()")


@contextmanager
def running(folder, *arguments, command=BRINELL, stdout=subprocess.PIPE, **variables):
    """On leaving, the demo must end cleanly and leave its folder empty."""
    home = folder / "home"
    home.mkdir()
    process = subprocess.Popen(
        [*command, "demo", *ANY_PORTS, *map(str, arguments)],
        cwd=home,
        env=os.environ | {"TMPDIR": str(home), "HOME": str(home)} | variables,
        stdout=stdout,
        stderr=subprocess.PIPE,
        text=True,
    )
    try:
        yield process
        _, errors = process.communicate(timeout=60)
        assert (process.returncode, errors) == (0, "")
        assert list(home.iterdir()) == []
    finally:
        process.kill()


def read_until(process, *wanted):
    text = ""
    while not all(each in text for each in wanted):
        line = process.stdout.readline()
        assert line, text + process.stderr.read()
        text += line
    return text


def ports(text):
    """Of the status page and the broker."""
    return [int(port) for port in re.findall(r"127\.0\.0\.1:(\d+)", text)]


def settings(text):
    return tomllib.loads(Path(re.search(r"Settings: +(.*)", text)[1]).read_text())


def test_the_crack_raises_an_alarm_with_no_torch_and_ctrl_c_ends_it(tmp_path):
    no_torch = patched("sys.modules['torch'] = sys.modules['onnx'] = None")
    with running(tmp_path, "--speed", 10, "--seconds", 200, command=no_torch) as demo:
        text = read_until(demo, "ALARM")
        with urllib.request.urlopen(re.search(r"http://\S+", text)[0]) as response:
            page = response.read().decode()
        demo.send_signal(signal.SIGINT)
    assert "feed-pump: ALARM raised: fault, inner_race" in text
    assert "\x1b" not in text
    for machine in plant.MACHINES:
        assert f"{machine.name}: healthy, normal" in text
        assert machine.name in page


def test_with_no_terminal_it_ends_by_itself(tmp_path):
    brief = patched("from brinell.demo import stage; stage.UNATTENDED_SECONDS = 1")
    with running(tmp_path, command=brief) as demo:
        read_until(demo, "Status page")


def test_a_terminal_gets_a_live_table_and_its_cursor_back(tmp_path):
    screen, terminal = pty.openpty()
    text = b""
    with running(tmp_path, "--speed", 10, stdout=terminal, TERM="xterm", COLUMNS="80") as demo:
        os.close(terminal)
        while b"active" not in text or b"ALARM" not in text:  # a state may come before its alert
            text += os.read(screen, 65536)
        demo.terminate()
        with suppress(OSError):  # how Linux reports that the other end has closed
            while rest := os.read(screen, 65536):
                text += rest
    os.close(screen)
    assert b"ALARM raised" in text
    assert re.search(rb"feed-pump .*fault.*inner_race.*active", text)
    assert text.rfind(b"\x1b[?25h") > text.rfind(b"\x1b[?25l") > 0


def test_busy_ports_and_a_real_agents_variables_are_left_alone(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as other:
        busy = other.getsockname()[1]
        variables = {"BRINELL_MQTT__PORT": str(busy), "BRINELL_STATE_DIR": str(tmp_path / "real")}
        arguments = ("--http-port", busy, "--mqtt-port", busy, "--seconds", 1)
        with running(tmp_path, *arguments, **variables) as demo:
            assert len({busy, *ports(read_until(demo, "Settings"))}) == 3
        other.setblocking(False)
        with pytest.raises(BlockingIOError):
            other.accept()
    assert not (tmp_path / "real").exists()


def test_a_visiting_sensor_is_not_judged_by_the_demos_model(tmp_path):
    port = free_port()
    with running(tmp_path, "--mqtt-port", port, "--seconds", 200) as demo:
        read_until(demo, f"127.0.0.1:{port}")
        with Client(port) as client:
            client.send("mine", Simulator(Rig(), 12000).stream(1))
            (state,) = wait_for(lambda: client.states("mine"))
        demo.send_signal(signal.SIGHUP)
    assert state["status"] == "learning"
    assert not any("model" in reason for reason in state["reasons"])


def test_recordings_are_played_with_no_model(tmp_path):
    files = {
        "east/pump #1.wav": (2, {"outer_race": 2}),
        "west/pump #1.wav": (2, {}),
        "west/short.wav": (0.8, {"inner_race": 2}),
    }
    for name, (seconds, faults) in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        samples = Simulator(Rig(), 12000).stream(seconds, faults).samples[0]
        soundfile.write(tmp_path / name, samples, 12000, "FLOAT")
    arguments = (*(tmp_path / name for name in files), *BEARING, "--speed", 10, "--seconds", 200)
    with running(tmp_path, *arguments) as demo:
        text = read_until(
            demo,
            "pump-1: ALARM raised: fault, outer_race",
            "pump-1-2: learning, normal",
            "short: ALARM raised: fault, inner_race",
        )
        used = settings(text)
        demo.terminate()
    assert not any("model" in table for table in (used, *used["sensors"]))


def test_recordings_are_played_with_the_users_model(tmp_path):
    soundfile.write(tmp_path / "mill.wav", tone("gear", 3), 12000, "FLOAT")
    (tmp_path / "my.onnx").write_bytes(tone_model(tone_card().model_dump_json()))
    arguments = ("../mill.wav", "--model", "../my.onnx", "--speed", 10, "--seconds", 200)
    with running(tmp_path, *arguments) as demo:
        read_until(demo, "mill: ALARM raised: fault, gear")
        demo.terminate()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.wav"], "missing.wav"),
        (["--model", "missing.onnx"], "missing.onnx"),
        (["--rpm", "1800"], "name at least one FILE"),
        (["a.wav"] * 33, "at most 32"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing(tmp_path, arguments, message):
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    result = brinell("demo", *ANY_PORTS, *arguments, cwd=tmp_path, env=environment)
    assert result.returncode == 1
    assert re.fullmatch(rf"error: .*{message}.*\n", result.stderr)
    assert list(tmp_path.iterdir()) == []


def test_the_missing_extra_is_named():
    command = [*patched("sys.modules['amqtt'] = None"), "demo", *ANY_PORTS]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert "brinell[demo]" in result.stderr
