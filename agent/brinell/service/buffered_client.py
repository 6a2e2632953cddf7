"""A paho client that reads its socket in large pieces.

paho makes five system calls a message, and after each one waits to get the interpreter back
from the analysis. Under load it then falls behind, and the broker drops messages uncounted.
paho has no public hook for this, so pyproject.toml holds it to the major version tested here.
"""

import io
from typing import Any

import paho.mqtt.client as paho
from paho.mqtt.enums import MQTTErrorCode

READ_BYTES = 1 << 20


class BufferedClient(paho.Client):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._unread = io.BytesIO()
        self._may_refill = False
        super().__init__(*args, **kwargs)

    def _packet_read(self) -> MQTTErrorCode:
        # One refill a turn, so that a flood cannot keep paho from writing.
        self._may_refill = True
        while (code := super()._packet_read()) == MQTTErrorCode.MQTT_ERR_SUCCESS:
            if self._sock is None:
                break
        return code

    def _sock_recv(self, bufsize: int) -> bytes:
        if data := self._unread.read(bufsize):
            return data
        if not self._may_refill:
            raise BlockingIOError
        self._may_refill = False
        self._unread = io.BytesIO(super()._sock_recv(READ_BYTES))
        return self._unread.read(bufsize)

    def _sock_close(self) -> None:
        self._unread = io.BytesIO()
        super()._sock_close()
