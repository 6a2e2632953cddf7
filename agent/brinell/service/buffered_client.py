"""A paho client that reads its socket in large pieces.

paho makes five system calls a message, and after each one waits to get the interpreter back
from the analysis. Under load it then falls behind, and the broker drops messages uncounted.
paho has no public hook for this, so pyproject.toml holds it to the major version tested here.
"""

import io
import time
from typing import Any

import paho.mqtt.client as paho
from paho.mqtt.enums import MQTTErrorCode

READ_BYTES = 1 << 20  # a turn, so that a flood cannot keep paho from writing


class BufferedClient(paho.Client):
    linger = 0.0  # seconds to let messages gather once all are read, as waking up is costly

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._unread = io.BytesIO()
        self._allowance = 0
        super().__init__(*args, **kwargs)

    def loop_misc(self) -> MQTTErrorCode:
        if self._allowance > 0:
            time.sleep(self.linger)
        self._allowance = 0
        return super().loop_misc()

    def _packet_read(self) -> MQTTErrorCode:
        self._allowance = READ_BYTES
        while (code := super()._packet_read()) == MQTTErrorCode.MQTT_ERR_SUCCESS:
            if self._sock is None:
                break
        return code

    def _sock_recv(self, bufsize: int) -> bytes:
        if data := self._unread.read(bufsize):
            return data
        if self._allowance <= 0:
            raise BlockingIOError
        data = super()._sock_recv(READ_BYTES)
        self._allowance -= len(data)
        self._unread = io.BytesIO(data)
        return self._unread.read(bufsize)

    def _sock_close(self) -> None:
        self._unread = io.BytesIO()
        super()._sock_close()
