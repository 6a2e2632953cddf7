"""TLS, passwords and access rules, against a real Mosquitto."""

import subprocess

import pytest
import trustme

from brinell.simulator import Rig, Simulator
from tests.support.agent import AgentProcess
from tests.support.broker import Client, Mosquitto
from tests.support.processes import free_port, program, wait_for

PASSWORD = "correct horse"


@pytest.fixture
def certificates(tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    trustme.CA().cert_pem.write_to_path(tmp_path / "other-ca.pem")
    for name, identity in (("broker", "127.0.0.1"), ("client", "agent"), ("impostor", "other")):
        certificate = authority.issue_cert(identity)
        certificate.private_key_and_cert_chain_pem.write_to_path(tmp_path / f"{name}.pem")
    return tmp_path


def tls_broker(folder, certificate):
    pem = folder / f"{certificate}.pem"
    lines = f"cafile {folder / 'ca.pem'}\ncertfile {pem}\nkeyfile {pem}\nrequire_certificate true"
    return Mosquitto(folder, f"allow_anonymous true\n{lines}")


def password_broker(folder, more=""):
    passwords = folder / "passwords"
    command = [program("mosquitto_passwd"), "-b", "-c", passwords, "agent", PASSWORD]
    subprocess.run(command, check=True)
    return Mosquitto(folder, f"allow_anonymous true\npassword_file {passwords}\n{more}")


def why_not_ready(agent, cause):
    try:
        agent.start(ready=False)
        wait_for(lambda: cause in agent.get("/readyz")[1] and cause in agent.log)
        return agent.get("/readyz")[0]
    finally:
        agent.kill()


@pytest.mark.parametrize("protocol", ["3.1.1", "5"])
def test_samples_flow_over_mutual_tls(certificates, protocol):
    mqtt = f'protocol = "{protocol}"\ntls = {{ ca_file = "ca.pem", cert_file = "client.pem" }}'

    def with_tls(client):
        client.tls_set(str(certificates / "ca.pem"), str(certificates / "client.pem"))

    with (
        tls_broker(certificates, "broker") as broker,
        AgentProcess(certificates, broker.port, mqtt=mqtt),
        Client(broker.port, prepare=with_tls) as client,
    ):
        client.send("pump", Simulator(Rig(), 12000, 0).stream(5, {"outer_race": 2.0}))
        assert wait_for(client.alerts)[0]["label"] == "outer_race"


@pytest.mark.parametrize(("shown", "trusted"), [("broker", "other-ca"), ("impostor", "ca")])
def test_an_unverified_broker_is_refused(certificates, shown, trusted):
    mqtt = f'tls = {{ ca_file = "{trusted}.pem", cert_file = "client.pem" }}'
    with tls_broker(certificates, shown) as broker:
        agent = AgentProcess(certificates, broker.port, mqtt=mqtt)
        assert why_not_ready(agent, "certificate verify failed") == 503


def test_a_wrong_password_is_reported_and_never_logged(tmp_path):
    with password_broker(tmp_path) as broker:
        agent = AgentProcess(tmp_path, broker.port, mqtt='username = "agent"\npassword = "hunter2"')
        assert why_not_ready(agent, "refused the connection: Not authorized") == 503
    assert "hunter2" not in agent.log


def test_a_refused_alert_is_kept_and_sent_once_allowed(tmp_path):
    (tmp_path / "password").write_text(PASSWORD + "\r\n")
    rules = tmp_path / "acl"
    rules.write_text("topic readwrite #\nuser agent\ntopic read #\n")
    mqtt = 'protocol = 5\nusername = "agent"\npassword_file = "password"'
    with password_broker(tmp_path, f"acl_file {rules}") as broker:
        with AgentProcess(tmp_path, broker.port, mqtt=mqtt) as agent, Client(broker.port) as client:
            client.send("pump", Simulator(Rig(), 12000, 0).stream(5, {"outer_race": 2.0}))
            wait_for(lambda: "refused an alert" in agent.log)
            assert agent.metric("brinell_alerts_undelivered") == 1

        broker.stop()
        rules.write_text("topic readwrite #\nuser agent\ntopic readwrite #\n")
        broker.start()
        with Client(broker.port) as client, agent:
            assert wait_for(client.alerts)[0]["event"] == "raised"


def test_a_refused_subscription_is_named(tmp_path):
    """Mosquitto's ACL file never refuses a subscription, but nats-server does."""
    port = free_port()
    (config := tmp_path / "nats.conf").write_text(f"""
        server_name: test, listen: "127.0.0.1:-1", jetstream {{ store_dir: "{tmp_path}" }}
        mqtt {{ listen: "127.0.0.1:{port}" }}
        authorization {{ users: [{{
            user: agent, password: "{PASSWORD}",
            permissions: {{ subscribe: {{ allow: ["brinell.>", "$MQTT.>"] }} }} }}] }}
    """)
    with subprocess.Popen([program("nats-server"), "-c", config]) as nats:
        try:
            mqtt = f'username = "agent"\npassword = "{PASSWORD}"'
            agent = AgentProcess(tmp_path, port, mqtt=mqtt)
            assert why_not_ready(agent, "refused the subscription to plant/+/vibration") == 503
        finally:
            nats.kill()
