"""CPU time from a message of 1,024 samples to its frame: python -m tests.benchmarks.wire_speed"""

import time

import msgspec
import numpy as np

from tests.support.wire import NOW, Bench, as_bytes, metric, sparkplug

RATE, LENGTH, MESSAGES = 12_000, 1024, 500


class Typed(msgspec.Struct):
    samples: list[float]


def best_of_several(run):
    times = []
    for _ in range(7):
        start = time.process_time()
        run()
        times.append(time.process_time() - start)
    return min(times) / MESSAGES * 1e6


def through_intake(payloads, topic="v/a", table="v/+", **settings):
    def run():
        receive = Bench({"topic": table, "sample_rate": RATE, **settings}).intake.receive
        for payload in payloads:
            (_,) = receive(topic, payload, False, NOW)

    return best_of_several(run)


def as_json(waves):
    return [
        as_bytes({"samples": wave, "seq": n, "timestamp": NOW + n * LENGTH / RATE, "rpm": 1796})
        for n, wave in enumerate(waves.tolist())
    ]


def main():
    waves = np.random.default_rng(0).normal(0, 0.3, (MESSAGES, LENGTH)).astype("<f4")
    counts = [(wave * 4096).astype("<i2").tobytes() for wave in waves]
    arrays = [sparkplug(n % 256, metric("wave", wave)) for n, wave in enumerate(waves)]
    results = {
        "binary, float32": through_intake([wave.tobytes() for wave in waves], format="binary"),
        "binary, scaled int16": through_intake(counts, format="binary", dtype="<i2", scale=1e-3),
        "Sparkplug": through_intake(arrays, "spBv1.0/g/NDATA/n", "spBv1.0/#", format="sparkplug"),
    }
    decode = msgspec.json.Decoder(Typed).decode
    for name, values in (("5 decimals", waves.astype(float).round(5)), ("17 digits", waves)):
        payloads = as_json(values)
        results[f"JSON, {name}"] = through_intake(payloads)
        results[f"  typed msgspec and NumPy alone, {name}"] = best_of_several(
            lambda payloads=payloads: [np.array(decode(p).samples, "f4").size for p in payloads]
        )
    for name, microseconds in results.items():
        print(f"{name}: {microseconds:.1f} us")


if __name__ == "__main__":
    main()
