"""A paho client that reads its socket in large pieces.

paho makes five system calls a message, and after each one waits to get the interpreter back
from the analysis. Under load it then falls behind, and the broker drops messages uncounted.
paho has no public hook for this, so pyproject.toml holds it to the major version tested here.
"""

import re
import select
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import paho.mqtt.client as paho
from paho.mqtt.enums import MQTTErrorCode

READ_BYTES = 1 << 20  # a turn, so that a flood cannot keep paho from writing
# A PUBLISH at QoS 0 that is not retained; its size, seven bits a byte; the size of its topic.
_PLAIN_HEAD = re.compile(rb"\x30([\x80-\xff]{0,3}[\x00-\x7f])(..)", re.DOTALL)


class BufferedClient(paho.Client):
    linger = 0.0  # seconds to let messages gather once all are read, as waking up is costly
    # Takes the topic and payload of most messages that need no answer, and for far less CPU
    # than `on_message`, which takes the rest.
    on_plain_message: Callable[[str, bytes], None] | None = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._buffer, self._position = b"", 0
        self._allowance = 0
        super().__init__(*args, **kwargs)

    def loop_misc(self) -> MQTTErrorCode:
        caught_up, self._allowance = self._allowance > 0, 0
        return self._only_write(self.linger if caught_up else 0) or super().loop_misc()

    def _only_write(self, seconds: float) -> MQTTErrorCode:
        deadline = time.monotonic() + seconds
        while self._sock and self._sockpairR and (left := deadline - time.monotonic()) > 0:
            if select.select([self._sockpairR], [], [], left)[0]:  # another thread has published
                with suppress(BlockingIOError):
                    self._sockpairR.recv(READ_BYTES)
                if code := self.loop_write():
                    return code
        return MQTTErrorCode.MQTT_ERR_SUCCESS

    def _packet_read(self) -> MQTTErrorCode:
        self._allowance = READ_BYTES
        while (code := super()._packet_read()) == MQTTErrorCode.MQTT_ERR_SUCCESS and self._sock:
            self._skim()
        return code

    def _skim(self) -> None:
        """Pass on plain messages that lie whole in the buffer, up to anything else."""
        buffer, deliver = self._buffer, self.on_plain_message
        no_properties = b"\0" if self.protocol == paho.MQTTv5 else b""
        while deliver and (head := _PLAIN_HEAD.match(buffer, self._position)):
            end = head.end(1)
            for place, byte in enumerate(head[1]):
                end += (byte & 0x7F) << 7 * place
            topic_end = head.end() + int.from_bytes(head[2])
            if end > len(buffer) or not buffer.startswith(no_properties, topic_end, end):
                return
            try:
                topic = buffer[head.end() : topic_end].decode()
            except UnicodeDecodeError:
                return
            self._position = end
            deliver(topic, buffer[topic_end + len(no_properties) : end])

    def _sock_recv(self, bufsize: int) -> bytes:
        if self._position == len(self._buffer):
            if self._allowance <= 0:
                raise BlockingIOError
            self._buffer, self._position = super()._sock_recv(READ_BYTES), 0
            self._allowance -= len(self._buffer)
        data = self._buffer[self._position : self._position + bufsize]
        self._position += len(data)
        return data

    def _sock_close(self) -> None:
        self._buffer, self._position = b"", 0
        super()._sock_close()
