"""Everything that is found out about one channel, before the verdict."""

from msgspec import Struct

from brinell.diagnosis.baseline import COLLAPSE, SUSTAINED, Baseline, Comparison
from brinell.diagnosis.evidence import Evidence, Examiner
from brinell.diagnosis.features import Features
from brinell.diagnosis.machine import Machine
from brinell.diagnosis.motion import RAMPING, Motion
from brinell.diagnosis.reading import Reading
from brinell.diagnosis.regime import Regime
from brinell.diagnosis.signal_state import is_sensor_noise
from brinell.diagnosis.verdict import Opinion, Refusal, Witness
from brinell.diagnosis.zones import DAMAGING_ZONE, velocity_zone, why_no_zone
from brinell.ingest.frame import Continuity, Frame

STREAM_PERIOD = 28_800  # one eight-hour shift
BURST_PERIOD = 480  # the same at a burst a minute
_HYSTERESIS = 0.85  # thresholds are lower under an alarm, so that a borderline one does not flap
_JUMP = 2.0  # of the level, after which earlier spectra would only dilute a sudden fault


class Case(Struct, frozen=True):
    """What model, bearing evidence, baseline and ISO zone each say of a running machine."""

    opinion: Opinion | Refusal | None
    evidence: Evidence
    comparison: Comparison
    progress: tuple[int, int]  # measurements learned at this speed, and needed
    zone: str | None
    no_zone: str | None  # why there is none
    damaging: bool  # the zone has been the worst one for a while
    clipped: bool
    unsteady: str | None  # why levels may be high for now
    features: Features
    regime: Regime | None


class Channel:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._examiner = Examiner()
        self.baseline = Baseline()
        self.faulty_level: float | None = None  # between impacts, when last found faulty
        self.accuser: Witness | None = None  # on whose word its active alarm stands
        self.suspect = False  # when last seen running
        self._damaging_run = 0
        self._last_background = 0.0

    def loudness(self, measurement: Frame, reading: Reading) -> float | None:
        """The level relative to the quiet end of this channel's running history, if it has one."""
        level = reading.background
        if quiet := self.baseline.quiet_level(measurement):
            return level / quiet
        # A repaired machine is far quieter too, so the level alone cannot tell a stop.
        faulty = self.faulty_level
        if faulty and COLLAPSE * level < faulty and is_sensor_noise(reading.spectrum):
            return level / faulty
        return None

    def interrupt(self) -> None:
        """There is a measurement that says nothing about the machine."""
        self._examiner.forget()
        self._damaging_run = 0

    def examine(
        self,
        measurement: Frame,
        reading: Reading,
        opinion: Opinion | Refusal | None,
        motion: Motion,
    ) -> Case:
        regime = self.baseline.regime(measurement)
        bar = _HYSTERESIS if self.accuser else 1.0
        ramping, unsteady = motion.ramping, motion.unsteady
        if ramping and opinion:
            opinion = Refusal(RAMPING)
        if reading.background > _JUMP * self._last_background:
            self._examiner.start_averaging_anew()
        self._last_background = reading.background
        healthy = regime.depths if regime and regime.learned else None
        evidence = self._examiner.examine(reading.modulation, measurement, ramping, healthy, bar)
        judged = opinion if isinstance(opinion, Opinion) else None
        features = Features.of(reading.spectrum, reading.levels, judged)
        comparison = self.baseline.compare(
            measurement, regime, features, reading.clipped, bar, not unsteady
        )

        machine_class = self._machine.machine_class
        no_zone = "the signal clips" if reading.clipped else why_no_zone(measurement, machine_class)
        zone = None
        if machine_class and not no_zone:
            zone = velocity_zone(reading.velocity, machine_class)
        self._damaging_run = self._damaging_run + 1 if zone == DAMAGING_ZONE else 0
        return Case(
            opinion=opinion,
            evidence=evidence,
            comparison=comparison,
            progress=(regime.count if regime else 0, self._period(measurement)),
            zone=zone,
            no_zone=no_zone,
            damaging=self._damaging_run >= SUSTAINED and not unsteady,
            unsteady=unsteady,
            clipped=reading.clipped,
            features=features,
            regime=regime,
        )

    def learn(self, measurement: Frame, reading: Reading, case: Case) -> Regime:
        return self.baseline.learn(
            measurement,
            case.regime,
            case.features,
            reading.background,
            case.evidence.depths,
            self._period(measurement),
        )

    def _period(self, measurement: Frame) -> int:
        bursts = measurement.continuity is Continuity.BURST
        return self._machine.learn or (BURST_PERIOD if bursts else STREAM_PERIOD)
