"""Kills, broker outages and a disk that takes no more."""

import resource

from brinell.simulator import Rig, Simulator
from tests.benchmarks.chaos import chaos, stored_alerts
from tests.support.processes import wait_for


def test_alerts_and_baselines_outlive_kills_and_broker_outages(tmp_path):
    assert chaos(tmp_path, ["frozen broker", "broker restart", "late broker"])["alerts"] >= 4


def test_a_full_disk_is_reported_and_the_alarm_is_stored_once_there_is_room(agent, client):
    agent.start()
    room = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.prlimit(agent.process.pid, resource.RLIMIT_FSIZE, (2000, room[1]))
    client.send("pump", Simulator(Rig(), 12000).stream(5, {"outer_race": 2}))
    (alert,) = wait_for(client.alerts)
    assert agent.metric("brinell_storage_failing") == 1
    wait_for(lambda: "monitoring goes on" in agent.log)

    resource.prlimit(agent.process.pid, resource.RLIMIT_FSIZE, room)
    assert agent.stop() == 0
    assert stored_alerts(agent.folder) == [alert["id"]]
