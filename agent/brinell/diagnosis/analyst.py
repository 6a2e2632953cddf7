"""One sensor's measurements to verdicts."""

from collections.abc import Sequence

import numpy as np

from brinell.diagnosis.machine import Machine
from brinell.diagnosis.verdict import NORMAL, UNKNOWN, Opinion, Refusal, Status, Verdict
from brinell.ingest.frame import Frame


class Analyst:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.revision = 0

    def assess(
        self, measurement: Frame, opinions: Sequence[Opinion] | Refusal | None, alarmed: bool
    ) -> Verdict:
        samples = measurement.samples[0].astype(np.float64)
        samples -= samples.mean()
        rms, peak = float(samples.std()), float(np.abs(samples).max())
        indicators = {"rms": rms, "peak": peak}
        status, label, confidence, reason = Status.LEARNING, NORMAL, 0.0, "no baseline yet"
        if rms == 0:
            status, label, reason = Status.BAD_SIGNAL, UNKNOWN, "the signal is a flat line"
        else:
            indicators["crest_factor"] = peak / rms
            indicators["kurtosis"] = float(np.mean((samples / rms) ** 4))
            if isinstance(opinions, Refusal):
                label, reason = UNKNOWN, opinions.reason
            elif opinions:
                worst = max(opinions, key=lambda o: (o.label not in (NORMAL, UNKNOWN), o.label))
                label, confidence = worst.label, worst.confidence
                reason = f"the model says {label}"
                if label != UNKNOWN:
                    status = Status.HEALTHY if label == NORMAL else Status.FAULT
        return Verdict(
            measurement.time,
            status,
            label,
            confidence,
            reasons=(reason,),
            indicators=indicators,
            unit=measurement.unit,
            rpm=measurement.rpm,
        )

    def snapshot(self) -> bytes:
        return b""

    def restore(self, snapshot: bytes) -> None:
        """There is no learned state yet."""

    def relearn(self) -> None:
        self.revision += 1
