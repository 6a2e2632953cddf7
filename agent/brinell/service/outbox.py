"""Stored alerts on their way to the broker: at least once, and in order."""

import time

from brinell.alarms.store import Store
from brinell.service import topics
from brinell.service.link import Link
from brinell.service.quiet_log import QuietLog

BATCH = 20  # what brokers allow in flight by default
RETRY_SECONDS = 10.0


class Outbox:
    """Hands each alert to paho once, since paho itself resends across reconnections."""

    def __init__(self, store: Store, link: Link) -> None:
        self._store = store
        self._link = link
        self._in_flight: dict[int, str] = {}  # receipt id -> alert id
        self._retry_at = 0.0
        self._log = QuietLog()

    def pump(self) -> None:
        self._collect_receipts()
        if self._in_flight:
            return
        if self._store.undelivered and self._link.connected and time.monotonic() >= self._retry_at:
            for alert in list(self._store.undelivered.values())[:BATCH]:
                receipt = self._link.deliver(topics.alert(alert.sensor), alert.encode())
                self._in_flight[receipt] = alert.id

    def _collect_receipts(self) -> None:
        while not self._link.receipts.empty():
            receipt, reason = self._link.receipts.get()
            alert_id = self._in_flight.pop(receipt, None)
            if alert_id is None:
                continue
            if reason.is_failure:
                self._retry_at = time.monotonic() + RETRY_SECONDS
                self._log.warn("refused", "the broker refused an alert: %s; it is kept", reason)
            else:
                self._store.mark_delivered(alert_id)
            if not self._in_flight:
                self._link.expect_no_receipts()
