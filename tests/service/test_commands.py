"""Commands and reloads, over a real Mosquitto."""

import json
from unittest.mock import Mock

from brinell.service.remote import send
from brinell.service.settings import load_settings
from brinell.simulator import Rig, Simulator
from tests.support.agent import SENSORS
from tests.support.processes import wait_for

COMMANDS, REPLIES = "brinell/agents/test/command", "brinell/agents/test/reply"


def ask(client, request, retain=False):
    before = len(client.on(REPLIES))
    client.publish(COMMANDS, request, retain)
    return wait_for(lambda: client.on(REPLIES)[before:])[0]


def events(client, count):
    wait_for(lambda: len(client.alerts()) >= count)
    return [alert["event"] for alert in client.alerts()]


def faulty_pump(client):
    pump = Simulator(Rig(), 12000, 0)
    client.send("pump", pump.stream(5, {"outer_race": 2.0}))
    wait_for(lambda: client.alerts() and len(client.states()) == 5)
    return pump


def test_an_alarms_life_by_command(agent, client):
    agent.start()
    faulty_pump(client)
    done = agent.command("alarm", "acknowledge", "pump", "--note", "on my way")
    assert (done.returncode, done.stdout) == (0, "acknowledged\n")
    assert ask(client, {"command": "shelve", "sensor": "pump", "seconds": 0.5})["ok"]
    assert events(client, 4) == ["raised", "acknowledged", "shelved", "unshelved"]
    assert client.alerts()[1]["note"] == "on my way"
    assert client.states()[-1]["alarm"] == "acknowledged"

    assert ask(client, {"command": "relearn", "sensor": "pump"})["ok"]
    assert events(client, 5)[-1] == "cleared"
    refused = agent.command("alarm", "clear", "pump")
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "no active alarm" in refused.stderr

    assert ask(client, {"command": "capture", "sensor": "pump"})["ok"]
    assert ask(client, {"command": "forget", "sensor": "pump"})["ok"]
    assert client.states()[-1] is None
    assert agent.metric("brinell_sensors") == 0
    agent.stop()
    listed = agent.command("captures", "list", "--json").stdout.splitlines()
    assert [json.loads(line)["cause"] for line in listed] == ["alarm", "request"]
    agent.command("captures", "label", json.loads(listed[0])["id"], "outer_race")
    refused = agent.command("captures", "export", "--out", agent.config)
    assert refused.stderr.startswith(f"error: cannot write to {agent.config}")


def test_a_user_with_no_name_can_command(agent, monkeypatch):
    monkeypatch.setattr("getpass.getuser", Mock(side_effect=KeyError("uid not found")))
    assert send(load_settings(agent.start().config), {"command": "reload"}) == "reloaded"


def test_wrong_commands_are_answered_with_the_cause(agent, client):
    agent.start()
    for request, cause in (
        (b"[1]", "not a valid command"),
        ({"command": "explode", "id": "7"}, "explode"),
        ({"command": "shelve", "sensor": "pump"}, "seconds"),
        ({"command": "clear", "sensor": "nobody"}, "knows no sensor"),
    ):
        reply = ask(client, request)
        assert not reply["ok"]
        assert cause in reply["message"]
    assert client.on(REPLIES)[1]["id"] == "7"


def test_a_retained_or_repeated_command_is_obeyed_once(agent, client):
    agent.start()
    faulty_pump(client)
    shelve = {"command": "shelve", "sensor": "pump", "seconds": 3600}
    ask(client, shelve, retain=True)
    first = ask(client, {"command": "unshelve", "sensor": "pump", "id": "once"})
    assert agent.stop() == 0

    agent.start()
    assert ask(client, {"command": "unshelve", "sensor": "pump", "id": "once"}) == first
    ask(client, {"command": "acknowledge", "sensor": "pump"})
    assert events(client, 4) == ["raised", "shelved", "unshelved", "acknowledged"]


def test_bad_files_are_refused_while_the_old_ones_run_and_good_ones_are_taken(agent, client):
    agent.start()
    pump = faulty_pump(client)
    (agent.folder / "broken.onnx").write_bytes(b"not a model")
    for tables, top, cause in (
        (SENSORS + "lern = 5", "", "lern"),
        (SENSORS, 'model = "broken.onnx"', "broken.onnx"),
        (SENSORS, 'state_dir = "elsewhere"', "state_dir needs a restart"),
    ):
        agent.configure(tables, top=top)
        assert cause in ask(client, {"command": "reload"})["message"]
    assert agent.metric("brinell_reload_failing") == 1

    agent.configure(SENSORS + '[[sensors]]\ntopic = "yard/+"')
    wait_for(lambda: agent.metric("brinell_reload_failing") == 0)
    ask(client, {"command": "reload"})  # answered after the new subscription stands
    client.publish("yard/crane", {"samples": [0.0] * 12000, "sample_rate": 12000})
    client.send("pump", pump.stream(5, {"outer_race": 2.0}))
    wait_for(lambda: client.states("crane") and len(client.states("pump")) == 10)
    assert events(client, 1) == ["raised"]
