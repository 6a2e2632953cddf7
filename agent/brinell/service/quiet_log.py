"""Warnings that may repeat thousands of times a second."""

import logging
import time

REPEAT_SECONDS = 60.0
MAX_KINDS = 30  # lines in that time

log = logging.getLogger("brinell")


class QuietLog:
    """Says each kind of thing once a minute, and only so many kinds."""

    def __init__(self) -> None:
        self._said: set[object] = set()
        self._since = time.monotonic()
        self._withheld = 0

    def warn(self, kind: object, text: str, *values: object, exc_info: bool = False) -> None:
        if time.monotonic() - self._since > REPEAT_SECONDS:
            if self._withheld:
                log.warning("%d similar warnings were not shown", self._withheld)
            self._said, self._since, self._withheld = set(), time.monotonic(), 0
        if kind in self._said or len(self._said) >= MAX_KINDS:
            self._withheld += 1
        else:
            self._said.add(kind)
            log.warning(text, *values, exc_info=exc_info)
