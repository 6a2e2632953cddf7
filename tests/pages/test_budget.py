import threading
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

import pytest

from brinell.pages import budget


class Clock:
    def __init__(self):
        self.now, self.cpu = 1000.0, 0.0

    def monotonic(self):
        return self.now

    def thread_time(self):
        return self.cpu

    def sleep(self, seconds):
        self.now += seconds

    def work(self):
        self.now += 0.05
        self.cpu += 0.05


def test_a_few_pages_never_wait_and_a_flood_gets_its_share(monkeypatch):
    clock, spender = Clock(), budget.Budget()
    monkeypatch.setattr(budget, "time", clock)
    for _ in range(15):
        spender.spend(clock.work)
    assert clock.now - 1000 == pytest.approx(clock.cpu)
    for _ in range(2000):
        spender.spend(clock.work)
    assert clock.cpu / (clock.now - 1000) == pytest.approx(budget.CPU_SHARE, rel=0.02)


def test_one_too_many_is_turned_away_at_once():
    spender, release = budget.Budget(), threading.Event()
    with ThreadPoolExecutor(budget.MOST_WAITING + 1) as pool:
        visits = [pool.submit(spender.spend, release.wait) for _ in range(budget.MOST_WAITING + 1)]
        (refused,), served = wait(visits, return_when=FIRST_COMPLETED)
        release.set()
    assert refused.result() is None
    assert all(visit.result() for visit in served)
