"""How long messages may gather between turns.

Each turn starts with cold caches, so few large ones cost least. But a state should be out within
100 ms, and a busy agent needs more of that time for the turn itself.
"""

import math

_BUDGET_SECONDS = 0.09
_SLOW_TURN = 1.8  # times the usual one
_MEMORY_SECONDS = 1.0


class Pace:
    def __init__(self) -> None:
        self._busy = 0.0  # the share of recent time that turns took
        self._ended = 0.0

    @property
    def period(self) -> float:
        """Such that it and a slow turn on all that it gathers fill the budget."""
        return _BUDGET_SECONDS / (1 + _SLOW_TURN * self._busy)

    def note_turn(self, began: float, ended: float) -> None:
        self._busy *= math.exp((self._ended - began) / _MEMORY_SECONDS)
        self._busy = 1 - (1 - self._busy) * math.exp((began - ended) / _MEMORY_SECONDS)
        self._ended = ended
