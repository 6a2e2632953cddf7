"""One sensor's measurements to verdicts."""

from collections.abc import Sequence

from brinell.diagnosis import snapshot
from brinell.diagnosis.baseline import COLLAPSE, Baseline
from brinell.diagnosis.channel import Case, Channel, Reading
from brinell.diagnosis.machine import Machine
from brinell.diagnosis.ruling import Ruling, Witness, rule
from brinell.diagnosis.verdict import UNKNOWN, Opinion, Refusal, Status, Verdict
from brinell.ingest.frame import Continuity, Frame

RAMP = 0.015  # change of speed from one second of a stream to the next
_SPARE_CHANNELS = 8  # remembered though absent, since some sensors leave out an axis at times
_STORES_WHILE_LEARNING = 20
_FEWEST_BETWEEN_STORES = 10
_STILL_RUNNING = 0.5  # loudness of one channel that shows another's silence to be no stop
_SEVERITY = {status: rank for rank, status in enumerate(Status)}


class Analyst:
    """Holds one sensor's history and does no I/O."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.revision = 0  # rises when `snapshot` has something new that is worth storing
        self._channels: dict[str, Channel] = {}
        self._accusers: dict[str, Witness] = {}
        self._rpm: float | None = None

    def assess(
        self, measurement: Frame, opinions: Sequence[Opinion] | Refusal | None, alarmed: bool
    ) -> Verdict:
        """Judge a measurement by its worst channel. Nothing is learned while `alarmed`."""
        ramping = self._follow_speed(measurement)
        readings = [Reading.of(measurement, index) for index in range(len(measurement.samples))]
        channels = self._channels_for(readings)
        if not alarmed:
            self._accusers.clear()

        rulings: list[Ruling] = []
        cases: dict[int, Case] = {}
        states = self._signal_states(measurement, readings, channels)
        for index, (reading, channel) in enumerate(zip(readings, channels, strict=True)):
            if state := states[index]:
                channel.interrupt()
                rulings.append(state)
                continue
            opinion = opinions[index] if isinstance(opinions, Sequence) else opinions
            accused = reading.name in self._accusers
            cases[index] = channel.examine(measurement, reading, opinion, ramping, accused)
            rulings.append(self._rule(channel, reading, cases[index]))

        if not (alarmed or ramping or any(ruling.witness for ruling in rulings)):
            for index, case in cases.items():
                self._learn(channels[index], measurement, readings[index], case)
        return _verdict(measurement, readings, rulings, cases)

    def snapshot(self) -> bytes:
        channels = {
            name: snapshot.ChannelMemory(channel.baseline.regimes, channel.faulty_level)
            for name, channel in self._channels.items()
        }
        return snapshot.encode(self.machine.orders, channels)

    def restore(self, stored: bytes) -> None:
        """Take up from a snapshot. A damaged or newer one raises, and changes nothing."""
        memory = snapshot.decode(stored)
        self._channels = {name: Channel(self.machine) for name in memory.channels}
        for name, remembered in memory.channels.items():
            if memory.orders != self.machine.orders:
                for regime in remembered.regimes:
                    regime.depths = None
            self._channels[name].baseline = Baseline(remembered.regimes)
            self._channels[name].faulty_level = remembered.faulty_level

    def relearn(self) -> None:
        """Forget every baseline, as after a repair or a move of the sensor."""
        self._channels.clear()
        self._accusers.clear()
        self.revision += 1

    def _follow_speed(self, measurement: Frame) -> bool:
        """True during a ramp. Bursts are too far apart to show one."""
        before, now = self._rpm, measurement.rpm
        self._rpm = now
        if measurement.continuity is not Continuity.CONTINUES or before is None or now is None:
            return False
        return abs(now - before) > RAMP * before

    def _channels_for(self, readings: list[Reading]) -> list[Channel]:
        known = self._channels
        for reading in readings:  # kept in the order last seen
            name = reading.name
            known[name] = known.pop(name) if name in known else Channel(self.machine)
        while len(known) > len(readings) + _SPARE_CHANNELS:
            oldest = next(iter(known))
            del known[oldest]
            self._accusers.pop(oldest, None)
        return [known[reading.name] for reading in readings]

    def _signal_states(
        self, measurement: Frame, readings: list[Reading], channels: list[Channel]
    ) -> list[Ruling | None]:
        """`off` or `bad_signal` for each channel that shows no running machine."""
        loudness = [c.loudness(measurement, r) for c, r in zip(channels, readings, strict=True)]
        stop = self._why_stopped(measurement, readings, loudness)
        states: list[Ruling | None] = []
        for reading, level in zip(readings, loudness, strict=True):
            # A stopped machine's sensor shows only its own drift, which is then no flaw.
            if stop and (reading.spectrum.peak or measurement.rpm == 0):
                states.append(Ruling(Status.OFF, (stop,)))
            elif reading.flaw:
                states.append(Ruling(Status.BAD_SIGNAL, (reading.flaw,)))
            elif level is not None and COLLAPSE * level < 1:
                reason = "this channel has gone quiet while another still vibrates"
                states.append(Ruling(Status.BAD_SIGNAL, (reason,)))
            else:
                states.append(None)
        return states

    def _why_stopped(
        self, measurement: Frame, readings: list[Reading], loudness: list[float | None]
    ) -> str | None:
        if measurement.rpm == 0:
            return "the shaft speed is zero"
        threshold = self.machine.off_below
        if threshold and all(reading.indicators["rms"] < threshold for reading in readings):
            return f"the RMS level is below off_below ({threshold:g})"
        known = [level for level in loudness if level is not None]
        if known and COLLAPSE * min(known) < 1 and max(known) < _STILL_RUNNING:
            return (
                f"the level has fallen to {max(known):.0%} of its running level: "
                "the machine has stopped, or the sensor has come off"
            )
        return None

    def _rule(self, channel: Channel, reading: Reading, case: Case) -> Ruling:
        ruling = rule(case, self._accusers.get(reading.name))
        if ruling.witness:
            self._accusers[reading.name] = ruling.witness
            self.revision += channel.faulty_level is None
            channel.faulty_level = reading.background
        return ruling

    def _learn(self, channel: Channel, measurement: Frame, reading: Reading, case: Case) -> None:
        comparison = case.comparison
        if comparison.learned or comparison.margin > 1 or case.clipped or case.evidence.gathering:
            return
        regime = channel.learn(measurement, reading, case)
        between_stores = max(case.progress[1] // _STORES_WHILE_LEARNING, _FEWEST_BETWEEN_STORES)
        self.revision += regime.learned or regime.count % between_stores == 0


def _verdict(
    measurement: Frame, readings: list[Reading], rulings: list[Ruling], cases: dict[int, Case]
) -> Verdict:
    def concern(index: int) -> tuple[int, bool, float, float]:
        ruling, figures = rulings[index], readings[index].indicators
        if ruling.witness:
            return -_SEVERITY[ruling.status], ruling.label != UNKNOWN, ruling.confidence, 0.0
        level = figures.get("velocity_rms", figures["rms"])
        return -_SEVERITY[ruling.status], ruling.label == UNKNOWN, 0.0, level

    ranking = sorted(range(len(readings)), key=concern, reverse=True)
    worst = ranking[0]
    ruling = rulings[worst]
    return Verdict(
        time=measurement.time,
        status=ruling.status,
        label=ruling.label,
        confidence=ruling.confidence,
        channel=readings[worst].name,
        location=tuple(dict.fromkeys(part for i in ranking for part in rulings[i].location)),
        reasons=ruling.reasons,
        indicators=readings[worst].indicators,
        unit=measurement.unit,
        zone=cases[worst].zone if worst in cases else None,
        rpm=measurement.rpm,
        clipped=readings[worst].clipped,
        gathering=worst in cases and cases[worst].evidence.gathering and not ruling.witness,
    )
