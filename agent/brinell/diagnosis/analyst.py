"""One sensor's measurements to verdicts."""

from collections.abc import Sequence

from brinell.diagnosis import snapshot
from brinell.diagnosis.baseline import COLLAPSE, Baseline
from brinell.diagnosis.channel import Case, Channel
from brinell.diagnosis.lines import comb_for
from brinell.diagnosis.machine import Machine
from brinell.diagnosis.motion import Motion
from brinell.diagnosis.reading import Reading
from brinell.diagnosis.ruling import Ruling, rule
from brinell.diagnosis.verdict import NORMAL, RANKS, UNKNOWN, Opinion, Refusal, Status, Verdict
from brinell.ingest.frame import Frame

REMEMBERED_CHANNELS = 16  # absent ones included, since some sensors leave out an axis at times
_STORES_WHILE_LEARNING = 20
_FEWEST_BETWEEN_STORES = 10
_STILL_RUNNING = 0.5  # loudness of one channel that shows another's silence to be no stop


class Analyst:
    """Holds one sensor's history and does no I/O."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.comb = comb_for(machine.orders) if machine.orders.strikes else None
        self.revision = 0  # rises when `snapshot` has something new that is worth storing
        self._channels: dict[str, Channel] = {}
        self._motion = Motion()

    def assess(
        self,
        measurement: Frame,
        readings: list[Reading],
        opinions: Sequence[Opinion] | Refusal | None,
        alarmed: bool,
    ) -> Verdict:
        """Judge a measurement by its worst channel. Nothing is learned while `alarmed`."""
        self._motion.follow(measurement)
        channels = self._channels_for(measurement)
        if not alarmed:
            for channel in self._channels.values():
                channel.accuser = None

        rulings: list[Ruling] = []
        cases: dict[int, Case] = {}
        states = self._signal_states(measurement, readings, channels)
        for index, (reading, channel) in enumerate(zip(readings, channels, strict=True)):
            if state := states[index]:
                channel.interrupt()
                rulings.append(state)
                continue
            opinion = opinions[index] if isinstance(opinions, Sequence) else opinions
            cases[index] = channel.examine(measurement, reading, opinion, self._motion)
            rulings.append(self._rule(channel, reading, cases[index]))

        if not (alarmed or self._motion.ramping or any(ruling.witness for ruling in rulings)):
            for index, case in cases.items():
                self._learn(channels[index], measurement, readings[index], case)
        verdict = _verdict(measurement, readings, rulings, cases)
        if verdict.status is Status.OFF:
            self._motion.stop()
        return self._unless_suspect_is_missing(verdict, measurement)

    def snapshot(self) -> bytes:
        channels = {
            name: snapshot.ChannelMemory(
                channel.baseline.regimes, channel.faulty_level, channel.accuser
            )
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
            channel = self._channels[name]
            channel.baseline = Baseline(remembered.regimes)
            channel.faulty_level, channel.accuser = remembered.faulty_level, remembered.accuser
            channel.suspect = remembered.accuser is not None

    def relearn(self) -> None:
        """Forget every baseline, as after a repair or a move of the sensor."""
        self._channels.clear()
        self.revision += 1

    def _channels_for(self, measurement: Frame) -> list[Channel]:
        known, names = self._channels, measurement.channels
        for name in names:  # kept in the order last seen
            known[name] = known.pop(name) if name in known else Channel(self.machine)
        for name in list(known)[: -len(set(names))]:
            known[name].interrupt()
            if len(known) > REMEMBERED_CHANNELS:
                del known[name]
        return [known[name] for name in names]

    def _unless_suspect_is_missing(self, verdict: Verdict, measurement: Frame) -> Verdict:
        """Healthy axes must not clear the alarm of one that has gone silent."""
        if verdict.status in (Status.HEALTHY, Status.LEARNING):
            for name, channel in self._channels.items():
                if channel.accuser and channel.suspect and name not in measurement.channels:
                    reasons = (f"channel {name!r}, which raised the alarm, is missing",)
                    return Verdict(verdict.time, Status.BAD_SIGNAL, channel=name, reasons=reasons)
        return verdict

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
        ruling = rule(case, channel.accuser)
        channel.suspect = ruling.status is not Status.HEALTHY and ruling.label != NORMAL
        if ruling.witness:
            channel.accuser = ruling.witness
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
            return -RANKS[ruling.status], ruling.label != UNKNOWN, ruling.confidence, 0.0
        level = figures.get("velocity_rms", figures["rms"])
        return -RANKS[ruling.status], ruling.label == UNKNOWN, 0.0, level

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
