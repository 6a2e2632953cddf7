"""The status page of a real agent with 500 sensors: its time, and what onlookers cost."""

import statistics
import tempfile
import threading
import time
import urllib.request
from pathlib import Path

import psutil

from brinell.alarms.history import TREND_SECONDS, History, TrendPoint
from brinell.diagnosis.verdict import Status
from brinell.pages.trend_charts import SPARKLINE_POINTS
from brinell.simulator import Rig, Simulator
from tests.support.agent import SENSORS, AgentProcess
from tests.support.broker import Client, Mosquitto
from tests.support.processes import wait_for

FLEET = 500
TABLES = SENSORS + (
    'format = "binary"\ndtype = "<f4"\nmode = "burst"\n'
    "sample_rate = 12000\nrpm = 1800\nstale_after = 3600"
)
PAGES = {
    "all sensors": "/",
    "one sensor": "/?sensor=s0",
    "a month's trends": "/?sensor=s0&range=month",
    "a burst of 120 s": "/?sensor=s1",
}
REPEATS = 10
ONLOOKERS = 16
SECONDS = 20


def store_a_month(folder):
    history, now = History(folder / "state", 500), time.time()
    times = (now - TREND_SECONDS * period for period in range(30 * 144))
    points = [TrendPoint(t, Status.HEALTHY, 1 + t % 7 / 9, 4, 4, 3, 1) for t in times]
    history.write([], [], [("s0", point) for point in points])
    history.close()


def fill(client):
    machine = Simulator(Rig(), 12000)

    def send(number, seconds):
        client.paho.publish(f"plant/s{number}/vibration", machine.burst(seconds).samples.tobytes())

    for visit in range(1, SPARKLINE_POINTS + 1):
        for number in range(FLEET):
            send(number, 0.1)
        wait_for(lambda visit=visit: len(client.heard) >= visit * FLEET)
    send(0, 1)
    send(1, 120)
    wait_for(lambda: len(client.heard) == SPARKLINE_POINTS * FLEET + 2)


def cpu_seconds(agent):
    return sum(psutil.Process(agent.process.pid).cpu_times()[:2])


def fetch(agent, path):
    """The seconds that it took, and the bytes sent."""
    request = urllib.request.Request(agent.url + path, headers={"Accept-Encoding": "gzip"})
    began = time.perf_counter()
    with urllib.request.urlopen(request) as response:
        size = len(response.read())
    return time.perf_counter() - began, size


def time_pages(agent):
    for name, path in PAGES.items():
        cpu, waits = cpu_seconds(agent), []
        for _ in range(REPEATS):
            seconds, size = fetch(agent, path)
            waits.append(1000 * seconds)
            time.sleep(0.3)
        print(
            f"{name}: {1000 * (cpu_seconds(agent) - cpu) / REPEATS:.0f} ms CPU; wall median "
            f"{statistics.median(waits):.0f} ms, worst {max(waits):.0f} ms; {size / 1000:.0f} kB"
        )


def time_verdicts(agent, client, onlookers):
    done = threading.Event()

    def look():
        while not done.is_set():
            if agent.get("/")[0] != 200:
                time.sleep(1)

    threads = [threading.Thread(target=look) for _ in range(onlookers)]
    for thread in threads:
        thread.start()
    payload = Simulator(Rig(), 12000).burst(1).samples.tobytes()
    cpu, began, waits = cpu_seconds(agent), time.monotonic(), []
    answered = threading.Event()
    client.paho.on_message = lambda *_: answered.set()
    while (sent := time.monotonic()) < began + SECONDS:
        answered.clear()
        client.paho.publish("plant/s0/vibration", payload)
        assert answered.wait(30)
        waits.append(1000 * (time.monotonic() - sent))
        time.sleep(0.1)
    share = (cpu_seconds(agent) - cpu) / SECONDS
    done.set()
    for thread in threads:
        thread.join()
    print(
        f"{onlookers} reloading without pause: agent at {share:.0%} of a core; burst to state: "
        f"median {statistics.median(waits):.0f} ms, worst {max(waits):.0f} ms"
    )


def main(folder):
    store_a_month(folder)
    with (
        Mosquitto(folder) as broker,
        AgentProcess(folder, broker.port, TABLES) as agent,
        Client(broker.port, "brinell/sensors/+/state") as client,
    ):
        fill(client)
        time_pages(agent)
        for onlookers in (0, ONLOOKERS):
            time_verdicts(agent, client, onlookers)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
