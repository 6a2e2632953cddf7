"""What must outlive the process: alarms, baselines, alerts and the record of commands."""

import sqlite3
import time
from pathlib import Path

import msgspec

from brinell.alarms.alarm import ActiveAlarm
from brinell.alarms.alert import Alert
from brinell.alarms.database import claim_directory, open_database, query

FILE_NAME = "state.db"
MIGRATIONS = (
    """
    CREATE TABLE identity (client_id TEXT NOT NULL);
    INSERT INTO identity VALUES ('brinell' || lower(hex(randomblob(8))));
    CREATE TABLE sensors (name TEXT PRIMARY KEY, record BLOB NOT NULL, baseline BLOB NOT NULL);
    CREATE TABLE alerts (
        number INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        sensor TEXT NOT NULL,
        alert BLOB NOT NULL,
        delivered INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX alerts_by_sensor ON alerts (sensor);
    CREATE TABLE commands (
        number INTEGER PRIMARY KEY, id TEXT, time REAL NOT NULL, request BLOB, reply BLOB NOT NULL
    );
    CREATE INDEX commands_by_id ON commands (id)
    """,
)
KEPT_ALERTS = 20_000  # once delivered
KEPT_COMMANDS = 5_000
RETRY_SECONDS = 5.0


class SensorRecord(msgspec.Struct, frozen=True):
    topic: str  # the filter that it came in by
    alarm: ActiveAlarm | None
    shelved_until: float | None
    interval: float  # seconds between its bursts
    where: dict[str, bool | int | str] = {}  # tells apart the tables that share `topic`


class CommandRecord(msgspec.Struct, frozen=True):
    id: str | None
    time: float
    request: bytes
    reply: bytes


def read_records(directory: Path) -> dict[str, SensorRecord]:
    rows = query(directory / FILE_NAME, "SELECT name, record FROM sensors")
    return {name: msgspec.json.decode(record, type=SensorRecord) for name, record in rows}


class Store:
    """Changes gather in memory and `commit` writes them as one, so an alarm and its alert are
    never stored apart. While the disk refuses, they stay in memory and are tried again.
    """

    def __init__(self, directory: Path) -> None:
        self.problem: str | None = None
        self._path = directory / FILE_NAME
        self._lock = claim_directory(directory)
        self._database = open_database(self._path, MIGRATIONS)
        self._sensors: dict[str, tuple[SensorRecord, bytes] | None] = {}
        self._alerts: list[Alert] = []
        self._delivered: list[str] = []
        self._commands: list[CommandRecord] = []
        self._retry_at = 0.0

        self.client_id: str = query(self._path, "SELECT client_id FROM identity")[0][0]
        waiting = self._read_alerts("WHERE NOT delivered ORDER BY number")
        self.undelivered = {alert.id: alert for alert in waiting}
        self.records = read_records(directory)

    def baseline(self, sensor: str) -> bytes:
        """Of a sensor that is in `records`."""
        if unsaved := self._sensors.get(sensor):
            return unsaved[1]
        return bytes(query(self._path, "SELECT baseline FROM sensors WHERE name = ?", sensor)[0][0])

    def alerts(self, sensor: str, limit: int) -> list[Alert]:
        """The newest first. Safe on any thread."""
        return self._read_alerts("WHERE sensor = ? ORDER BY number DESC LIMIT ?", sensor, limit)

    def reply_to(self, command_id: str) -> bytes | None:
        unsaved = [(command.reply,) for command in self._commands if command.id == command_id]
        rows = unsaved or query(self._path, "SELECT reply FROM commands WHERE id = ?", command_id)
        return rows[0][0] if rows else None

    def save_sensor(self, name: str, record: SensorRecord, baseline: bytes) -> None:
        self.records[name] = record
        self._sensors[name] = record, baseline

    def delete_sensor(self, name: str) -> None:
        if self.records.pop(name, None):
            self._sensors[name] = None

    def add_alert(self, alert: Alert) -> None:
        self._alerts.append(alert)
        self.undelivered[alert.id] = alert

    def mark_delivered(self, alert_id: str) -> None:
        del self.undelivered[alert_id]
        self._delivered.append(alert_id)

    def add_command(self, command: CommandRecord) -> None:
        self._commands.append(command)
        del self._commands[:-KEPT_COMMANDS]

    def commit(self) -> None:
        changes = (self._sensors, self._alerts, self._delivered, self._commands)
        if not any(changes) or time.monotonic() < self._retry_at:
            return
        try:
            with self._database:
                self._write()
        except sqlite3.Error as error:
            self.problem = f"cannot write {self._path}: {error}"
            self._retry_at = time.monotonic() + RETRY_SECONDS
        else:
            self.problem = None
            for pending in changes:
                pending.clear()

    def close(self) -> None:
        self._retry_at = 0.0
        self.commit()
        self._database.close()
        self._lock.close()

    def _write(self) -> None:
        execute = self._database.execute
        for name, saved in self._sensors.items():
            if saved is None:
                execute("DELETE FROM sensors WHERE name = ?", (name,))
            else:
                row = (name, msgspec.json.encode(saved[0]), saved[1])
                execute("REPLACE INTO sensors VALUES (?, ?, ?)", row)
        for alert in self._alerts:
            execute(
                "INSERT INTO alerts (id, sensor, alert) VALUES (?, ?, ?)",
                (alert.id, alert.sensor, alert.encode()),
            )
        for alert_id in self._delivered:
            execute("UPDATE alerts SET delivered = 1 WHERE id = ?", (alert_id,))
        for command in self._commands:
            execute(
                "INSERT INTO commands (id, time, request, reply) VALUES (?, ?, ?, ?)",
                msgspec.structs.astuple(command),
            )
        execute(
            "DELETE FROM alerts WHERE delivered AND number <= (SELECT max(number) FROM alerts) - ?",
            (KEPT_ALERTS,),
        )
        execute(
            "DELETE FROM commands WHERE number <= (SELECT max(number) FROM commands) - ?",
            (KEPT_COMMANDS,),
        )

    def _read_alerts(self, clause: str, *values: object) -> list[Alert]:
        rows = query(self._path, f"SELECT alert FROM alerts {clause}", *values)
        return [msgspec.json.decode(alert, type=Alert) for (alert,) in rows]
