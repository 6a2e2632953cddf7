"""The product from the outside: its commands, Mosquitto and Prometheus."""

import csv
import json
import urllib.parse
import urllib.request
from contextlib import contextmanager

import soundfile

from brinell.simulator import Rig, Simulator
from tests.support.agent import SENSORS, AgentProcess, brinell
from tests.support.broker import Client, Mosquitto
from tests.support.deploy import check, server
from tests.support.processes import free_port, program, wait_for

QUICK = ("--effort", 0.2)


def succeed(result):
    assert result.returncode == 0, result.stderr
    return result.stdout


@contextmanager
def prometheus(folder, target):
    """A function from a query to its rows' labels."""
    port, config = free_port(), folder / "prometheus.yml"
    job = {"job_name": "agent", "scrape_interval": "1s", "static_configs": [{"targets": [target]}]}
    config.write_text(json.dumps({"scrape_configs": [job]}))
    flags = [f"--config.file={config}", f"--storage.tsdb.path={folder / 'series'}"]
    command = [program("prometheus"), *flags, f"--web.listen-address=127.0.0.1:{port}"]

    def query(expression):
        url = f"http://127.0.0.1:{port}/api/v1/query?query={urllib.parse.quote(expression)}"
        with urllib.request.urlopen(url, timeout=30) as response:
            return [row["metric"] for row in json.load(response)["data"]["result"]]

    with server(command, port, folder / "prometheus.log"):
        wait_for(lambda: "Server is ready" in (folder / "prometheus.log").read_text())
        yield query


def test_real_recordings_become_a_model_then_classes_alarms_and_metrics(data, tmp_path):
    manifest = data / "cwru/scarce-train.csv"
    succeed(brinell("train", manifest, "--out", tmp_path / "run", *QUICK))
    rows = list(csv.DictReader(manifest.read_text().splitlines()))
    faults = {row["label"] for row in rows} - {"normal"}
    tables, model = SENSORS + "stale_after = 600", f'model = "{tmp_path}/run/model.onnx"'

    with (
        Mosquitto(tmp_path) as broker,
        Client(broker.port) as client,
        AgentProcess(tmp_path, broker.port, tables, top=model) as agent,
        prometheus(tmp_path, f"127.0.0.1:{agent.port}") as query,
    ):
        seconds = {}
        for row in rows:  # each from where its training part ends
            file, label = manifest.parent / row["path"], row["label"]
            options = ("--topic", f"plant/{label}/vibration", "--port", broker.port, "--fast")
            succeed(brinell("replay", file, *options, "--rpm", row["rpm"], "--start", row["end"]))
            seconds[label] = int(soundfile.info(file).duration - float(row["end"]))
        wait_for(lambda: len(client.states()) == sum(seconds.values()))
        wait_for(lambda: agent.metric("brinell_alerts_undelivered") == 0)
        wait_for(lambda: len(query("brinell_sensor_status")) == len(rows))
        wait_for(lambda: len(query("brinell_sensor_alarm")) == len(faults))

        assert {series["label"] for series in query("brinell_sensor_alarm")} == faults
        assert check("promtool", "check", "metrics", input=agent.get("/metrics")[1]) == ""
        assert agent.metric("brinell_samples_analysed_total") == 12_000 * sum(seconds.values())
        assert agent.metric("brinell_messages_dropped_total") == 0

    for label, count in seconds.items():
        verdicts = [(state["status"], state["label"]) for state in client.states(label)]
        assert verdicts == [("fault" if label in faults else "healthy", label)] * count
    alerts = [(alert["sensor"], alert["event"], alert["label"]) for alert in client.alerts()]
    assert sorted(alerts) == [(label, "raised", label) for label in sorted(faults)]


def test_an_unexplained_alarm_is_labelled_and_then_named_by_a_retrained_model(tmp_path):
    tables = '[[sensors]]\ntopic = "plant/+/vibration"\nlearn = 20\nstale_after = 600\n'
    pump, fault = Simulator(Rig(), 12_000), {"outer_race": 3}
    with (
        Mosquitto(tmp_path) as broker,
        Client(broker.port) as client,
        AgentProcess(tmp_path, broker.port, tables) as agent,
    ):
        client.send("pump", pump.stream(30))
        client.send("pump", pump.stream(15, fault))
        (alarm,) = wait_for(client.alerts)
        assert (alarm["status"], alarm["label"]) == ("anomaly", "unknown")

        def alarm_captures():
            lines = succeed(agent.command("captures", "list", "--json")).splitlines()
            return [each["id"] for each in map(json.loads, lines) if each["cause"] == "alarm"]

        (capture,) = wait_for(alarm_captures)
        succeed(agent.command("captures", "label", capture, "spalled_race"))
        manifest = succeed(agent.command("captures", "export", "--out", tmp_path / "field"))
        succeed(brinell("train", manifest.strip(), "--out", tmp_path / "run", *QUICK))

        agent.configure(tables + 'model = "run/model.onnx"')
        wait_for(lambda: "reloaded" in agent.log)
        client.send("pump", pump.stream(5, fault))
        wait_for(lambda: len(client.alerts()) == 2)

    named = client.alerts()[1]
    assert (named["event"], named["status"], named["label"]) == (
        "escalated",
        "fault",
        "spalled_race",
    )
    assert len({state["run"] for state in client.states()}) == 1  # no restart
