"""Captured waveforms and indicator trends, under a size cap.

They have a file of their own, so that losing or deleting it touches no alarm or baseline.
"""

import sqlite3
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from brinell.alarms.database import explained, open_database, query
from brinell.diagnosis.verdict import Status, Verdict
from brinell.errors import BrinellError
from brinell.ingest.frame import Continuity, Frame, Unit

FILE_NAME = "history.db"
# Trends are keyed by time first, so that each write appends instead of touching a page a sensor.
MIGRATIONS = (
    """
    CREATE TABLE captures (
        id TEXT PRIMARY KEY,
        sensor TEXT NOT NULL,
        time REAL NOT NULL,
        cause TEXT NOT NULL,
        verdict TEXT NOT NULL,
        channel TEXT NOT NULL,
        label TEXT
    );
    CREATE TABLE waveforms (
        capture TEXT NOT NULL REFERENCES captures ON DELETE CASCADE,
        time REAL NOT NULL,
        rate REAL NOT NULL,
        unit TEXT,
        rpm REAL,
        channels BLOB NOT NULL,
        continuity TEXT NOT NULL,
        samples BLOB NOT NULL
    );
    CREATE INDEX waveforms_by_capture ON waveforms (capture);
    CREATE TABLE trends (
        period INTEGER NOT NULL,
        sensor TEXT NOT NULL,
        status TEXT NOT NULL,
        rms REAL,
        peak REAL,
        crest_factor REAL,
        kurtosis REAL,
        velocity_rms REAL,
        PRIMARY KEY (period, sensor)
    ) WITHOUT ROWID
    """,
)
TREND_SECONDS = 600
TREND_SHARE = 0.25  # of the cap
TREND_ROW_BYTES = 80
USABLE_SHARE = 0.9  # of the cap; the rest is for the journal
HEALTHY_CAPTURES_KEPT = 8  # a sensor


class Cause(StrEnum):
    ALARM = "alarm"
    HEALTHY = "healthy"
    REQUEST = "request"


class Capture(NamedTuple):
    id: str
    sensor: str
    time: float
    cause: Cause
    verdict: str  # the agent's label at the time
    channel: str
    label: str | None = None  # a user's


class TrendPoint(NamedTuple):
    time: float
    status: Status
    rms: float | None
    peak: float | None
    crest_factor: float | None
    kurtosis: float | None
    velocity_rms: float | None

    @classmethod
    def of(cls, verdict: Verdict, time: float) -> "TrendPoint":
        return cls(time, verdict.status, *map(verdict.indicators.get, cls._fields[2:]))


class History:
    """Writing is for the thread that opened it; reading is safe on any."""

    def __init__(self, directory: Path, cap_mb: float) -> None:
        self.problem: str | None = None
        self._path = directory / FILE_NAME
        self._cap = cap_mb * 1e6 * USABLE_SHARE
        self._database = open_database(self._path, MIGRATIONS)

    def write(
        self,
        captures: list[Capture],
        waveforms: list[tuple[str, Frame]],
        trends: list[tuple[str, TrendPoint]],
    ) -> None:
        """One transaction. What the disk refuses is given up, and `problem` says why."""
        self.problem = None
        try:
            with self._database:
                self._add_trends(trends)
                for capture in captures:
                    self._add_capture(capture)
                for capture_id, frame in waveforms:
                    self._add_waveform(capture_id, frame)
        except sqlite3.Error as error:
            self.problem = f"cannot write {self._path}: {error}"

    def label(self, capture_id: str, label: str) -> None:
        self._change("UPDATE captures SET label = ? WHERE id = ?", capture_id, label)

    def delete(self, capture_id: str) -> None:
        self._change("DELETE FROM captures WHERE id = ?", capture_id)

    def captures(self, sensor: str | None = None) -> list[Capture]:
        """The oldest first."""
        sql = "SELECT * FROM captures WHERE sensor = coalesce(?, sensor) ORDER BY rowid"
        rows = query(self._path, sql, sensor)
        return [Capture(*row)._replace(cause=Cause(row[3])) for row in rows]

    def waveforms(self, capture_id: str) -> list[Frame]:
        sql = "SELECT * FROM waveforms WHERE capture = ? ORDER BY rowid"
        frames = []
        for _, time, rate, unit, rpm, names, joins, samples in query(self._path, sql, capture_id):
            channels = msgspec.json.decode(names, type=tuple[str, ...])
            array = np.frombuffer(samples, "<f4").reshape(len(channels), -1)
            frames.append(
                Frame(array, rate, time, unit and Unit(unit), rpm, channels, Continuity[joins])
            )
        return frames

    def trend(self, sensor: str, since: float, until: float) -> list[TrendPoint]:
        sql = """
            WITH RECURSIVE wanted (n) AS (SELECT ? UNION ALL SELECT n + 1 FROM wanted WHERE n < ?)
            SELECT trends.* FROM wanted CROSS JOIN trends ON period = n AND sensor = ?
        """
        rows = query(self._path, sql, _period(since), _period(until), sensor)
        return [
            TrendPoint(period * TREND_SECONDS, Status(status), *values)
            for period, _, status, *values in rows
        ]

    def close(self) -> None:
        self._database.close()

    def _change(self, sql: str, capture_id: str, *values: object) -> None:
        with explained(self._path), self._database:
            if not self._database.execute(sql, (*values, capture_id)).rowcount:
                raise BrinellError(f"there is no capture {capture_id!r}")

    def _add_trends(self, trends: list[tuple[str, TrendPoint]]) -> None:
        if not trends:
            return
        rows = [(_period(point.time), sensor, *point[1:]) for sensor, point in trends]
        self._database.executemany("REPLACE INTO trends VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
        self._database.execute(
            """DELETE FROM trends WHERE period <=
               (SELECT period FROM trends ORDER BY period DESC LIMIT 1 OFFSET ?)""",
            (int(self._cap * TREND_SHARE / TREND_ROW_BYTES),),
        )
        self._make_room(0)

    def _add_capture(self, capture: Capture) -> None:
        self._database.execute("INSERT INTO captures VALUES (?, ?, ?, ?, ?, ?, ?)", capture)
        self._database.execute(
            """DELETE FROM captures WHERE id IN
               (SELECT id FROM captures WHERE sensor = ? AND cause = ? AND label IS NULL
                ORDER BY rowid DESC LIMIT -1 OFFSET ?)""",
            (capture.sensor, Cause.HEALTHY, HEALTHY_CAPTURES_KEPT),
        )

    def _add_waveform(self, capture_id: str, frame: Frame) -> None:
        if frame.samples.nbytes > self._cap or not self._make_room(frame.samples.nbytes):
            self.problem = "no room for a waveform: delete captures or raise limits.history_mb"
            return
        layout = (
            frame.time,
            frame.rate,
            frame.unit,
            frame.rpm,
            msgspec.json.encode(frame.channels),
        )
        # Selecting from captures adds nothing when this capture had to make room itself.
        self._database.execute(
            "INSERT INTO waveforms SELECT id, ?, ?, ?, ?, ?, ?, ? FROM captures WHERE id = ?",
            (*layout, frame.continuity.name, frame.samples.astype("<f4").tobytes(), capture_id),
        )

    def _make_room(self, wanted: int) -> bool:
        """Give up healthy samples, then other captures, oldest first; never a labelled one."""
        sql = """DELETE FROM captures WHERE id =
                 (SELECT id FROM captures WHERE label IS NULL ORDER BY cause != ?, rowid LIMIT 1)"""
        while self._used_bytes() + wanted > self._cap:
            if not self._database.execute(sql, (Cause.HEALTHY,)).rowcount:
                return False
        return True

    def _used_bytes(self) -> int:
        sql = """SELECT (page_count - freelist_count) * page_size
                 FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
        return int(self._database.execute(sql).fetchone()[0])


def _period(time: float) -> int:
    return int(time // TREND_SECONDS)
