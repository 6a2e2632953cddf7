"""Sensors per core, from CPU time, with the load coming through Mosquitto from another process.

    python -m tests.benchmarks.capacity [--model FILE] [--peer PYTHON] [PART ...]

PYTHON is an interpreter that has predictive-maintenance-mcp installed.
"""

import argparse
import socket
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from pathlib import Path

import numpy as np
import psutil

from brinell.demo.plant import MODEL
from brinell.simulator import Simulator
from brinell_training.methods import find_method
from brinell_training.options import RunOptions
from tests.benchmarks.published import PUBLISHED, untrained_model
from tests.support.agent import AgentProcess
from tests.support.broker import Client, Mosquitto
from tests.support.load import RIG, Load

RATE = 12_000
LEARN = 5  # measurements, so that the baseline is in use while the clock runs
WARM_SECONDS, TIMED_SECONDS = 8, 10
ROUNDS = 3
SIZES = (500, 200, 50)

BARE_SUBSCRIBER = """
import sys, paho.mqtt.client as paho
client = paho.Client(paho.CallbackAPIVersion.VERSION2)
client.on_message = lambda *_: None
client.connect("127.0.0.1", int(sys.argv[1]))
client.subscribe("plant/#")
client.loop_forever()
"""
PEER = """
import logging, sys, time, numpy as np
from predictive_maintenance_mcp.decision_support.diagnosis_pipeline import diagnose_vibration
from predictive_maintenance_mcp.diagnostics.bearing_analyzer import check_frequency_set
logging.disable()
second = np.frombuffer(sys.stdin.buffer.read(), "f4").astype(float)
lines = {"BPFO": 107.5, "BPFI": 162.5, "BSF": 70.7, "FTF": 11.9}
def run():  # its wheel has no bearing catalogue, so the bearing check is called by frequency
    diagnose_vibration(second, 12000, 1800, signal_unit="g")
    check_frequency_set(second, 12000, lines, 1800)
run()
began = time.process_time()
for _ in range(200): run()
print((time.process_time() - began) / 200)
"""


def cpu_seconds(pid):
    """psutil's figure has steps of 10 ms; this is Linux's clock id for a process's CPU time."""
    return time.clock_gettime((~pid << 3) | 2)


def busy_share(*pids):
    before, began = sum(map(cpu_seconds, pids)), time.monotonic()
    time.sleep(TIMED_SECONDS)
    return (sum(map(cpu_seconds, pids)) - before) / (time.monotonic() - began)


def show(name, cost, note=""):
    print(f"{name}: {cost * 1e3:.2f} ms, {1 / cost:,.1f} sensors a core{note}", flush=True)


@cache
def built(name):
    return PUBLISHED[name](), find_method(RunOptions(method=name)).window


def compare(trials):
    """Medians of cost and of ratio. The trials take turns, since a machine's speed drifts."""
    costs = np.array([[trial() for trial in trials.values()] for _ in range(ROUNDS)]).T
    for name, cost, ratios in zip(trials, costs, costs / costs[0], strict=True):
        least, median, most = np.percentile(ratios, [0, 50, 100])
        show(name, np.median(cost), f", {median:.3g} times the first ({least:.3g} to {most:.3g})")


class Bench:
    """Costs are CPU seconds for each 12,000 samples."""

    def __init__(self, folder, broker, model, peer):
        self.folder, self.broker, self.model, self.peer = folder, broker, model, peer
        self.second = Simulator(RIG, RATE).stream(1).samples[0]

    @contextmanager
    def agent(self, load, model=None):
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        tables = load.table.replace("[[sensors]]", f"[[sensors]]\nlearn = {LEARN}")
        top = f'model = "{model or self.model}"'
        with AgentProcess(folder, self.broker.port, tables, top=top, name=folder.name) as agent:
            yield agent

    @contextmanager
    def loaded(self, load, model=None):
        """An agent that has been under this load for a while, and must keep up with it."""
        with self.agent(load, model) as agent, load.start(self.broker.port):
            time.sleep(WARM_SECONDS)
            yield agent
            expect_all_analysed(load, agent)

    def cost(self, load, model=None):
        with self.loaded(load, model) as agent:
            return busy_share(agent.process.pid) * RATE / load.samples_per_second

    def published(self, name):
        """As a subscriber that runs each message's whole windows as one batch."""
        pipeline, window = built(name)
        pending, analysed = defaultdict(lambda: self.second[:0]), []

        def analyse(_client, _data, message):
            samples = np.concatenate([pending[message.topic], np.frombuffer(message.payload, "f4")])
            whole = len(pipeline(samples)) * window
            pending[message.topic] = samples[whole:]
            analysed.append((whole, time.process_time()))

        with Client(self.broker.port, "plant/#") as subscriber:
            subscriber.paho.on_message = analyse
            with Load(3).start(self.broker.port):
                time.sleep(TIMED_SECONDS / 2)
        counts, clock = zip(*analysed[len(analysed) // 5 :], strict=True)
        return (clock[-1] - clock[0]) * RATE / sum(counts[1:])

    def published_at_best(self, name):
        """With no MQTT, a second's windows as one batch, and warm caches."""
        pipeline, _ = built(name)
        pipeline(self.second)
        began = time.process_time()
        for _ in range(20):
            pipeline(self.second)
        return (time.process_time() - began) / 20

    def published_trials(self, name):
        return {
            f"published {name} pipeline": partial(self.published, name),
            "the same at its best": partial(self.published_at_best, name),
        }

    def bare(self, load):
        command = [sys.executable, "-c", BARE_SUBSCRIBER, str(self.broker.port)]
        with subprocess.Popen(command) as subscriber, load.start(self.broker.port):
            time.sleep(2)
            cost = busy_share(subscriber.pid) / load.sensors
            subscriber.kill()
        return cost

    def peer_cost(self):
        command = [self.peer, "-c", PEER]
        return float(subprocess.check_output(command, input=self.second.data, cwd=self.folder))

    def rivals(self):
        trials = {
            "agent, 200 sensors": partial(self.cost, Load(200)),
            **self.published_trials("scalogram"),
            "bare subscriber": partial(self.bare, Load(200)),
            "agent, 200 sensors on unlike machines": partial(self.cost, Load(200, unlike=True)),
        }
        compare(trials | ({"peer": self.peer_cost} if self.peer else {}))

    def methods(self):
        for name in PUBLISHED:
            model = self.folder / f"{name}.onnx"
            model.write_bytes(untrained_model(name, "compact"))
            ours = {f"agent with compact {name}": partial(self.cost, Load(150), model)}
            compare(ours | self.published_trials(name))

    def inputs(self):
        loads = {
            "binary stream": Load(200),
            "JSON, 5 decimals": Load(200, "json", decimals=5),
            "JSON, 17 digits": Load(200, "json"),
            "three-axis bursts, 25.6 kHz": Load(30, "binary", 25_600, 25_600, 3, "burst"),
            "three-axis bursts, 51.2 kHz": Load(15, "binary", 51_200, 51_200, 3, "burst"),
        }
        compare({name: partial(self.cost, load) for name, load in loads.items()})

    def sizes(self):
        compare({f"{count} sensors": partial(self.cost, Load(count)) for count in SIZES})

    def answers(self):
        for sensors in SIZES:
            with self.loaded(Load(sensors)) as agent:
                time.sleep(TIMED_SECONDS)
                memory = psutil.Process(agent.process.pid).memory_info().rss / 1e6
                scrape, page = (slowest_answer(agent, path) for path in ("/metrics", "/"))
            waits = f"scrape {scrape * 1e3:.0f} ms, page {page * 1e3:.0f} ms"
            print(f"{sensors} sensors: {memory:.0f} MB, {waits}", flush=True)

    def latency(self):
        """From when the message with a measurement's last sample is due, to hearing its state."""
        load, heard = Load(round(0.5 / self.cost(Load(200)))), []

        def hear(client, _data, state):
            # Mosquitto holds states back for a consumer that delays its acknowledgements.
            client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
            if not state.retain:
                heard.append((int(state.topic.split("/")[2]), time.monotonic()))

        with Client(self.broker.port, "brinell/sensors/+/state") as consumer:
            consumer.paho.on_message = hear
            with self.loaded(load):
                time.sleep(3 * TIMED_SECONDS)
        seconds, delays = [0] * load.sensors, []
        for sensor, when in heard:
            seconds[sensor] += 1
            delays.append(when - load.due(sensor, (seconds[sensor] * RATE - 1) // load.length))
        median, most = np.percentile(delays, [50, 99]) * 1e3
        print(f"latency with {load.sensors} sensors: median {median:.0f} ms, 99% {most:.0f} ms")

    def idle(self):
        began = time.monotonic()
        with self.agent(Load(1)) as agent:
            print(f"ready in {time.monotonic() - began:.2f} s")
            print(f"idle: {busy_share(agent.process.pid):.2%} of a core")

    def shards(self):
        """Two agents with disjoint filters, each given what takes 60% of a core."""
        sensors = round(0.6 / self.cost(Load(200)))
        with ExitStack() as stack:
            loads = [Load(sensors, site=site) for site in ("north", "south")]
            agents = [stack.enter_context(self.loaded(load)) for load in loads]
            cost = busy_share(*(agent.process.pid for agent in agents)) / (2 * sensors)
        show(f"two agents with {sensors} sensors each", cost)


def expect_all_analysed(load, agent):
    sent = (time.monotonic() - load.due(0, 0)) * load.samples_per_second
    # Under three seconds of each sensor are unsent for its stagger, in flight or still gathering.
    assert agent.metric("brinell_messages_dropped_total") == 0, agent.log
    assert agent.metric("brinell_samples_analysed_total") > sent - 3 * load.samples_per_second
    assert agent.metric("brinell_samples_discarded_total") == 0


def slowest_answer(agent, path):
    seconds = []
    for _ in range(5):
        began = time.monotonic()
        assert agent.get(path)[0] == 200
        seconds.append(time.monotonic() - began)
        time.sleep(0.5)
    return max(seconds)


def main():
    parts = ("rivals", "methods", "inputs", "sizes", "answers", "latency", "idle", "shards")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}")
    parser.add_argument("--model", type=Path, default=MODEL)
    parser.add_argument("--peer", metavar="PYTHON")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, Mosquitto(Path(name)) as broker:
        bench = Bench(Path(name), broker, arguments.model.absolute(), arguments.peer)
        for part in arguments.parts or parts:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
