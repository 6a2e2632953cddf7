import pytest

from brinell.service.pace import Pace


def settled_period(load):
    """The period and the turn's length when turns take this share of the time."""
    pace, now = Pace(), 1000.0
    for _ in range(200):
        period = pace.period
        pace.note_turn(now, now + load * period)
        now += period
    return period, load * period


@pytest.mark.parametrize("load", [0, 0.05, 0.25, 0.5, 1])
def test_a_period_and_a_slow_turn_end_within_100_ms(load):
    period, turn = settled_period(load)
    assert 0.08 < period + 1.8 * turn < 0.1


def test_one_stall_is_soon_forgotten():
    pace = Pace()
    idle = pace.period
    pace.note_turn(1000, 1030)
    assert idle / 3 < pace.period < idle / 2
    pace.note_turn(1035, 1035)
    assert pace.period == pytest.approx(idle, rel=0.02)
