"""The status page: all sensors, or one. It reads the agent from another thread."""

import time
from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING

from brinell.alarms.alert import Alert
from brinell.alarms.history import TREND_SECONDS
from brinell.diagnosis.verdict import Status
from brinell.errors import BrinellError
from brinell.pages import signal_charts
from brinell.pages.chart import Chart
from brinell.pages.condition import Condition
from brinell.pages.rendering import render
from brinell.pages.trend_charts import sparkline, trends
from brinell.service.metrics import OVERLOAD
from brinell.service.sensor import Sensor

if TYPE_CHECKING:
    from brinell.service.agent import Agent

MOST_ROWS = 1000
ALERTS_SHOWN = 50
LIVE = "live"
STORED_RANGES = {"day": 86_400, "week": 7 * 86_400, "month": 30 * 86_400}
SHORTEST_LIVE_SECONDS = 10


def overview_page(agent: "Agent", query: Mapping[str, str]) -> bytes:
    clock = time.monotonic()
    fleet = [Condition.of(sensor, clock) for sensor in list(agent.fleet.sensors.values())]
    show, find = query.get("show", ""), query.get("find", "")
    wanted = find.strip().casefold()
    chosen = [each for each in fleet if wanted in each.name.casefold() and _is_shown(each, show)]
    chosen.sort(key=Condition.order)
    counts = Counter(each.verdict.status for each in fleet)
    return render(
        "overview.html",
        **_about_agent(agent),
        show=show,
        find=find,
        total=len(fleet),
        alarms=sum(each.alarm is not None for each in fleet),
        counts={status: counts[status] for status in Status},
        rows=[
            (each, sparkline(agent.recorder.live_trend(each.name))) for each in chosen[:MOST_ROWS]
        ],
        left_out=len(chosen[MOST_ROWS:]),
        topics=[table.topic for table in agent.settings.sensors],
    )


def sensor_page(agent: "Agent", sensor: Sensor, query: Mapping[str, str]) -> bytes:
    measurement, condition = sensor.measurement, Condition.of(sensor, time.monotonic())
    verdict = condition.verdict
    span = query["range"] if query.get("range") in STORED_RANGES else LIVE
    trend_charts: list[Chart] = []
    alerts: list[Alert] = []
    unreadable, unit = None, measurement.unit if measurement else None
    try:
        trend_charts = _trends(agent, sensor.name, span, unit)
        alerts = agent.store.alerts(sensor.name, ALERTS_SHOWN)
    except BrinellError as error:  # the verdict is still worth showing
        unreadable = str(error)

    shown, charts = None, []
    if measurement:
        shown = signal_charts.one_channel(measurement, query.get("channel", verdict.channel))
        found = verdict.location if shown.channels == (verdict.channel,) else ()
        charts = [
            signal_charts.envelope(shown, sensor.settings.orders, found),
            signal_charts.waveform(shown),
            signal_charts.spectrum(shown),
        ]
    return render(
        "sensor.html",
        **_about_agent(agent),
        query=query,
        sensor=condition,
        rejection=sensor.rejection,
        ranges=(LIVE, *STORED_RANGES),
        span=span,
        trends=trend_charts,
        measurement=measurement,
        shown=shown,
        charts=charts,
        alerts=alerts,
        more_alerts=len(alerts) == ALERTS_SHOWN,
        unreadable=unreadable,
    )


def unknown_sensor_page(agent: "Agent", name: str) -> bytes:
    return render("unknown_sensor.html", **_about_agent(agent), name=name)


def _is_shown(condition: Condition, show: str) -> bool:
    if show == "alarms":
        return condition.alarm is not None
    return show in ("", condition.verdict.status)


def _trends(agent: "Agent", name: str, span: str, unit: str | None) -> list[Chart]:
    points, now = agent.recorder.live_trend(name), time.time()
    if span == LIVE:
        start = min([now - SHORTEST_LIVE_SECONDS, *(point.time for point in points)])
        return trends(points, start, now, now, unit)
    start = now - STORED_RANGES[span]
    # The running period is not stored yet; the latest measurement stands in for it.
    unstored = [point for point in points[-1:] if point.time >= now - now % TREND_SECONDS]
    return trends(agent.history.trend(name, start, now) + unstored, start, now, now, unit)


def _about_agent(agent: "Agent") -> dict[str, object]:
    """What every page shows."""
    stalled, waiting = not agent.alive, len(agent.store.undelivered)
    broker = agent.link.problem
    if broker and waiting:
        broker += f" (alerts waiting: {waiting:,})"
    problems = {
        "The agent has stalled": stalled and "nothing is being analysed, so all below is old",
        "Broker": broker,
        "Storage is failing": agent.storage_problem,
        "New settings or models were refused, and the old ones still run": agent.reload_problem,
    }
    dropped = {**agent.counts.dropped, OVERLOAD: agent.inbox.shed}
    return {
        "agent": agent.link.agent,
        "run": agent.link.run,
        "now": time.time(),
        "stalled": stalled,
        "connected": not broker,
        "problems": {title: text for title, text in problems.items() if text},
        "measurements": agent.counts.measurements,
        "errors": agent.counts.errors,
        "dropped": {reason: count for reason, count in dropped.items() if count},
    }
