"""Kill the agent at random, and restart and freeze its broker, while alarms come and go.

python -m tests.benchmarks.chaos [KILLS]
"""

import random
import shutil
import sqlite3
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import closing, contextmanager
from itertools import count, groupby, pairwise
from pathlib import Path

from brinell.simulator import Rig, Simulator
from tests.support.agent import SENSORS, AgentProcess
from tests.support.broker import Client, Mosquitto
from tests.support.processes import wait_for

RATE = 12_000
TABLE = f"""{SENSORS}
format = "binary"
mode = "burst"
sample_rate = {RATE}
rpm = {Rig().rpm}
learn = 20
"""
FLAPPING = ("a", "b", "c")
FAULTY_BURSTS, CYCLE_BURSTS = 8, 40
BURST_SECONDS = 0.02


@contextmanager
def machines(client):
    """One stays healthy, one stays faulty, and three fail and are repaired over and over."""
    simulator, done = Simulator(Rig(), RATE), threading.Event()
    # A prime number of each, so that no burst comes twice in a row.
    healthy = [simulator.burst(1).samples.tobytes() for _ in range(97)]
    faulty = [simulator.burst(1, {"outer_race": 2}).samples.tobytes() for _ in range(97)]

    def publish():
        for n in count():
            bursts = {"steady": healthy, "broken": faulty}
            for shift, name in enumerate(FLAPPING):
                failing = (n + 13 * shift) % CYCLE_BURSTS < FAULTY_BURSTS
                bursts[name] = faulty if failing else healthy
            for name, pool in bursts.items():
                client.paho.publish(f"plant/{name}/vibration", pool[n % len(pool)])
            if done.wait(BURST_SECONDS):
                return

    thread = threading.Thread(target=publish)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def stored_alerts(folder):
    """From a copy, so that the agent and not this check recovers from each kill."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(folder / "state", Path(scratch, "state"))
        with closing(sqlite3.connect(copy / "history.db")) as history:
            assert history.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        with closing(sqlite3.connect(copy / "state.db")) as state:
            assert state.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            return [row[0] for row in state.execute("SELECT id FROM alerts ORDER BY number")]


def live_and_die(agent, broker, mishap, rng):
    if mishap == "late broker":
        broker.shut_down()
        agent.start(ready=False)
        broker.start()
        agent.wait_until("/readyz")
    elif mishap == "killed while starting":
        agent.launch()
    else:
        agent.start()
    time.sleep(rng.uniform(0, 1.5))
    if mishap == "broker restart":
        broker.shut_down()
        broker.start()
        time.sleep(rng.uniform(1, 3))
    elif mishap == "frozen broker":
        broker.freeze()
        time.sleep(rng.uniform(0.5, 3))
    agent.kill()
    broker.thaw()


def chaos(folder, mishaps, seed=0):
    """Raises AssertionError at a broken promise, and otherwise counts what happened."""
    rng = random.Random(seed)
    # The broker keeps the consumer's session, so that whatever it accepted is heard in the end.
    keep = f"allow_anonymous true\npersistence true\npersistence_location {folder}/"
    with (
        Mosquitto(folder, keep) as broker,
        AgentProcess(folder, broker.port, TABLE) as agent,
        Client(broker.port, client_id="consumer", clean_session=False) as consumer,
        Client(broker.port, "none") as sensors,
    ):
        with machines(sensors):
            wait_for(lambda: "healthy" in [s["status"] for s in consumer.states("steady")[-1:]])
            agent.kill()
            committed = []
            for mishap in mishaps:
                live_and_die(agent, broker, mishap, rng)
                earlier, committed = committed, stored_alerts(folder)
                assert committed[: len(earlier)] == earlier
        agent.start()
        wait_for(lambda: agent.metric("brinell_alerts_undelivered") == 0)
        assert agent.stop() == 0
        committed = stored_alerts(folder)
        wait_for(lambda: {alert["id"] for alert in consumer.alerts()} >= set(committed))

    alerts = {alert["id"]: alert for alert in consumer.alerts()}
    assert list(alerts) == committed, "heard in another order, or never stored"
    for name in ("broken", *FLAPPING):
        events = [alert["event"] for alert in alerts.values() if alert["sensor"] == name]
        edges = [event for event in events if event in ("raised", "cleared")]
        assert edges[0] == "raised"
        assert all(first != second for first, second in pairwise(edges)), f"{name}: {edges}"
    assert len({alert["id"] for alert in consumer.alerts("broken")}) == 1
    statuses = [state["status"] for state in consumer.states("steady")]
    assert [status for status, _ in groupby(statuses)] == ["learning", "healthy"]
    redelivered = len(consumer.alerts()) - len(alerts)
    return {**Counter(mishaps), "alerts": len(alerts), "redelivered": redelivered}


if __name__ == "__main__":
    kinds = ["late broker", "broker restart", "frozen broker", "killed while starting"]
    kinds += ["kill only"] * 6
    kills = int(sys.argv[1]) if sys.argv[1:] else 100
    with tempfile.TemporaryDirectory() as name:
        print(chaos(Path(name), [kinds[n % len(kinds)] for n in range(kills)]))
