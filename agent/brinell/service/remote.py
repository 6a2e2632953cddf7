"""Sends a command to a running agent through its broker."""

import getpass
import queue
import time
import uuid

import msgspec

from brinell.errors import BrinellError
from brinell.service import topics
from brinell.service.connection import ANSWER_SECONDS, connected
from brinell.service.requests import Reply
from brinell.service.settings import Settings


def send(settings: Settings, request: dict[str, object]) -> str:
    """The agent's answer; a refusal is raised."""
    request_id = str(uuid.uuid4())
    payload = msgspec.json.encode({**request, "id": request_id, "by": _user()})
    payloads: queue.SimpleQueue[bytes | bytearray] = queue.SimpleQueue()
    replies = [topics.reply(settings.name)]
    with connected(settings.mqtt, replies, lambda reply: payloads.put(reply.payload)) as client:
        client.publish(topics.command(settings.name), payload, qos=1)
        reply = _await_reply(payloads, request_id)
    if reply is None:
        raise BrinellError(
            f"agent {settings.name!r} did not answer: it is not running, or this user "
            f"may not publish to {topics.command(settings.name)}"
        )
    if not reply.ok:
        raise BrinellError(reply.message)
    return reply.message


def _user() -> str | None:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container may run under a number that has no name
        return None


def _await_reply(payloads: queue.SimpleQueue[bytes | bytearray], request_id: str) -> Reply | None:
    deadline = time.monotonic() + ANSWER_SECONDS
    while (left := deadline - time.monotonic()) > 0:
        try:
            reply = msgspec.json.decode(payloads.get(timeout=left), type=Reply)
        except (queue.Empty, msgspec.DecodeError):
            continue
        if reply.id == request_id:
            return reply
    return None
