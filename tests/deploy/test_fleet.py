"""Several agents on one fleet, with no coordinator."""

import os
from contextlib import ExitStack

import pytest

from brinell.errors import BrinellError
from brinell.service.settings import load_settings
from brinell.simulator import Rig, Simulator
from tests.support.agent import SENSORS, AgentProcess
from tests.support.broker import Client, Mosquitto
from tests.support.deploy import DEPLOY, login, rewrite, server
from tests.support.processes import free_port, program, wait_for

RATE = 12000
SECONDS = 5


def watching(topic):
    return SENSORS.replace("plant/+/vibration", topic)


@pytest.fixture
def nats(tmp_path):
    """The port of a nats-server with the shipped configuration."""
    port = free_port()
    changes = {"0.0.0.0:1883": f"127.0.0.1:{port}", "4222": free_port(), "/var/lib/nats": tmp_path}
    config = tmp_path / "nats.conf"
    config.write_text(rewrite((DEPLOY / "nats/nats.conf").read_text(), changes))
    passwords = {f"{user.upper()}_PASSWORD": user for user in ("agent", "gateway")}
    command = [program("nats-server"), "--config", config]
    with server(command, port, tmp_path / "nats.log", env=os.environ | passwords):
        yield port


def test_behind_nats_each_sensor_is_handled_whole_by_one_agent(tmp_path, nats):
    names = [f"pump-{number}" for number in range(8)]
    credentials = 'username = "agent"\npassword = "agent"'
    with ExitStack() as stack:
        agents = [
            stack.enter_context(
                AgentProcess(
                    tmp_path / name, nats, watching(f"shard/{name}/+"), mqtt=credentials, name=name
                )
            )
            for name in "01"
        ]
        viewer = stack.enter_context(Client(nats, prepare=login("agent", "agent")))
        gateway = stack.enter_context(Client(nats, prepare=login("gateway", "gateway")))
        machines = {name: Simulator(Rig(), RATE, seed) for seed, name in enumerate(names)}
        for _ in range(SECONDS):
            for name, machine in machines.items():
                gateway.send(name, machine.stream(1, {"inner_race": 2 * (name == "pump-3")}))
        wait_for(lambda: len(viewer.states()) >= SECONDS * len(names) and viewer.alerts())
        analysed = [agent.metric("brinell_samples_analysed_total") for agent in agents]

    handlers = [[state["agent"] for state in viewer.states(name)] for name in names]
    assert {tuple(each) for each in handlers} == {("0",) * SECONDS, ("1",) * SECONDS}
    assert sum(analysed) == len(names) * SECONDS * RATE
    assert [(a["sensor"], a["label"]) for a in viewer.alerts()] == [("pump-3", "inner_race")]


def test_two_agents_with_disjoint_filters_share_one_broker(tmp_path):
    with ExitStack() as stack:
        port = stack.enter_context(Mosquitto(tmp_path)).port
        for hall in ("east", "west"):
            tables = f'{watching(f"plant/{hall}/+/vibration")}name = "{hall}"'
            stack.enter_context(AgentProcess(tmp_path / hall, port, tables, name=hall))
        client = stack.enter_context(Client(port))
        for hall in ("east", "west"):
            client.send(f"{hall}/pump", Simulator(Rig(), RATE).stream(2))
        wait_for(lambda: len(client.states()) >= 4)
    handled = sorted((state["sensor"], state["agent"]) for state in client.states())
    assert handled == [("east.pump", "east")] * 2 + [("west.pump", "west")] * 2


@pytest.mark.parametrize("prefix", ["$share/agents/", "$queue/"])
def test_a_shared_subscription_is_refused(tmp_path, prefix):
    config = tmp_path / "brinell.toml"
    config.write_text(watching(f"{prefix}plant/+/vibration"))
    with pytest.raises(BrinellError, match="deals one sensor's messages out"):
        load_settings(config)


def test_a_stream_that_was_split_before_the_agent_is_detected(tmp_path):
    """As by a relay in a `$share` group of two, which passes on every second message."""
    tables = f"{SENSORS}stale_after = 4"
    with (
        Mosquitto(tmp_path) as broker,
        AgentProcess(tmp_path / "agent", broker.port, tables) as agent,
        Client(broker.port) as client,
    ):
        pump, numbers = Simulator(Rig(), RATE), iter(range(0, 10**6, 2))

        def send_until_judged():
            samples = pump.stream(0.1).samples[0].tolist()
            message = {"samples": samples, "sample_rate": RATE, "seq": next(numbers)}
            client.publish("plant/pump/vibration", message)
            return client.states()

        state = wait_for(send_until_judged)[0]
        assert state["status"] == "stale"
        assert "never a second without a gap" in state["reasons"][-1]
        assert agent.metric("brinell_samples_analysed_total") == 0
        assert agent.metric("brinell_samples_discarded_total") > 0
