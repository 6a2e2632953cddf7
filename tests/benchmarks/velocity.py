"""The worst error of velocity RMS on sines of random frequency and phase."""

import numpy as np

from tests.support.plant import Watched, acceleration, burst

CASES = (  # Hz from, Hz to, seconds, whether the sine is the shaft's own
    (10, 1000, 1.0, False),
    (4, 10, 1.0, True),
    (2, 4, 1.0, True),
    (2, 10, 4.0, True),
    (40, 1000, 0.1, False),
)


def worst_error(low, high, seconds, at_shaft_speed):
    rng = np.random.default_rng(0)
    errors = []
    for frequency in np.geomspace(low, high, 300):
        rate = rng.choice([2560, 12_000, 25_600, 48_828])
        samples = acceleration(frequency, 1, seconds=seconds, rate=rate, phase=rng.uniform(0, 6.3))
        frame = burst(1 + samples, rate, rpm=60 * frequency if at_shaft_speed else None)
        errors.append(abs(Watched().feed([frame])[0].indicators["velocity_rms"] - 1))
    return max(errors)


if __name__ == "__main__":
    for case in CASES:
        print("{} to {} Hz, {} s:".format(*case), f"{worst_error(*case):.1%}")
