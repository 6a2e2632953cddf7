"""The compose file's broker, agent, Prometheus and Alertmanager, running together."""

import json
import re
import subprocess
import sys
import uuid

import pytest
from pydantic import SecretStr

from brinell.errors import BrinellError
from brinell.service.connection import connected
from brinell.service.settings import MqttSettings
from brinell.simulator import Rig, Simulator
from tests.support.agent import brinell
from tests.support.deploy import DEPLOY, DOCKERFILE, Stack, check
from tests.support.processes import free_port, wait_for

BEARING = 'unit = "g"\nbpfo = 3.5848\nbpfi = 5.4152\nbsf = 2.3568\n'
DASHBOARD = json.loads((DEPLOY / "grafana/dashboards/brinell.json").read_text())


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    """Running, with an alarm on pump-1."""
    with Stack(tmp_path_factory.mktemp("stack")) as stack:
        with (stack.folder / "agent/brinell.toml").open("a") as settings:
            settings.write(BEARING)
        stack.start()
        with stack.client("pump-1") as sensor, stack.client("viewer") as viewer:
            sensor.send("pump-1", Simulator(Rig(), 12000).stream(5, {"outer_race": 2}))
            wait_for(viewer.alerts)
        yield stack


def as_grafana_sends(query):
    return re.sub(r"\$(instance|sensor)", ".*", query).replace("$__rate_interval", "1m")


def test_a_fault_reaches_the_maintenance_receiver(stack):
    (alert,) = wait_for(lambda: stack.ask("alertmanager", "/api/v2/alerts"))
    assert alert["annotations"]["summary"] == "pump-1 has a fault: outer_race"
    assert alert["receivers"] == [{"name": "maintenance"}]


def test_every_query_of_the_dashboard_finds_data(stack):
    queries = [target["expr"] for panel in DASHBOARD["panels"] for target in panel["targets"]]
    wait_for(lambda: stack.query("brinell_sensors"))  # so that the counters rise after a scrape
    with stack.client("gateway") as gateway:
        gateway.send("fan", Simulator(Rig(), 12000).stream(2))
        gateway.publish("plant/fan/vibration", b"{")
    for query in map(as_grafana_sends, queries):
        wait_for(lambda query=query: [r for r in stack.query(query) if r["value"][1] != "NaN"])

    panels = {panel["title"]: panel for panel in DASHBOARD["panels"]}

    def shown(title):
        rows = stack.query(as_grafana_sends(panels[title]["targets"][0]["expr"]))
        return {row["metric"].get("sensor"): row["value"][1] for row in rows}

    wait_for(lambda: "fan" in shown("Status"))
    names = panels["Status"]["fieldConfig"]["defaults"]["mappings"][0]["options"]
    statuses = {sensor: names[value]["text"] for sensor, value in shown("Status").items()}
    assert statuses == {"pump-1": "fault", "fan": "learning"}
    assert (shown("Alarms"), shown("Agents not watching")) == ({None: "1"}, {None: "0"})


def test_the_dashboard_offers_agents_and_sensors(stack):
    _, *variables = DASHBOARD["templating"]["list"]
    for variable in variables:
        series, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
        rows = wait_for(lambda series=series: stack.query(as_grafana_sends(series)))
        assert all(row["metric"][label] for row in rows)


def test_the_rules_use_only_metrics_that_the_agent_has(stack):
    rules = (DEPLOY / "prometheus/rules.yml").read_text()
    for name in set(re.findall(r"(?<!:)brinell_\w+", rules)):
        assert stack.agent.metric(name) is not None, name


@pytest.mark.parametrize(
    ("user", "topic", "allowed"),
    [
        ("pump-1", "plant/pump-1/speed", True),
        ("pump-1", "plant/pump-2/speed", False),
        ("gateway", "plant/pump-2/speed", True),
        ("gateway", "brinell/sensors/pump-1/alert", False),
        ("gateway", "brinell/agents/main/command", False),
        ("viewer", "brinell/agents/main/command", False),
        ("operator", "brinell/sensors/pump-1/state", False),
        ("agent", "plant/pump-1/speed", False),
    ],
)
def test_the_acl_decides_who_may_publish(stack, user, topic, allowed):
    settings = MqttSettings(
        port=stack.ports["mosquitto"],
        protocol="5",
        username=user,
        password=SecretStr(stack.password(user)),
    )
    receipts = []
    with connected(settings) as client:
        client.on_publish = lambda _client, _data, _mid, reason, _: receipts.append(reason)
        client.publish(topic, "{}", qos=1)
        (receipt,) = wait_for(lambda: receipts)
    assert receipt.is_failure != allowed


def test_a_sensor_hears_nothing_and_a_viewer_no_samples(stack):
    with stack.client("gateway", "#") as gateway, stack.client("viewer", "#") as viewer:
        gateway.publish("plant/pump-1/speed", "1800")
        gateway.publish("plant/pump-1/speed", "1800")  # its receipt follows any echo of the first
        viewer.publish("plant/pump-1/speed", "1800")
        wait_for(viewer.states)
    assert gateway.heard == []
    assert viewer.on("plant/#") == []


@pytest.mark.parametrize("user", [None, "agent"])
def test_the_broker_wants_the_right_password(stack, user):
    password = SecretStr(str(uuid.uuid4())) if user else None
    settings = MqttSettings(port=stack.ports["mosquitto"], username=user, password=password)
    with pytest.raises(BrinellError, match="Not authorized"), connected(settings):
        pass


def test_an_operator_can_command_the_agent(stack):
    operator = {
        "BRINELL_MQTT__USERNAME": "operator",
        "BRINELL_MQTT__PASSWORD_FILE": str(stack.folder / "secrets/mqtt/operator"),
    }
    arguments = ("alarm", "acknowledge", "pump-1", "--config", stack.agent.config)
    result = brinell(*arguments, env=stack.environment | operator)
    assert result.returncode == 0, result.stderr
    assert stack.agent.metric("brinell_sensor_alarm", state="acknowledged") == 1


def test_secrets_are_private_and_made_once(stack):
    before = stack.password("agent")
    assert check("sh", stack.folder / "make-secrets.sh") == ""
    assert len(before) == 36
    assert before == stack.password("agent") != stack.password("viewer")
    assert (stack.folder / "secrets").stat().st_mode & 0o777 == 0o700


def test_the_health_check_of_the_image_tells_a_live_agent_from_none(stack):
    _, *arguments = json.loads(re.search(r"^HEALTHCHECK .* CMD (.*)", DOCKERFILE, re.MULTILINE)[1])

    def health(port):
        environment = {"BRINELL_HTTP__PORT": str(port)}
        command = [sys.executable, *arguments]
        return subprocess.run(command, env=environment, capture_output=True, check=False).returncode

    assert (health(stack.agent.port), health(free_port())) == (0, 1)


def test_promtool_finds_nothing_wrong_with_the_metrics(stack):
    assert check("promtool", "check", "metrics", input=stack.agent.get("/metrics")[1]) == ""
