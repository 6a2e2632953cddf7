"""A Sparkplug data message's arrays to packets."""

from typing import Any

import numpy as np

from brinell.ingest.wire.drops import DropReason, RejectedError
from brinell.ingest.wire.layout import Layout
from brinell.ingest.wire.limits import MAX_RECORDS
from brinell.ingest.wire.packet import BYTE, Body, FactReader, Packet, describe
from brinell.ingest.wire.settings import WireSettings
from brinell.ingest.wire.sparkplug.nodes import Reading
from brinell.ingest.wire.sparkplug.payload import ARRAY_TYPES, BYTES, Metric


class SparkplugDecoder:
    def __init__(self, wire: WireSettings) -> None:
        self._wire = wire
        samples = wire.fields.samples
        self._flat = isinstance(samples, str)
        # Metric to channel. With none named, every array of numbers is a channel.
        if isinstance(samples, str):
            self._channels = {samples: ""}
        else:
            named = samples or {name: name for name in wire.channels}
            self._channels = {metric: channel for channel, metric in named.items()}
        self._facts = wire.fields.facts_or_defaults()
        self._reader = FactReader(wire)
        self._single = Layout(wire, channels=1)
        self.wanted_values = {*self._facts.values(), *wire.where}

    def decode(self, reading: Reading[Any]) -> list[Packet]:
        if not reading.born and not self._wire.where.keys() <= reading.values.keys():
            raise _no_birth("the values that `where` asks for")
        if any(reading.values.get(name) != value for name, value in self._wire.where.items()):
            return []
        # A node that batches its updates sends a metric several times in one message.
        updates: dict[str, list[Metric]] = {}
        for metric in reading.arrays:
            if self._is_channel(metric):
                updates.setdefault(self._channels.get(metric.name, metric.name), []).append(metric)
        counts = {len(metrics) for metrics in updates.values()}
        if len(counts) > 1:
            raise RejectedError("the channels are not updated equally often")
        if max(counts, default=0) > MAX_RECORDS:
            raise RejectedError(f"over {MAX_RECORDS} updates of a metric", DropReason.TOO_LARGE)
        names = sorted(updates)
        return [
            self._packet(dict(zip(names, metrics, strict=True)), reading)
            for metrics in zip(*(updates[name] for name in names), strict=True)
        ]

    def _is_channel(self, metric: Metric) -> bool:
        if metric.name and self._channels and metric.name not in self._channels:
            return False
        if not (metric.name and metric.datatype):
            raise _no_birth("its metrics' names and types")
        packed = metric.datatype == BYTES and bool(self._channels)
        return metric.datatype in ARRAY_TYPES or packed

    def _packet(self, channels: dict[str, Metric], reading: Reading[Any]) -> Packet:
        first = next(iter(channels.values()))
        if any(metric.historical for metric in channels.values()):
            raise RejectedError("historical samples are not new", DropReason.HISTORICAL)
        packet = Packet(run=reading.run)
        packet.timestamp = None if first.timestamp is None else first.timestamp / 1000
        if "unit" in self._facts:
            if len({metric.unit for metric in channels.values()}) > 1:
                raise RejectedError("the channels differ in unit; choose with channels")
            packet.unit = first.unit
        values = {fact: reading.values.get(name) for fact, name in self._facts.items()}
        self._reader.fill(packet, values)
        if not (reading.born or packet.sample_rate or self._wire.sample_rate or self._wire.chunks):
            raise _no_birth("its sample rate, which sample_rate could also give")
        if self._flat:
            packet.body = self._body(first)
        else:
            bodies = {name: self._body(metric) for name, metric in channels.items()}
            packet.body, packet.channels = self._single.stack(bodies), tuple(bodies)
        return packet

    def _body(self, metric: Metric) -> Body:
        assert isinstance(metric.value, bytes)
        if metric.datatype == BYTES:
            return np.frombuffer(metric.value, BYTE)[self._wire.header :]
        try:
            numbers = np.frombuffer(metric.value, ARRAY_TYPES[metric.datatype])
        except ValueError:
            raise RejectedError(f"{describe(metric.name)} ends inside a number") from None
        # A flat uint8 body would be taken for packed bytes.
        return numbers.astype(np.float32) if numbers.dtype == BYTE else numbers


def _no_birth(missing: str) -> RejectedError:
    return RejectedError(f"waiting for a birth message with {missing}", DropReason.NO_BIRTH)
