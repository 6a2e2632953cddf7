"""MQTT clients with the user's credentials and TLS, for the agent and for one-off commands."""

import queue
import ssl
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import paho.mqtt.client as paho
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from brinell.errors import BrinellError
from brinell.service.buffered_client import BufferedClient
from brinell.service.settings import MqttSettings, TlsSettings

ANSWER_SECONDS = 10


def make_client(settings: MqttSettings, client_id: str) -> BufferedClient:
    protocol = paho.MQTTv5 if settings.protocol == "5" else paho.MQTTv311
    client = BufferedClient(CallbackAPIVersion.VERSION2, client_id, protocol=protocol)
    if settings.username is not None:
        client.username_pw_set(settings.username, _password(settings))
    if settings.tls:
        client.tls_set_context(_tls_context(settings.tls))
    return client


@contextmanager
def connected(
    settings: MqttSettings,
    topics: Sequence[str] = (),
    on_message: Callable[[paho.MQTTMessage], None] = lambda message: None,
) -> Iterator[paho.Client]:
    """A short-lived client, connected and subscribed. `on_message` runs on its network thread."""
    answers: queue.SimpleQueue[list[ReasonCode]] = queue.SimpleQueue()
    client = make_client(settings, f"brinell-{uuid.uuid4().hex[:12]}")
    client.on_connect = lambda _client, _data, _flags, reason, _props: answers.put([reason])
    client.on_subscribe = lambda _client, _data, _mid, reasons, _props: answers.put(reasons)
    client.on_message = lambda _client, _data, message: on_message(message)
    broker = describe_broker(settings)
    try:
        client.connect(*settings.address, keepalive=settings.keepalive)
    except (OSError, ValueError) as error:
        raise BrinellError(f"cannot connect to {broker}: {error}") from error
    client.loop_start()
    try:
        _expect_consent(answers, broker, ["the connection"])
        if topics:
            client.subscribe([(topic, 1) for topic in topics])
            _expect_consent(answers, broker, [f"the subscription to {topic}" for topic in topics])
        yield client
    finally:
        client.disconnect()
        client.loop_stop()


def describe_broker(settings: MqttSettings) -> str:
    host, port = settings.address
    return f"the broker at {host}:{port}"


def _expect_consent(
    answers: queue.SimpleQueue[list[ReasonCode]], broker: str, requests: list[str]
) -> None:
    try:
        reasons = answers.get(timeout=ANSWER_SECONDS)
    except queue.Empty:
        raise BrinellError(f"{broker} did not answer; check the port and TLS") from None
    for request, reason in zip(requests, reasons, strict=False):
        if reason.is_failure:
            raise BrinellError(f"{broker} refused {request}: {reason}")


def _password(settings: MqttSettings) -> str | None:
    if settings.password_file is None:
        return settings.password.get_secret_value() if settings.password else None
    try:
        return settings.password_file.read_text(encoding="utf-8-sig").rstrip("\r\n")
    except OSError as error:
        raise BrinellError(f"mqtt.password_file: {error}") from error
    except UnicodeDecodeError:
        raise BrinellError("mqtt.password_file: must be saved as UTF-8") from None


def _tls_context(tls: TlsSettings) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=tls.ca_file)
    except OSError as error:
        raise BrinellError(f"mqtt.tls.ca_file: {error}") from error
    try:
        if tls.cert_file:
            # An empty password makes an encrypted key an error rather than a prompt.
            context.load_cert_chain(tls.cert_file, tls.key_file, password="")
    except OSError as error:
        raise BrinellError(f"mqtt.tls.cert_file or key_file: {error}") from error
    return context
