"""Starts the broker, the agent and the players, shows what happens, and removes it all again."""

import json
import logging
import math
import os
import queue
import socket
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
import paho.mqtt.client as paho

from brinell.alarms.alert import Alert
from brinell.demo.broker import embedded_broker
from brinell.demo.player import Player
from brinell.demo.view import Event, State, live_view, plain_view
from brinell.service import topics
from brinell.service.agent import Agent
from brinell.service.connection import connected
from brinell.service.settings import PREFIX, MqttSettings

GUEST_TOPIC = "plant/+/vibration"
UNATTENDED_SECONDS = 30.0
REFRESH_SECONDS = 0.25


@dataclass(slots=True)
class Stage:
    players: Sequence[Player]
    story: str
    model: Path | None  # the user's, for each sensor whose player names none
    mqtt_port: int
    http_port: int
    _stopping: bool = False

    def stop(self) -> None:
        """Safe in a signal handler."""
        self._stopping = True

    def run(self, seconds: float | None, speed: float) -> None:
        """Until `stop`, or for `seconds`. Nobody can press Ctrl-C without a terminal."""
        attended = sys.stdout.isatty()
        seconds = seconds or (math.inf if attended else UNATTENDED_SECONDS)
        logging.getLogger("brinell").setLevel(logging.WARNING)
        events: queue.SimpleQueue[Event] = queue.SimpleQueue()
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="brinell-demo-")))
            self.mqtt_port = _available(self.mqtt_port)
            stack.enter_context(embedded_broker(self.mqtt_port))
            self.http_port = _available(self.http_port)
            config = self._write_settings(folder)
            agent = stack.enter_context(_running_agent(config))
            client = stack.enter_context(_listening(self.mqtt_port, events.put))
            self._introduce(config)

            show = stack.enter_context(live_view() if attended else plain_view())
            jobs = [agent, *stack.enter_context(_playing(self.players, client, speed))]
            deadline = time.monotonic() + seconds
            while not self._stopping and time.monotonic() < deadline:
                time.sleep(REFRESH_SECONDS)
                show([events.get() for _ in range(events.qsize())])
                for job in filter(Future.done, jobs):
                    job.result()  # only a failure ends one early

    def _write_settings(self, folder: Path) -> Path:
        tables: list[tuple[str, Mapping[str, object]]] = [
            ("", {"name": "demo"} | ({"model": str(self.model)} if self.model else {})),
            ("[mqtt]", {"port": self.mqtt_port}),
            ("[http]", {"port": self.http_port}),
            *(("[[sensors]]", player.table) for player in self.players),
            ("[[sensors]]", {"topic": GUEST_TOPIC}),
        ]
        lines = []
        for heading, table in tables:
            values = {key: json.dumps(value, ensure_ascii=False) for key, value in table.items()}
            lines += [heading, *(f"{key} = {value}" for key, value in values.items())]
        config = folder / "brinell.toml"
        config.write_text("\n".join(lines), encoding="utf-8")
        return config

    def _introduce(self, config: Path) -> None:
        print(
            self.story,
            f"Status page: http://127.0.0.1:{self.http_port}/",
            f"Broker:      127.0.0.1:{self.mqtt_port}; your own samples can go to {GUEST_TOPIC}",
            f"Settings:    {config}",
            sep="\n",
            flush=True,
        )


def _available(preferred: int) -> int:
    """The preferred port, or else any free one."""
    with socket.socket() as probe:
        # Linux only reclaims the last run's port; elsewhere this could take a live server's.
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, sys.platform == "linux")
        try:
            probe.bind(("127.0.0.1", preferred))
        except OSError:
            probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextmanager
def _running_agent(config: Path) -> Iterator[Future[None]]:
    # A real agent's variables would send the demo's alarms to the plant's broker and store.
    for name in [name for name in os.environ if name.upper().startswith(PREFIX)]:
        del os.environ[name]
    with ThreadPoolExecutor(1) as thread:
        agent = thread.submit(Agent, config).result()
        running = thread.submit(agent.run)
        try:
            while agent.link.problem and not running.done():  # or the first samples would be lost
                time.sleep(0.02)
            yield running
        finally:
            agent.stop()


@contextmanager
def _listening(port: int, hear: Callable[[Event], None]) -> Iterator[paho.Client]:
    def decode(message: paho.MQTTMessage) -> None:
        kind: type[Event] = Alert if message.topic.endswith("/alert") else State
        with suppress(msgspec.DecodeError):  # such as the empty state of a forgotten sensor
            hear(msgspec.json.decode(message.payload, type=kind))

    filters = [topics.state("+"), topics.alert("+")]
    with connected(MqttSettings(port=port), filters, decode) as client:
        yield client


@contextmanager
def _playing(
    players: Sequence[Player], client: paho.Client, speed: float
) -> Iterator[list[Future[None]]]:
    stop = threading.Event()
    with ThreadPoolExecutor(len(players)) as threads:
        try:
            yield [threads.submit(player.play, client, speed, stop) for player in players]
        finally:
            stop.set()
