"""The agent behind a real Mosquitto, on simulated machines."""

import socket
import time

import numpy as np

from brinell.simulator import Rig, Simulator
from tests.support.agent import SENSORS, AgentProcess
from tests.support.broker import Client, Mosquitto
from tests.support.processes import wait_for

FAULT = {"outer_race": 2.0}


def machine(seed=0):
    return Simulator(Rig(), 12000, seed)


def agent_statuses(client):
    return [body["status"] for body in client.on("brinell/agents/test/status")]


def test_a_fault_raises_one_alarm_and_a_repair_clears_it(agent, client):
    agent.start()
    pump = machine()
    client.send("pump", pump.stream(5, FAULT))
    (raised,) = wait_for(client.alerts)
    assert (raised["event"], raised["status"], raised["label"]) == ("raised", "fault", "outer_race")
    assert agent.metric("brinell_sensor_alarm", sensor="pump", state="active") == 1

    client.send("pump", pump.stream(30, {}))
    wait_for(lambda: len(client.states("pump")) == 35 and len(client.alerts()) == 2)
    assert client.alerts()[1]["event"] == "cleared"
    assert client.states()[-1]["alarm"] is None
    assert agent.metric("brinell_samples_analysed_total") == 35 * 12000
    assert agent.metric("brinell_sensor_alarm") is None


def test_bad_messages_are_counted_quietly_and_harm_no_other_sensor(agent, client):
    agent.start()
    bad = [b"", b"{", b'{"samples": []}', b'{"samples": [1e39], "sample_rate": 12000}', b"\xff"]
    for payload in bad * 40:
        client.publish("plant/broken/vibration", payload)
    huge = np.resize([3e38, -3e38, 1e-44], 24000).tolist()
    client.publish("plant/wild/vibration", {"samples": huge, "sample_rate": 12000})
    client.send("fan", machine().stream(2, {}))

    wait_for(lambda: len(client.states("fan")) == 2)
    assert all(state["status"] == "bad_signal" for state in client.states("wild"))
    wild_dropped = 0 if client.states("wild") else 1
    assert agent.metric("brinell_messages_dropped_total") == 200 + wild_dropped
    assert agent.metric("brinell_internal_errors_total") == 0
    assert 1 <= agent.log.count("dropped a message") <= 10


def test_a_silent_sensor_goes_stale_and_loses_its_levels_but_not_its_alarm(agent, client):
    agent.configure(SENSORS + "stale_after = 3")
    agent.start()
    client.send("pump", machine().stream(5, FAULT))
    wait_for(lambda: client.alerts() and client.states()[-1]["status"] == "stale")
    assert agent.metric("brinell_sensor_status", sensor="pump", status="stale") == 1
    assert agent.metric("brinell_sensor_rms") is None
    assert agent.metric("brinell_sensor_alarm") == 1


def test_a_sensor_with_a_topic_of_its_own_goes_stale_without_ever_speaking(agent, client):
    agent.configure('[[sensors]]\ntopic = "pump/vibration"\nname = "pump"\nstale_after = 1')
    agent.start()
    assert wait_for(lambda: client.states("pump"))[0]["status"] == "stale"


def test_verdicts_resume_after_a_late_start_and_a_restart_of_the_broker(tmp_path):
    broker = Mosquitto(tmp_path)
    agent = AgentProcess(tmp_path, broker.port)
    try:
        agent.start(ready=False)
        for seed in range(2):
            wait_for(lambda: agent.get("/readyz")[0] == 503)
            assert agent.metric("brinell_mqtt_connected") == 0
            with broker, Client(broker.port) as client:
                agent.wait_until("/readyz")
                client.send("fan", machine(seed).stream(2, {}))
                assert wait_for(client.states)[0]["status"] == "learning"
    finally:
        agent.kill()
    assert "cannot connect to the broker" in agent.log


def test_a_dead_agent_is_told_from_a_live_one(agent, client):
    agent.start()
    client.send("fan", machine().stream(1, {}))
    (state,) = wait_for(client.states)
    agent.kill()
    wait_for(lambda: agent_statuses(client) == ["online", "offline"])

    agent.start()
    assert agent.stop() == 0
    wait_for(lambda: agent_statuses(client) == ["online", "offline"] * 2)
    runs = [body["run"] for body in client.on("brinell/agents/test/status")]
    assert runs[0] == state["run"] != runs[2]


def test_an_alarm_and_a_baseline_outlive_a_kill(agent, client):
    agent.configure(SENSORS + "learn = 10")
    agent.start()
    pump, fan = machine(1), machine(2)
    client.send("pump", pump.stream(5, FAULT))
    client.send("fan", fan.stream(14, {}))
    wait_for(lambda: client.alerts() and len(client.states("fan")) == 14)
    assert client.states("fan")[-1]["status"] == "healthy"
    agent.kill()

    agent.start()
    client.send("pump", pump.stream(6, FAULT))
    client.send("fan", fan.stream(1, {}))
    wait_for(lambda: len(client.states("fan")) == 15)
    assert client.states("fan")[-1]["status"] == "healthy"
    assert client.states("pump")[-1]["alarm"] == "active"
    assert len({alert["id"] for alert in client.alerts()}) == 1


def test_tables_that_share_a_topic_keep_their_own_sensors_after_a_restart(agent, client):
    table = '[[sensors]]\ntopic = "plant/+"\nname = "{0}"\nwhere = {{ kind = "{0}" }}\n'
    agent.configure(table.format("acc") + table.format("vel"))
    samples = np.random.default_rng(0).normal(size=4000).tolist()
    for _ in range(2):
        agent.start()
        client.publish("plant/pump", {"kind": "acc", "samples": samples, "sample_rate": 1000})
        wait_for(lambda: agent.metric("brinell_messages_received_total"))
        assert agent.stop() == 0
    wait_for(lambda: len(client.states("acc.pump")) == 8)


def test_shutdown_does_not_hang_on_a_frozen_broker(agent, broker):
    agent.start()
    broker.freeze()
    assert agent.stop() == 0


def test_a_flood_of_names_is_capped_and_known_sensors_stay(agent, client):
    agent.configure("[limits]\nsensors = 20\n" + SENSORS)
    agent.start()
    fan = machine()
    client.send("fan", fan.stream(3, {}))
    for number in range(300):
        client.publish(f"plant/{number}/vibration", {"samples": [0, 1], "sample_rate": 12000})
    client.send("fan", fan.stream(1, {}))
    wait_for(lambda: len(client.states("fan")) == 4)
    assert agent.metric("brinell_sensors") == 20
    assert agent.metric("brinell_messages_dropped_total") == 281


def test_a_second_agent_cannot_share_the_state_directory(agent):
    agent.start()
    second = agent.command("run")
    assert second.returncode == 1
    assert "another agent is using" in second.stderr


def test_unknown_paths_are_not_found(agent):
    assert agent.start().get("/nothing")[0] == 404


def test_systemd_hears_readiness_and_the_watchdog(agent, monkeypatch):
    name = f"brinell-test-{time.time_ns()}"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind("\0" + name)
        systemd.settimeout(60)
        monkeypatch.setenv("NOTIFY_SOCKET", "@" + name)
        agent.start()
        assert [systemd.recv(64), systemd.recv(64)] == [b"READY=1", b"WATCHDOG=1"]
