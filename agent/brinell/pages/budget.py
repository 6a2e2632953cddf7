"""Keeps onlookers from taking the processor from the analysis."""

import threading
import time
from collections.abc import Callable
from typing import TypeVar

CPU_SHARE = 0.1  # of one core, in the long run
BURST_SECONDS = 1.0  # of CPU that can be spent at once, so that ordinary use never waits
MOST_WAITING = 8  # leaves connections for scrapes and health checks

Result = TypeVar("Result")


class Budget:
    def __init__(self) -> None:
        self._places = threading.BoundedSemaphore(MOST_WAITING)
        self._turn = threading.Lock()
        self._repaid_at = 0.0  # when all that was spent will have been earned back

    def spend(self, work: Callable[[], Result]) -> Result | None:
        """Do one piece of work at a time, once it can be afforded. None if too many wait."""
        if not self._places.acquire(blocking=False):
            return None
        try:
            with self._turn:
                return self._charge(work)
        finally:
            self._places.release()

    def _charge(self, work: Callable[[], Result]) -> Result:
        time.sleep(max(self._repaid_at - BURST_SECONDS / CPU_SHARE - time.monotonic(), 0))
        self._repaid_at = max(self._repaid_at, time.monotonic())
        began = time.thread_time()
        try:
            return work()
        finally:
            self._repaid_at += (time.thread_time() - began) / CPU_SHARE
