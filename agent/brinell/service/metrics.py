"""Prometheus metrics, read off the agent at each scrape so that none outlives its source."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from prometheus_client import (
    CollectorRegistry,
    Histogram,
    ProcessCollector,
    disable_created_metrics,
)
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from brinell import __version__
from brinell.diagnosis.verdict import Verdict
from brinell.ingest.wire.intake import DropReason
from brinell.service.sensor import Sensor

if TYPE_CHECKING:
    from brinell.service.agent import Agent

LATENCY_BUCKETS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
OVERLOAD = "overload"

# name: (help, labels besides the sensor)
SENSOR_GAUGES = {
    "status": ("1 for the sensor's present status.", ["status"]),
    "class_confidence": ("Confidence in the present label, 0 to 1.", ["label"]),
    "alarm": ("1 while an alarm stands.", ["status", "label", "state"]),
    "rms": ("RMS level of the last measurement.", ["unit"]),
    "kurtosis": ("Kurtosis of the last measurement; 3 for noise.", []),
    "velocity_rms_meters_per_second": ("Velocity RMS of the last measurement.", []),
}


def _latency() -> Histogram:
    description = "From a measurement's last message to its state."
    return Histogram("brinell_latency_seconds", description, buckets=LATENCY_BUCKETS, registry=None)


@dataclass(slots=True)
class Throughput:
    """Plain numbers: a prometheus-client counter takes a lock for each message."""

    messages: int = 0
    measurements: int = 0
    samples: int = 0
    discarded: int = 0
    errors: int = 0
    dropped: Counter[str] = field(default_factory=lambda: Counter(dict.fromkeys(DropReason, 0)))
    latency: Histogram = field(default_factory=_latency)
    awaiting_state: list[float] = field(default_factory=list)  # arrival times

    def states_published(self, now: float) -> None:
        for arrived in self.awaiting_state:
            self.latency.observe(max(now - arrived, 0.0))
        self.awaiting_state.clear()


def make_registry(agent: "Agent") -> CollectorRegistry:
    disable_created_metrics()  # type: ignore[no-untyped-call]
    registry = CollectorRegistry()
    registry.register(_AgentCollector(agent))
    registry.register(agent.counts.latency)
    ProcessCollector(registry=registry)
    return registry


class _AgentCollector(Collector):
    def __init__(self, agent: "Agent") -> None:
        self._agent = agent

    def collect(self) -> Iterator[Metric]:
        yield from self._counters()
        yield from self._gauges()
        families = {
            name: GaugeMetricFamily(f"brinell_sensor_{name}", text, labels=["sensor", *labels])
            for name, (text, labels) in SENSOR_GAUGES.items()
        }
        for sensor in list(self._agent.fleet.sensors.values()):
            for name, labels, value in _readings(sensor):
                families[name].add_metric([sensor.name, *labels], value)
        yield from families.values()

    def _counters(self) -> Iterator[Metric]:
        counts, shed = self._agent.counts, self._agent.inbox.shed
        for name, text, value in (
            ("messages_received", "Messages on sensor topics.", counts.messages + shed),
            ("measurements", "Measurements judged.", counts.measurements),
            ("samples_analysed", "Input samples analysed, each counted once.", counts.samples),
            ("samples_discarded", "Samples left over before a gap.", counts.discarded),
            ("mqtt_connections", "Connections made to the broker.", self._agent.link.connections),
            ("internal_errors", "Batches lost to a fault in the agent.", counts.errors),
        ):
            yield CounterMetricFamily(f"brinell_{name}", text, value=value)
        dropped = CounterMetricFamily(
            "brinell_messages_dropped", "Sample messages rejected or shed.", labels=["reason"]
        )
        for reason, count in {**counts.dropped, OVERLOAD: shed}.items():
            dropped.add_metric([reason], count)
        yield dropped

    def _gauges(self) -> Iterator[Metric]:
        agent = self._agent
        for name, text, value in (
            ("mqtt_connected", "1 while connected to the broker.", agent.link.connected),
            ("mqtt_subscribed", "1 while all subscriptions stand.", agent.link.problem is None),
            ("sensors", "Sensors known.", len(agent.fleet.sensors)),
            ("queue_bytes", "Messages waiting for analysis.", agent.inbox.size),
            ("alerts_undelivered", "Alerts waiting for the broker.", len(agent.store.undelivered)),
            ("storage_failing", "1 while writes to disk fail.", bool(agent.storage_problem)),
            ("reload_failing", "1 while new files are refused.", bool(agent.reload_problem)),
        ):
            yield GaugeMetricFamily(f"brinell_{name}", text, value=float(value))
        info = GaugeMetricFamily("brinell_build_info", "Always 1.", labels=["agent", "version"])
        info.add_metric([agent.link.agent, __version__], 1)
        yield info


def _readings(sensor: Sensor) -> Iterator[tuple[str, list[str], float]]:
    if active := sensor.alarm.active:
        state = "acknowledged" if active.acknowledged else "active"
        state = "shelved" if sensor.alarm.shelved_until else state
        yield "alarm", [active.verdict.status, active.verdict.label, state], 1
    if verdict := sensor.verdict:
        yield "status", [verdict.status], 1
        yield from _levels(verdict)


def _levels(verdict: Verdict) -> Iterator[tuple[str, list[str], float]]:
    """None for a stale sensor, whose verdict has no indicators."""
    indicators = verdict.indicators
    if "rms" in indicators:
        yield "class_confidence", [verdict.label], verdict.confidence
        yield "rms", [verdict.unit or "raw"], indicators["rms"]
    if "kurtosis" in indicators:
        yield "kurtosis", [], indicators["kurtosis"]
    if "velocity_rms" in indicators:
        yield "velocity_rms_meters_per_second", [], indicators["velocity_rms"] / 1000
