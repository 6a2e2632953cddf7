"""Every command by the clock, on a small input and on one ten times the usual size.

python -m tests.benchmarks.commands [PART ...]
"""

import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import scipy.io
import soundfile

from brinell.alarms.history import Capture, Cause, History
from brinell.demo.plant import MODEL
from brinell.ingest.manifest import write_manifest
from brinell.simulator import Part, Simulator
from brinell_training import cwru
from tests.support.agent import SENSORS, AgentProcess
from tests.support.broker import Mosquitto
from tests.support.files import as_arguments
from tests.support.load import RIG
from tests.support.meter import metered
from tests.support.plant import ORDERS, RATE

MACHINE = as_arguments({"rpm": RIG.rpm, **ORDERS})
LABELS = ("normal", *Part)


def show(title, *arguments):
    run = metered(*arguments)
    print(
        f"| {title} | {run.seconds:.2f} | {run.cpu_seconds:.2f} | {run.megabytes:.0f} |", flush=True
    )


def record(path, seconds, label=Part.INNER_RACE, seed=0):
    faults = {} if label == "normal" else {label: 1.5}
    samples = Simulator(RIG, RATE, seed).stream(seconds, faults).samples[0]
    soundfile.write(path, samples, RATE, "FLOAT")
    return path


def manifest(folder, recordings, seconds):
    labels = LABELS * (recordings // len(LABELS))
    rows = [
        {"path": record(folder / f"{n}.wav", seconds, label, n), "label": label, "rpm": RIG.rpm}
        for n, label in enumerate(labels)
    ]
    write_manifest(folder / "manifest.csv", rows)
    return folder / "manifest.csv"


def files(folder, broker):
    show("`--help`", "--help")
    show("`demo --seconds 1`", "demo", "--seconds=1", "--http-port=0", "--mqtt-port=0")
    for seconds in (2, 600):
        path, size = record(folder / "pump.wav", seconds), f"{seconds} s"
        show(f"`diagnose --model`, {size}", "diagnose", path, *MACHINE, "--model", MODEL)
        show(f"`diagnose --page`, {size}", "diagnose", path, *MACHINE, "--page", folder / "a.html")
        replay = ("replay", path, "--topic=plant/a/vibration", "--fast", "--port", broker.port)
        show(f"`replay --fast`, {size}", *replay)
    for recordings in (4, 600):
        rows = manifest(folder, recordings, 10)
        show(f"`evaluate`, {recordings} recordings of 10 s", "evaluate", MODEL, rows)
    unchecked = [each for each in cwru.RECORDS if each.number not in cwru.SHA256]
    for each in unchecked:
        signal = Simulator(RIG, RATE, each.number).stream(10).samples.T.astype(float)
        scipy.io.savemat(folder / each.name, {f"X{each.number:03}_DE_time": signal})
    offline = ("--offline", "--manifest", folder / "cwru.csv")
    show(f"`fetch-cwru --offline`, {len(unchecked)} files", "fetch-cwru", folder, *offline)


def agent(folder, broker):
    second = Simulator(RIG, RATE).burst(1)
    for sensors in (1, 500):
        tables = "".join(SENSORS.replace("+", f"pump-{n}") for n in range(sensors))
        process = AgentProcess(folder / str(sensors), broker.port, tables, top=f'model = "{MODEL}"')
        config, size = ("--config", process.config), f"{sensors} tables"
        show(f"`check`, {size}", "check", *config)
        began = time.monotonic()
        with process:
            print(f"| `run` until ready, {size} | {time.monotonic() - began:.2f} | | |")
            show(f"`reload`, {size}", "reload", *config)
            show(f"`alarm shelve`, {size}", "alarm", "shelve", "plant.pump-0.vibration", *config)
        captures = [
            Capture(f"{n:010x}", f"pump-{n % sensors}", n, Cause.HEALTHY, "normal", "")
            for n in range(4 * sensors)
        ]
        with closing(History(process.folder / "state", 1000)) as history:
            history.write(captures, [(each.id, second) for each in captures for _ in range(5)], [])
        size = f"{len(captures)} captures"
        show(f"`captures list`, {size}", "captures", "list", *config)
        show(f"`captures label`, {size}", "captures", "label", captures[0].id, "ball", *config)
        out = process.folder / "out"
        show(f"`captures export`, {size}", "captures", "export", "--out", out, *config)


def training(folder, _broker):
    for recordings, seconds in ((4, 1), (360, 10)):
        rows, size = (
            manifest(folder, recordings, seconds),
            f"{recordings} recordings of {seconds} s",
        )
        out = folder / f"run-{recordings}"
        show(f"`train`, {size}", "train", rows, "--out", out)
        show(f"`export`, {size}", "export", out)


def main():
    parts = {part.__name__: part for part in (files, agent, training)}
    print("| Command | Seconds | CPU seconds | MB |\n|---|---|---|---|")
    for part in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as name, Mosquitto(Path(name)) as broker:
            parts[part](Path(name), broker)


if __name__ == "__main__":
    main()
