"""The agent's lasting connection to the broker. Its callbacks only enqueue."""

import logging
import queue
import sys
import threading
import time
import uuid
from collections import deque
from collections.abc import Sequence

import msgspec
import paho.mqtt.client as paho
from paho.mqtt.reasoncodes import ReasonCode

from brinell import __version__
from brinell.service import topics
from brinell.service.connection import describe_broker, make_client
from brinell.service.inbox import Inbox, Message
from brinell.service.quiet_log import QuietLog
from brinell.service.settings import MqttSettings

RECONNECT_SECONDS = (1, 8)
GOODBYE_SECONDS = 2.0
UNREAD_BYTES = 1 << 20  # a period of 250 sensors, and well within the kernel's buffers
READS_A_BATCH = 8  # at least, or one read of small messages would overfill a small queue
SHORT_LIFE_SECONDS = 5.0
MAX_WAITING_COMMANDS = 10_000
MAX_COMMAND_BYTES = 4096
SUSPECTS = (
    ". If this repeats, a copy of the state directory gives another agent the same client id, "
    "or the broker forbids one of our topics (nats-server 2.9 takes no dot or space in a name)"
)

log = logging.getLogger(__name__)


class Link:
    def __init__(self, settings: MqttSettings, agent: str, client_id: str, inbox: Inbox) -> None:
        self.agent = agent
        self.run = uuid.uuid4().hex[:12]  # tells this process's retained states from older ones
        self.connected = False
        self.connections = 0
        self.problem: str | None = "not connected yet"  # None: connected and subscribed
        self._commands: deque[bytes] = deque(maxlen=MAX_WAITING_COMMANDS)
        self.receipts: queue.SimpleQueue[tuple[int, ReasonCode]] = queue.SimpleQueue()
        self._settings = settings
        self._broker = describe_broker(settings)
        self._filters: list[str] = []
        self._connected_at = 0.0
        self._inbox = inbox
        self._log = QuietLog()
        self._client = make_client(settings, client_id)

    def start(self) -> None:
        client = self._client
        client.on_connect = lambda _client, _data, _flags, reason, _: self._on_connect(reason)
        client.on_connect_fail = lambda *_: self._on_connect_fail()
        client.on_disconnect = lambda _client, _data, _flags, reason, _: self._on_loss(reason)
        client.on_subscribe = lambda _client, _data, _mid, reasons, _: self._on_subscribe(reasons)
        client.on_message, client.on_plain_message = self._on_message, self._receive
        client.on_gathered = self._inbox.wake
        if self._settings.qos == 0:  # otherwise the broker waits for our receipts
            client.unread_bytes = min(UNREAD_BYTES, self._inbox.batch_bytes // READS_A_BATCH)
        client.will_set(topics.status(self.agent), self._status("offline"), qos=1, retain=True)
        client.reconnect_delay_set(*RECONNECT_SECONDS)
        client.connect_async(*self._settings.address, keepalive=self._settings.keepalive)
        client.loop_start()

    @property
    def alive(self) -> bool:
        return any(thread.name.startswith("paho-mqtt-client") for thread in threading.enumerate())

    def stop(self) -> None:
        """Never blocks for long: a frozen broker would hold paho's own `loop_stop` for ever."""
        if self.connected:
            self._announce("offline")
            gone = threading.Event()
            self._client.on_disconnect = lambda *_: gone.set()
            self._client.disconnect()
            gone.wait(GOODBYE_SECONDS)
        else:
            self._client.disconnect()

    def gather_for(self, seconds: float) -> None:
        """Wake the analysis no more often than this."""
        self._client.period = seconds

    def publish(self, topic: str, payload: bytes, *, qos: int = 0) -> None:
        """Only while connected: nothing is saved up."""
        if self.connected:
            self._client.publish(topic, payload, qos)

    def publish_retained(self, messages: list[tuple[str, bytes]]) -> None:
        if self.connected:
            self._client.publish_retained(messages)

    def deliver(self, topic: str, payload: bytes) -> int:
        """At least once: paho resends after a reconnection. The result is the receipt's id."""
        self._client.on_publish = self._on_receipt
        return self._client.publish(topic, payload, qos=1).mid

    def expect_no_receipts(self) -> None:
        """paho builds a costly receipt for every state while anyone listens for one."""
        self._client.on_publish = None

    def take_commands(self, most: int) -> list[bytes]:
        return [self._commands.popleft() for _ in range(min(most, len(self._commands)))]

    def stop_listening(self) -> None:
        self._client.on_message = self._client.on_plain_message = None

    def subscribe(self, filters: list[str]) -> None:
        """Replace the sample subscriptions, now and on every later connection."""
        retired = [old for old in self._filters if old not in filters]
        self._filters = filters
        if self.connected:
            if retired:
                self._client.unsubscribe(retired)
            self._subscribe()

    def _subscribe(self) -> None:
        samples = [(topic, self._settings.qos) for topic in self._filters]
        self._client.subscribe([(topics.command(self.agent), 1), *samples])

    def _status(self, status: str) -> bytes:
        fields = {"status": status, "agent": self.agent, "run": self.run, "version": __version__}
        return msgspec.json.encode(fields)

    def _announce(self, status: str) -> None:
        self._client.publish(topics.status(self.agent), self._status(status), qos=1, retain=True)

    def _report(self, problem: str) -> None:
        self.problem = problem
        self._log.warn(problem, "%s", problem)

    def _on_connect(self, reason: ReasonCode) -> None:
        if reason.is_failure:
            self._report(f"{self._broker} refused the connection: {reason}")
            return
        self.problem = "not subscribed yet"
        self._subscribe()
        self._announce("online")
        self.connected, self._connected_at = True, time.monotonic()
        self.connections += 1
        self._inbox.wake()

    def _on_connect_fail(self) -> None:
        # paho passes no cause, but calls this while it handles the exception.
        self._report(f"cannot connect to {self._broker}: {sys.exception()}; retrying")

    def _on_loss(self, reason: ReasonCode) -> None:
        if self.connected:
            self.connected = False
            self._inbox.interrupt()
            soon = time.monotonic() - self._connected_at < SHORT_LIFE_SECONDS
            self._report(f"lost {self._broker}: {reason}; reconnecting{SUSPECTS if soon else ''}")
        elif "refused the connection" not in (self.problem or ""):
            self._report(f"{self._broker} hung up without an answer; check TLS and certificates")

    def _on_subscribe(self, reasons: Sequence[ReasonCode]) -> None:
        commands, *samples = reasons
        if commands.is_failure:
            log.warning("%s refused %s: no commands", self._broker, topics.command(self.agent))
        answers = zip(self._filters, samples, strict=False)
        if refused := [topic for topic, reason in answers if reason.is_failure]:
            self._report(f"{self._broker} refused the subscription to {', '.join(refused)}")
        else:
            self.problem = None
            log.info("connected to %s and subscribed", self._broker)

    def _on_message(self, _client: paho.Client, _data: object, message: paho.MQTTMessage) -> None:
        try:
            topic = message.topic
        except UnicodeDecodeError:  # the standard forbids such a topic; not every broker does
            return
        self._receive(topic, bytes(message.payload), message.retain)

    def _receive(self, topic: str, payload: bytes, retained: bool = False) -> None:
        if not topic.startswith(topics.OWN_PREFIXES):
            self._inbox.put(Message(topic, payload, retained, time.time()))
        elif topic == topics.command(self.agent) and payload and not retained:
            self._commands.append(payload[:MAX_COMMAND_BYTES])
            self._inbox.wake()

    def _on_receipt(
        self, _client: paho.Client, _data: object, mid: int, reason: ReasonCode, _props: object
    ) -> None:
        self.receipts.put((mid, reason))
        self._inbox.wake()
