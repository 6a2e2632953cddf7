"""Redraws docs/images from simulated machines: python -m tests.pages.screenshots"""

import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from brinell.simulator import Rig, Simulator
from tests.support.agent import SENSORS, AgentProcess
from tests.support.broker import Client, Mosquitto
from tests.support.browser import LAPTOP, chromium

IMAGES = Path(__file__).parents[2] / "docs" / "images"
SECONDS = 40
ONSET = 16
TABLES = SENSORS + 'unit = "g"\nlearn = 10\nmachine_class = "medium_rigid"\n'
# What each machine does, from 0 at the onset to 1 at the end.
STORIES = {
    "feed-pump-2": lambda growth: {"faults": {"outer_race": 3 * growth}},
    "cooling-fan-1": lambda growth: {"faults": {"inner_race": 2 * growth}},
    "mill-gearbox": lambda growth: {"load": 12 if growth > 0.5 else 1},
    "conveyor-drive": lambda growth: {"rpm": 0 if growth > 0.4 else None},
    "feed-pump-1": lambda growth: {},
    "cooling-fan-2": lambda growth: {},
    "air-compressor": lambda growth: {},
}


@contextmanager
def plant(folder):
    with (
        Mosquitto(folder) as broker,
        AgentProcess(folder, broker.port, TABLES, name="boiler-house") as agent,
        Client(broker.port) as client,
    ):
        machines = [Simulator(Rig.random(seed, 12000), 12000, seed) for seed in range(len(STORIES))]
        began = time.monotonic()
        for second in range(SECONDS):
            growth = max(second - ONSET, 0) / (SECONDS - ONSET)
            for (name, story), machine in zip(STORIES.items(), machines, strict=True):
                client.send(name, machine.stream(1, **story(growth)), 12000)
            time.sleep(max(began + second + 1 - time.monotonic(), 0))
        agent.command("alarm", "acknowledge", "cooling-fan-1", "--note", "bearing ordered")
        yield agent


def photograph(browser, agent):
    page = browser.new_page(**LAPTOP)
    for name, query, height in (("overview", "", 710), ("sensor", "?sensor=feed-pump-2", 985)):
        page.set_viewport_size({"width": 1280, "height": height})
        page.goto(f"{agent.url}/{query}")
        page.screenshot(path=IMAGES / f"{name}.png")


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        chromium() as browser,
        plant(Path(folder)) as agent,
    ):
        photograph(browser, agent)
