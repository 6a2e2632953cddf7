"""Fuzz the decoders and the reassembler, then try the costliest messages within the limits.

python -m tests.benchmarks.wire_fuzz [CPU_SECONDS] [SEED]
"""

import resource
import subprocess
import sys
import time
import warnings

from brinell.ingest.wire.limits import MAX_CONTAINERS, MAX_MESSAGE_BYTES, MAX_METRICS, MIB
from tests.support.wire import FORMATS, Bench, metric, sparkplug
from tests.support.wire_fuzz import Fuzzer

SPARKPLUG = {"topic": "spBv1.0/#", "format": "sparkplug", "sample_rate": 1000}


def repeated(start, piece, end, most=MAX_MESSAGE_BYTES):
    return start + piece * min(most, (MAX_MESSAGE_BYTES - 100) // len(piece)) + end


def json_case(*parts):
    return lambda: Bench(sample_rate=1000).send(repeated(*parts))


def sparkplug_case(make):
    return lambda: Bench(SPARKPLUG).send(make(), "spBv1.0/g/NDATA/n")


def chunk_flood(size, messages):
    def flood():
        table = {"topic": "v/+/{burst}/{index}", "format": "binary", "sample_rate": 1000}
        bench = Bench(table | {"chunks": {"count": 100}})
        for n in range(messages):
            bench.send(b"1" * size, f"v/{n % 5000}/{n}/0")
            bench.drops.clear()

    return flood


COSTLY = {
    "8 MiB of zeros": json_case(b'{"samples":[', b"0,", b"0]}"),
    "8 MiB of rows": json_case(b'{"samples":[', b'{"x":0.1,"y":0.1},', b"0]}", MAX_CONTAINERS - 9),
    "8 MiB of strings": json_case(b"[", b'"ab",', b"0]"),
    "8 MiB of brackets": json_case(b"", b"[", b""),
    "8 MiB of empty metrics": sparkplug_case(lambda: repeated(b"", b"\x12\0", b"")),
    "the most metrics": sparkplug_case(
        lambda: sparkplug(0, *[metric("a", [1], unit="g")] * MAX_METRICS)
    ),
    "2,000 chunks of 1 MiB": chunk_flood(MIB, 2000),
    "100,000 chunks of 4 bytes": chunk_flood(4, 100_000),
}


def peak_mb():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000


def fuzz(seconds, seed):
    warnings.simplefilter("error")
    fuzzers = [Fuzzer(name, seed) for name in FORMATS]
    start, steps, slowest = time.process_time(), 0, 0.0
    for share in (0.25, 0.5, 0.75, 1.0):
        while time.process_time() - start < share * seconds:
            for fuzzer in fuzzers:
                before = time.process_time()
                fuzzer.step()
                slowest = max(slowest, time.process_time() - before)
            steps += len(fuzzers)
        print(f"{steps:,} messages: slowest {slowest * 1000:.0f} ms, peak {peak_mb():.0f} MB")
    delivered, dropped = (
        sum(getattr(f, what) for f in fuzzers) for what in ("delivered", "dropped")
    )
    print(f"{delivered:,} frames, {dropped:,} drops, no exception", flush=True)


def try_costly(name):
    memory, start = peak_mb(), time.process_time()
    COSTLY[name]()
    print(f"{name}: {time.process_time() - start:.2f} s, {peak_mb() - memory:.0f} MB more")


def main(seconds="60", seed="1"):
    for name in COSTLY:  # each in a fresh process, for its own peak of memory
        code = f"from {__spec__.name} import try_costly; try_costly({name!r})"
        subprocess.run([sys.executable, "-c", code], check=True)
    fuzz(float(seconds), int(seed))


if __name__ == "__main__":
    main(*sys.argv[1:])
