"""What a `brinell` command costs, start-up included."""

import subprocess
import sys
from typing import NamedTuple

from tests.support.agent import BRINELL

# A child's peak memory counts its parent's, so a bare interpreter stands in between.
_METER = """
import resource, subprocess, sys, time
began = time.monotonic()
subprocess.run(sys.argv[1:], check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.monotonic() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
"""


class Run(NamedTuple):
    output: str
    seconds: float
    cpu_seconds: float
    megabytes: float


def metered(*arguments):
    command = [sys.executable, "-c", _METER, *BRINELL, *map(str, arguments)]
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    assert finished.returncode == 0, finished.stderr
    *output, usage = finished.stdout.splitlines()
    return Run("\n".join(output), *map(float, usage.split()))
