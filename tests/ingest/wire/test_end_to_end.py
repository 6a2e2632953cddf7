"""Every wire format through Mosquitto into a running agent."""

import json
import os

import numpy as np
import soundfile

from tests.support.agent import AgentProcess
from tests.support.broker import Client, Mosquitto
from tests.support.processes import wait_for
from tests.support.wire import FORMATS, as_bytes

SECONDS = 6
MACHINE = {"rpm": 1797, "bpfo": 3.5848, "bpfi": 5.4152, "bsf": 2.3568}


def apart(name, table, messages):
    """The same traffic on topics of its own, as some formats share theirs."""
    if name in ("sensemore", "sparkplug"):
        return table, messages
    table = table | {"topic": f"{name}/{table['topic']}"}
    return table, [(f"{name}/{topic}", payload) for topic, payload in messages]


def test_a_real_fault_is_found_in_every_format_and_its_alarm_names_the_axis(tmp_path, data):
    samples, rate = soundfile.read(data / "cwru" / "IR007_0hp.wav", frames=SECONDS * 12_000)
    wave = np.vstack([samples, *np.random.default_rng(0).normal(0, 0.02, (2, len(samples)))])
    traffic = {name: apart(name, *make(wave.round(4), rate)) for name, make in FORMATS.items()}
    tables = [table | MACHINE | {"name": name} for name, (table, _) in traffic.items()]
    with Mosquitto(tmp_path, "allow_anonymous true\nmax_queued_messages 0") as broker:
        agent = AgentProcess(tmp_path / "agent", broker.port, tables="")
        try:
            agent.start(env=os.environ | {"BRINELL_SENSORS": json.dumps(tables)})
            with Client(broker.port) as client:
                for _, messages in traffic.values():
                    for topic, payload in messages:
                        client.paho.publish(topic, as_bytes(payload))
                wait_for(lambda: len(client.states("sparkplug.n.a")) == SECONDS)
                wait_for(lambda: client.alerts("sparkplug.n.a"))
            assert agent.metric("brinell_messages_dropped_total") == 0
        finally:
            agent.kill()
    findings = {state["sensor"].split(".")[0]: state["label"] for state in client.states()}
    assert findings == dict.fromkeys(FORMATS, "inner_race")
    (alert,) = client.alerts("sparkplug.n.a")
    assert (alert["event"], alert["label"], alert["channel"]) == ("raised", "inner_race", "x")
