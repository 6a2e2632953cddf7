"""CPU time and peak memory of `brinell diagnose`, start-up included.

python -m tests.benchmarks.file_speed [formats | long | FILE_NAME...]
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import soundfile
import soxr

from tests.support.agent import brinell
from tests.support.data import data_folder
from tests.support.files import WRITERS, as_arguments, save
from tests.support.meter import metered

RATE = 12_000
SMALL, LARGE = 2, 600  # seconds; a usual recording is up to a minute long
ROWS = 10_000_000
MACHINE = {"rpm": 1796, "bpfo": 3.5848, "bpfi": 5.4152, "bsf": 2.3568}


def recording(length):
    """A real inner-race fault, repeated."""
    signal, _ = soundfile.read(data_folder() / "cwru" / "IR007_0hp.wav", dtype="float32")
    return np.resize(signal[: 10 * RATE], length)


def measure(path, options):
    """CPU seconds, megabytes and seconds of signal. The file is removed."""
    run = metered("diagnose", path, "--json", *as_arguments(MACHINE | options))
    path.unlink()
    diagnosis = json.loads(run.output)
    assert (diagnosis["status"], diagnosis["location"]) == ("fault", ["inner_race"]), diagnosis
    return run.cpu_seconds, run.megabytes, diagnosis["seconds"]


def formats(folder, names):
    print(f"| File | {SMALL} s: CPU s | {LARGE} s: CPU s | MB |\n|---|---|---|---|")
    for name in names:
        (small, *_), (large, memory, _) = (
            measure(folder / name, save(folder / name, recording(seconds * RATE), RATE))
            for seconds in (SMALL, LARGE)
        )
        print(f"| {name} | {small:.2f} | {large:.2f} | {memory:.0f} |", flush=True)


def long(folder):
    def report(title, path, options):
        cpu, memory, seconds = measure(path, options)
        print(f"| {title} | {cpu:.1f} | {memory:.0f} | {seconds / cpu:.0f} |", flush=True)

    print("| File | CPU s | MB | Times real time |\n|---|---|---|---|")
    signal = recording(ROWS)
    for name in ("seconds.csv", "european.csv", "timestamps.csv"):
        report(f"{ROWS:,} rows, {name}", folder / name, save(folder / name, signal, RATE))
    axes = {"time": np.round(np.arange(ROWS) / RATE, 7), "x": signal, "y": signal, "z": signal}
    pyarrow.csv.write_csv(pa.table(axes), folder / "axes.csv")
    report(f"{ROWS:,} rows, time and three axes", folder / "axes.csv", {})
    holes = pa.array(signal, mask=np.arange(ROWS) % (5 * RATE + 1) == 5 * RATE)
    pyarrow.csv.write_csv(pa.table({"time": axes["time"], "x": holes}), folder / "holes.csv")
    report(f"{ROWS:,} rows, an empty cell every 5 s", folder / "holes.csv", {})

    # Less effort gives a model of the same size, sooner.
    manifest = data_folder() / "cwru" / "scarce-train.csv"
    brinell("train", manifest, "--out", folder / "run", "--effort=0.2").check_returncode()
    model = {"model": folder / "run" / "model.onnx"}
    for factor, options in ((1, {}), (4, {}), (1, model), (4, model)):
        ten_seconds = soxr.resample(recording(10 * RATE), 1, factor)
        with soundfile.SoundFile(folder / "hour.wav", "w", RATE * factor, 1, "FLOAT") as file:
            for _ in range(360):
                file.write(ten_seconds)
        title = f"An hour of WAV at {RATE * factor} Hz" + ", with a model" * bool(options)
        report(title, folder / "hour.wav", options)


def main():
    chosen = sys.argv[1:] or ["formats", "long"]
    with tempfile.TemporaryDirectory() as folder:
        if names := [name for name in WRITERS if name in chosen or "formats" in chosen]:
            formats(Path(folder), names)
        if "long" in chosen:
            long(Path(folder))


if __name__ == "__main__":
    main()
