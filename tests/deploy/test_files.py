"""Each file in deploy/, checked by the tool that reads it."""

import re
import tomllib

import pytest
import yaml

from brinell.service.settings import Settings, load_settings
from tests.support.deploy import DEPLOY, DOCKERFILE, IMAGE_ENVIRONMENT, check

SAMPLE = DEPLOY / "brinell.toml"


def test_the_alert_rules_pass_their_unit_tests():
    check("promtool", "check", "config", DEPLOY / "prometheus/prometheus.yml")
    check("promtool", "test", "rules", DEPLOY / "prometheus/rules_test.yml")


def test_every_alert_fires_in_a_unit_test():
    rules = re.findall(r"- alert: (\w+)", (DEPLOY / "prometheus/rules.yml").read_text())
    tests = yaml.safe_load((DEPLOY / "prometheus/rules_test.yml").read_text())["tests"]
    cases = [case for test in tests for case in test["alert_rule_test"]]
    assert {case["alertname"] for case in cases if "exp_alerts" in case} == set(rules)


@pytest.mark.parametrize(
    ("alert", "receiver"),
    [
        ("BrinellMachineAnomaly", "maintenance"),
        ("BrinellSensorUnusable", "maintenance"),
        ("BrinellAgentDown", "operations"),
    ],
)
def test_alertmanager_routes(alert, receiver):
    config = f"--config.file={DEPLOY / 'alertmanager/alertmanager.yml'}"
    expected = f"--verify.receivers={receiver}"
    check("amtool", "config", "routes", "test", config, expected, f"alertname={alert}")


def test_the_compose_file_is_valid_and_publishes_on_loopback():
    resolved = check("docker-compose", "config", cwd=DEPLOY / "compose")
    services = yaml.safe_load(resolved)["services"]
    assert set(services) == {"agent", "mosquitto", "prometheus", "alertmanager", "grafana"}
    assert all("127.0.0.1" in str(port) for each in services.values() for port in each["ports"])


def test_the_image_is_given_all_that_the_wheel_needs_and_is_not_root():
    project = tomllib.loads((DEPLOY.parent / "pyproject.toml").read_text())
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    needed = {"pyproject.toml", project["project"]["readme"], *(p.split("/")[0] for p in packages)}
    ignored = (DEPLOY / "Dockerfile.dockerignore").read_text()
    assert set(re.findall(r"^!(.*)", ignored, re.MULTILINE)) == needed
    assert re.search(r"^USER [1-9]\d*:", DOCKERFILE, re.MULTILINE)


def test_each_replica_has_valid_settings_and_a_shard_of_its_own(tmp_path, monkeypatch):
    files, _, agents = yaml.safe_load_all((DEPLOY / "kubernetes/brinell.yaml").read_text())
    (container,) = agents["spec"]["template"]["spec"]["containers"]
    given = {variable["name"]: variable.get("value", "secret") for variable in container["env"]}
    topics = []
    for replica in range(agents["spec"]["replicas"]):
        pod = f"{agents['metadata']['name']}-{replica}"
        for name, value in (IMAGE_ENVIRONMENT | given | {"BRINELL_NAME": pod}).items():
            monkeypatch.setenv(name, value)
        config = tmp_path / container["args"][-1].replace("$(BRINELL_NAME)", pod).split("/")[-1]
        config.write_text(files["data"][config.name])
        settings = load_settings(config)
        assert (settings.name, settings.http.port) == (pod, container["ports"][0]["containerPort"])
        topics += [table.topic for table in settings.sensors]
    assert topics == ["shard/0/+", "shard/1/+"]


def test_the_sample_settings_load_with_every_line_switched_on(tmp_path):
    config = tmp_path / "all.toml"
    config.write_text(re.sub(r"^#(?=\S)", "", SAMPLE.read_text(), flags=re.MULTILINE))
    plain, full = load_settings(SAMPLE), load_settings(config)

    assert full.model_fields_set == set(Settings.model_fields)
    assert (full.http, full.alarm, full.limits) == (plain.http, plain.alarm, plain.limits)
    defaults = {"protocol", "qos", "keepalive", "format", "mode", "scale", "stale_after"}
    for stated, default in ((full.mqtt, plain.mqtt), (full.sensors[0], plain.sensors[0])):
        assert stated.model_dump(include=defaults) == default.model_dump(include=defaults)
