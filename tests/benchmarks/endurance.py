"""The agent under too much load, over a long time, and in a flood of sensor names.

python -m tests.benchmarks.endurance [--model FILE] [overload] [soak] [flood]
"""

import argparse
import tempfile
import time
from collections import Counter
from itertools import pairwise
from pathlib import Path

import psutil

from brinell.demo.plant import MODEL
from brinell.simulator import Simulator
from tests.benchmarks.capacity import Bench, slowest_answer
from tests.support.agent import AgentProcess
from tests.support.broker import Client, Mosquitto
from tests.support.load import RIG, Load, connect, publish_packet
from tests.support.processes import wait_for

OVERLOAD_SECONDS = 60
SOAK_MINUTES = 20
NAMES = 100_000


def megabytes(agent):
    return round(psutil.Process(agent.process.pid).memory_info().rss / 1e6, 1)


def overload(folder, broker, model):
    """Three times what a core carries, from sensors that each send four times as fast."""
    capacity = 1 / Bench(folder, broker, model, None).cost(Load(200))
    load = Load(round(3 * capacity / 4), pace=4)
    tables = f"[limits]\nsensors = {load.sensors + 1}\n{load.table}"
    fault = Simulator(RIG, load.rate).stream(OVERLOAD_SECONDS, {"outer_race": 2}).samples[0]
    with (
        AgentProcess(folder, broker.port, tables, top=f'model = "{model}"') as agent,
        Client(broker.port, "brinell/sensors/#") as client,
    ):
        with load.start(broker.port):
            memory, scrapes, alarmed_after = [], [], None
            time.sleep(10)
            for second, samples in enumerate(fault.reshape(OVERLOAD_SECONDS, -1), 1):
                client.paho.publish("plant/failing/vibration", samples.tobytes())
                memory.append(megabytes(agent))
                alarmed_after = alarmed_after or (client.alerts("failing") and second)
                began = time.monotonic()
                assert agent.get("/metrics")[0] == 200
                scrapes.append(time.monotonic() - began)
                time.sleep(max(1 - scrapes[-1], 0))
            seconds = time.monotonic() - load.due(0, 0)
        wait_for(lambda: agent.metric("brinell_queue_bytes") == 0)
        received = agent.metric("brinell_messages_received_total")
        shed = agent.metric("brinell_messages_dropped_total", reason="overload")
        states = Counter(state["sensor"] for state in client.states())
        print(
            f"overload: {load.sensors} sensors at {load.pace} times real time, capacity "
            f"{capacity:.0f}; received {received:,.0f} of about "
            f"{seconds * load.samples_per_second / load.length:,.0f}, shed {shed:,.0f}; "
            f"{max(memory[:20])} MB early, {max(memory[-20:])} MB late; slowest scrape "
            f"{max(scrapes):.2f} s; alarm after {alarmed_after} s; measurements a sensor: fewest "
            f"{min(states[str(n)] for n in range(load.sensors))}, "
            f"mean {states.total() / len(states):.0f}"
        )
        time.sleep(10)  # the longest that a topic stays muted
        with Load(100).start(broker.port):
            before = agent.metric("brinell_measurements_total")
            time.sleep(20)
            dropped = agent.metric("brinell_messages_dropped_total", reason="overload") - shed
            measured = agent.metric("brinell_measurements_total") - before
        print(f"then 100 sensors for 20 s: {measured:.0f} measurements, {dropped:.0f} shed")


def soak(folder, broker, model):
    load = Load(50, looped=False)
    tables = load.table + "learn = 300"
    with (
        AgentProcess(folder, broker.port, tables, top=f'model = "{model}"') as agent,
        Client(broker.port, "brinell/sensors/#") as client,
        load.start(broker.port),
    ):
        memory = []
        for _ in range(SOAK_MINUTES):
            time.sleep(57)
            slowest_answer(agent, "/")
            memory.append(megabytes(agent))
        dropped = agent.metric("brinell_messages_dropped_total")
    statuses = Counter(state["status"] for state in client.states())
    print(f"soak: {len(client.alerts())} alerts, {dropped:.0f} dropped, {dict(statuses)}")
    print(f"  MB by minute: {memory}")


def flood(folder, broker, model):
    load = Load(50)
    with (
        AgentProcess(folder, broker.port, load.table, top=f'model = "{model}"') as agent,
        Client(broker.port, "brinell/sensors/+/state") as client,
        load.start(broker.port),
        connect(broker.port) as stranger,
    ):
        time.sleep(10)
        before, payload = megabytes(agent), Simulator(RIG, load.rate).burst(0.1).samples.tobytes()
        for number in range(NAMES):
            stranger.sendall(publish_packet(f"plant/new-{number}/vibration", payload))
            time.sleep(0.01 * (number % 50 == 0))
        time.sleep(5)
        refused = agent.metric("brinell_messages_dropped_total", reason="sensor_limit")
        sensors, after = agent.metric("brinell_sensors"), megabytes(agent)
    times = [[state["time"] for state in client.states(str(n))] for n in range(load.sensors)]
    pause = max(later - earlier for each in times for earlier, later in pairwise(each))
    print(
        f"flood: {sensors:.0f} sensors kept, {refused:,.0f} names refused, {before} MB then "
        f"{after} MB; the known sensors have {min(map(len, times))} states or more, "
        f"at most {pause:.2f} s apart"
    )


def main():
    parts = {part.__name__: part for part in (overload, soak, flood)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--model", type=Path, default=MODEL)
    arguments = parser.parse_args()
    for part in arguments.parts or parts:
        with tempfile.TemporaryDirectory() as name, Mosquitto(Path(name)) as broker:
            parts[part](Path(name), broker, arguments.model.absolute())


if __name__ == "__main__":
    main()
