import sqlite3
from contextlib import closing

import pytest

from brinell.alarms import store as store_module
from brinell.alarms.alarm import ActiveAlarm, Alarm, AlarmEvent, AlarmTiming, Change
from brinell.alarms.alert import Alert
from brinell.alarms.database import open_database
from brinell.alarms.store import SensorRecord, Store
from brinell.diagnosis.verdict import Status, Verdict
from brinell.errors import BrinellError

VERDICT = Verdict(1.0, Status.FAULT, "ball", 0.9, reasons=("why",), indicators={"rms": 2.0})
RECORD = SensorRecord("plant/+", ActiveAlarm(1.0, VERDICT, 2.0), None, 60.0)
# As format 1 writes it. Every later release must still read this.
FORMAT_1_RECORD = b"""{"topic": "plant/+", "shelved_until": null, "interval": 60.0, "alarm": {
    "since": 1.0, "level": 2.0, "acknowledged": false, "verdict": {
        "time": 1.0, "status": "fault", "label": "ball", "confidence": 0.9, "channel": "",
        "location": [], "reasons": ["why"], "indicators": {"rms": 2.0}, "unit": null,
        "zone": null, "rpm": null, "clipped": false}}}"""


def alert(sensor="pump"):
    return Alert.of(sensor, Alarm(AlarmTiming()), AlarmEvent(Change.RAISED, VERDICT), 1.0)


def test_undelivered_alerts_come_back_in_order_with_their_ids(tmp_path):
    alerts = [alert("'; DROP TABLE alerts; --") for _ in range(5)]
    with closing(Store(tmp_path)) as store:
        for each in alerts:
            store.add_alert(each)
        store.mark_delivered(alerts[0].id)
        store.save_sensor("pump", RECORD, b"baseline")
    with closing(Store(tmp_path)) as reopened:
        assert list(reopened.undelivered.values()) == alerts[1:]
        assert reopened.alerts(alerts[0].sensor, 2) == [alerts[4], alerts[3]]
        assert (reopened.records, reopened.baseline("pump")) == ({"pump": RECORD}, b"baseline")
        assert reopened.client_id == store.client_id


def test_a_full_disk_is_reported_and_nothing_is_lost(tmp_path, monkeypatch):
    monkeypatch.setattr(store_module, "RETRY_SECONDS", 0)
    with closing(Store(tmp_path)) as store:
        store._database.execute("PRAGMA max_page_count = 1")
        store.add_alert(waiting := alert())
        store.save_sensor("pump", RECORD, bytes(100_000))
        store.commit()
        assert "disk is full" in store.problem
        assert waiting.id in store.undelivered

        store._database.execute("PRAGMA max_page_count = 100000")
        store.commit()
        assert store.problem is None
        assert store.alerts("pump", 5) == [waiting]


def test_format_1_opens(tmp_path):
    with closing(open_database(tmp_path / "state.db", store_module.MIGRATIONS[:1])) as old, old:
        old.execute("INSERT INTO sensors VALUES ('pump', ?, x'00')", (FORMAT_1_RECORD,))
    with closing(Store(tmp_path)) as store:
        assert store.records == {"pump": RECORD}


def test_migrations_run_once_and_in_order(tmp_path):
    steps = ["CREATE TABLE t (n); INSERT INTO t VALUES (1)", "UPDATE t SET n = n + 1"]
    for known in (1, 2, 2):
        with closing(open_database(tmp_path / "x.db", steps[:known])) as database:
            assert database.execute("SELECT n FROM t").fetchall() == [(known,)]


def test_a_newer_format_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "state.db")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(BrinellError, match=r"format 99.*upgrade"):
        Store(tmp_path)


def test_a_foreign_file_is_refused_and_left_alone(tmp_path):
    (tmp_path / "state.db").write_text("notes " * 100)
    with pytest.raises(BrinellError, match="not a database"):
        Store(tmp_path)
    assert (tmp_path / "state.db").read_text() == "notes " * 100
