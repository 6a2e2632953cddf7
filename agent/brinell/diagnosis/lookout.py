"""Searching envelope spectra only when the answer may have changed."""

from collections.abc import Callable

import numpy as np

from brinell.arrays import Floats
from brinell.diagnosis.bearing import Part
from brinell.diagnosis.lines import Search

_SETTLED = 5  # like answers in a row; repeating a fluke sooner could turn it into an alarm
_MOST_REPEATS = 9
_MOVED = 0.2  # change of a part's lines


class Lookout:
    """Repeats a settled answer for a while, as long as the lines behind it stay as they were."""

    def __init__(self) -> None:
        self._search: Search | None = None
        self._answer: tuple[list[Part], bool] = [], False
        self._heights: Floats | float = 0.0
        self._agreeing = 0
        self._repeats = 0

    def look(
        self, ceilings: Floats, thresholds: Floats, search: Callable[[], Search], learning: bool
    ) -> Search:
        if self._search and self._agreeing >= _SETTLED:
            due = self._repeats >= _MOST_REPEATS
            if self._search.families or self._search.impostors:
                heights = np.maximum(ceilings, thresholds)
                doubts = np.abs(heights - self._heights) > _MOVED * self._heights
            else:
                # Below the ceilings a search finds nothing, and only a baseline needs its depths.
                doubts, due = ceilings >= thresholds, due and learning
            if not (due or np.count_nonzero(doubts)):
                self._repeats += 1
                return self._search
        self._search = found = search()
        answer = [family.part for family in found.families], bool(found.impostors)
        self._agreeing = self._agreeing + 1 if answer == self._answer else 1
        self._answer, self._heights, self._repeats = answer, np.maximum(ceilings, thresholds), 0
        return found
