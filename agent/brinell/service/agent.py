"""The main loop. Everything but the network and HTTP happens on its one thread."""

import gc
import logging
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from brinell.alarms.history import History
from brinell.alarms.recorder import Recorder
from brinell.alarms.store import Store
from brinell.errors import BrinellError
from brinell.ingest.wire.intake import Drop
from brinell.service import commands, systemd, topics
from brinell.service.analysis import analyse, analyse_overdue
from brinell.service.announcer import Announcer
from brinell.service.fleet import Fleet
from brinell.service.http import WebServer
from brinell.service.inbox import Inbox
from brinell.service.link import Link
from brinell.service.metrics import Throughput
from brinell.service.models import Models, load_models
from brinell.service.outbox import Outbox
from brinell.service.pace import Pace
from brinell.service.quiet_log import QuietLog
from brinell.service.reloading import FileWatch, refuse_fixed_changes
from brinell.service.settings import load_settings

TICK_SECONDS = 1.0
STALLED_SECONDS = 60.0
DRAIN_SECONDS = 3.0  # at shutdown, for the backlog and the last alerts
COMMANDS_A_TURN = 100

log = logging.getLogger(__name__)


class Agent:
    def __init__(self, config: Path) -> None:
        self.settings = settings = load_settings(config)
        self.reload_problem: str | None = None
        self._config = config
        self._watch = FileWatch(config, settings)
        models = load_models(settings)

        self.counts = Throughput()
        self.inbox = Inbox(int(settings.limits.queue_mb * 1e6))
        self.store = Store(settings.state_dir)
        self.history = History(settings.state_dir, settings.limits.history_mb)
        self.recorder = Recorder(self.history, time.time())
        self.link = Link(settings.mqtt, settings.name, self.store.client_id, self.inbox)
        self._announcer = Announcer(self.store, self.link)
        self._outbox = Outbox(self.store, self.link)
        self._drop_log, self._log = QuietLog(), QuietLog()
        self._stopping = self._reload_wanted = False
        self._connections_seen = 0
        self._ticked = time.monotonic()
        self._muster(models)
        self._web = WebServer(settings.http, self)

    @property
    def alive(self) -> bool:
        return time.monotonic() - self._ticked < STALLED_SECONDS

    @property
    def storage_problem(self) -> str | None:
        return self.store.problem or self.history.problem

    def stop(self) -> None:
        """Safe in a signal handler, as it takes no lock."""
        self._stopping = True

    def request_reload(self) -> None:
        """Safe in a signal handler."""
        self._reload_wanted = True

    def run(self) -> None:
        """Until `stop`. Call it on the thread that made the agent."""
        with ExitStack() as stack:
            stack.callback(self._close_storage)
            self._web.start()
            stack.callback(self._web.stop)
            self.link.start()
            stack.callback(self.link.stop)
            systemd.notify("READY=1")
            gc.freeze()  # or each full collection walks all that was imported, and delays states
            pace = Pace()
            while not self._stopping:
                self.link.gather_for(pace.period)
                self.inbox.wait(TICK_SECONDS / 2)
                began = time.monotonic()
                self._turn()
                pace.note_turn(began, time.monotonic())
            systemd.notify("STOPPING=1")
            self._drain()

    def _turn(self) -> None:
        now = time.time()
        with self._contained():
            analyse(self.fleet, self.inbox.take(), self.counts)
        replies = [
            commands.answer(payload, self.fleet, self.store, self._reload, now)
            for payload in self.link.take_commands(COMMANDS_A_TURN)
        ]
        if time.monotonic() - self._ticked >= TICK_SECONDS:
            self._tick(now)
        self._restate_after_reconnection()

        self.store.commit()  # before anything is said, so that nothing said is forgotten
        self._announcer.publish()
        self.counts.states_published(time.time())
        self._outbox.pump()
        for reply in replies:
            self.link.publish(topics.reply(self.link.agent), reply, qos=1)
        self.recorder.write_if_due(now)

    @contextmanager
    def _contained(self) -> Iterator[None]:
        """A fault in the analysis loses one batch, and the sensors stay watched."""
        try:
            yield
        except Exception:
            self.counts.errors += 1
            self._log.warn("analysis", "the analysis of a batch failed", exc_info=True)
            self.fleet.intake.interrupt(None)

    def _tick(self, now: float) -> None:
        if not self.link.alive:
            raise BrinellError("the network thread has died")
        self._ticked = time.monotonic()
        systemd.notify("WATCHDOG=1")
        with self._contained():  # behind a backlog, what looks late may only be waiting its turn
            analyse_overdue(self.fleet, self.inbox.caught_up_to(now), self.counts)
        for topic, payload in self.fleet.intake.requests():
            self.link.publish(topic, payload)
        self.fleet.watch_the_clock(now)
        if self.storage_problem:
            self._log.warn("storage", "%s; monitoring goes on", self.storage_problem)
        if self._watch.has_settled_change() or self._reload_wanted:
            self._reload_wanted = False
            try:
                self._reload()
            except BrinellError as error:
                log.error("keeping the old settings and models: %s", error)

    def _restate_after_reconnection(self) -> None:
        """A broker that restarted may have lost what it retained."""
        if self._connections_seen != self.link.connections:
            self._connections_seen = self.link.connections
            for sensor in self.fleet.sensors.values():
                if sensor.is_stale or sensor.interval:  # the others speak again within a second
                    self._announcer.state(sensor)

    def _reload(self) -> None:
        try:
            settings = load_settings(self._config)
            self._watch.include(self._config, settings)
            refuse_fixed_changes(self.settings, settings)
            models = load_models(settings)
        except BrinellError as error:
            self.reload_problem = str(error)
            raise
        old, self.settings, self.reload_problem = self.settings, settings, None
        if (old.sensors, old.alarm) == (settings.sensors, settings.alarm):
            self.fleet.use_models(settings, models)
        else:
            self.fleet.save_all()
            retired = self.fleet.sensors
            self._muster(models)
            self.fleet.succeed(retired)
        log.info("reloaded %s and its models", self._config)

    def _muster(self, models: Models) -> None:
        self.fleet = Fleet(
            self.settings, models, self.store, self.recorder, self._announcer, self._on_drop
        )
        self.link.subscribe(self.fleet.intake.subscriptions)

    def _on_drop(self, drop: Drop) -> None:
        self.counts.dropped[drop.reason] += 1
        if sensor := self.fleet.sensors.get(drop.sensor or ""):
            sensor.rejection = drop.detail
        kind = (sensor and sensor.name, drop.reason)
        self._drop_log.warn(kind, "dropped a message of %r: %s", drop.sensor, drop.detail)

    def _drain(self) -> None:
        deadline = time.monotonic() + DRAIN_SECONDS
        self.link.stop_listening()
        while self.inbox.size and time.monotonic() < deadline:
            self._turn()
        while self.store.undelivered and self.link.connected and time.monotonic() < deadline:
            self.inbox.wait(deadline - time.monotonic())
            self._outbox.pump()

    def _close_storage(self) -> None:
        self.fleet.save_all()
        self.store.close()
        self.recorder.write(time.time())
        self.history.close()
        if self.storage_problem:
            log.error("%s", self.storage_problem)
