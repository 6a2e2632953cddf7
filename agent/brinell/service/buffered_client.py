"""A paho client that reads and writes its socket in large pieces.

paho makes five system calls a message, and after each one waits to get the interpreter back
from the analysis. Under load it then falls behind, and the broker drops messages uncounted.
paho has no public hook for this, so pyproject.toml holds it to the major version tested here.
"""

import re
import select
import socket
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import paho.mqtt.client as paho
from paho.mqtt.enums import MessageType, MQTTErrorCode

READ_BYTES = 1 << 21  # at a time, so that a flood cannot keep paho from writing
# A PUBLISH at QoS 0 that is not retained; its size, seven bits a byte; the size of its topic.
_PLAIN_HEAD = re.compile(rb"\x30([\x80-\xff]{0,3}[\x00-\x7f])(..)", re.DOTALL)
_RETAINED_PUBLISH = 0x31
_SUCCESS = MQTTErrorCode.MQTT_ERR_SUCCESS


class BufferedClient(paho.Client):
    """Messages gather for `period` seconds, as waking up is costly. Then `on_gathered` is called.

    Within a period it reads only when `unread_bytes` wait, so that the broker is never held up.
    """

    period = 0.0
    unread_bytes = 1
    on_gathered: Callable[[], None] | None = None
    # Takes the topic and payload of most messages that need no answer, and for far less CPU
    # than `on_message`, which takes the rest.
    on_plain_message: Callable[[str, bytes], None] | None = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._buffer, self._position = b"", 0
        self._allowance = 0
        self._heard = False
        super().__init__(*args, **kwargs)

    def publish_retained(self, messages: Iterable[tuple[str, bytes]]) -> None:
        """Topics and payloads at QoS 0, in one write."""
        packets, no_properties = bytearray(), self._no_properties()
        for topic, payload in messages:
            name = topic.encode()
            body = b"".join((len(name).to_bytes(2), name, no_properties, payload))
            packets.append(_RETAINED_PUBLISH)
            self._pack_remaining_length(packets, len(body)).extend(body)
        if packets:
            self._packet_queue(MessageType.PUBLISH, packets, 0, 0, paho.MQTTMessageInfo(0))

    def _loop(self, timeout: float = 1.0) -> MQTTErrorCode:
        """After a period in which nothing came, paho's own loop waits for the first byte."""
        flowing, self._heard = self._heard and self.on_gathered, False
        code = (self._gather() or self.loop_misc()) if flowing else super()._loop(timeout)
        if self._heard and self.on_gathered:
            self.on_gathered()
        return code

    def _gather(self) -> MQTTErrorCode:
        began = time.monotonic()
        self._set_option(socket.SOL_SOCKET, socket.SO_RCVLOWAT, self.unread_bytes)
        while (left := began + self.period - time.monotonic()) > 0:
            if code := self._serve(left):
                return code
        self._set_option(socket.SOL_SOCKET, socket.SO_RCVLOWAT, 1)
        if sys.platform == "linux":  # a broker may hold its last bytes back until acknowledged
            self._set_option(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
        return self.loop_read() or self._write_if_wanted()

    def _serve(self, seconds: float) -> MQTTErrorCode:
        """Wait until there is enough to read, or until another thread has published."""
        broker, doorbell = self._sock, self._sockpairR
        if not (broker and doorbell):
            return MQTTErrorCode.MQTT_ERR_NO_CONN
        behind = self._allowance <= 0  # TLS may then hold bytes that `select` does not see
        writing = [broker] if self.want_write() else []
        readable, _, _ = select.select([broker, doorbell], writing, [], 0 if behind else seconds)
        if doorbell in readable:
            with suppress(BlockingIOError):
                doorbell.recv(4096)
        code = self.loop_read() if behind or broker in readable else _SUCCESS
        return code or self._write_if_wanted()

    def _write_if_wanted(self) -> MQTTErrorCode:
        return self.loop_write() if self.want_write() else _SUCCESS

    def _set_option(self, level: int, option: int, value: int) -> None:
        if isinstance(self._sock, socket.socket):
            with suppress(OSError):  # Windows has no low-water mark, and then reads at once
                self._sock.setsockopt(level, option, value)

    def _packet_read(self) -> MQTTErrorCode:
        self._allowance = READ_BYTES
        while (code := super()._packet_read()) == _SUCCESS and self._sock:
            self._skim()
        return code

    def _skim(self) -> None:
        """Pass on plain messages that lie whole in the buffer, up to anything else."""
        buffer, deliver, no_properties = self._buffer, self.on_plain_message, self._no_properties()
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

    def _no_properties(self) -> bytes:
        return b"\0" if self.protocol == paho.MQTTv5 else b""

    def _sock_recv(self, bufsize: int) -> bytes:
        if self._position == len(self._buffer):
            if self._allowance <= 0:
                raise BlockingIOError
            self._buffer, self._position = super()._sock_recv(READ_BYTES), 0
            self._allowance -= len(self._buffer)
            self._heard = True
        data = self._buffer[self._position : self._position + bufsize]
        self._position += len(data)
        return data

    def _sock_close(self) -> None:
        self._buffer, self._position, self._heard = b"", 0, False
        super()._sock_close()
