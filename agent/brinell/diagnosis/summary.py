"""One verdict for a whole recording."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from brinell.diagnosis.verdict import UNKNOWN, Status, Verdict

# A finding stands once it covers this share of the running time, or this many measurements.
SUSTAINED_SHARE = 0.4
SUSTAINED_COUNT = 10
_FINDINGS = (Status.FAULT, Status.ANOMALY, Status.BAD_SIGNAL)


def summarise(verdicts: Sequence[Verdict]) -> Verdict:
    """The worst sustained finding, under its most frequent label, from at least one verdict.

    Reasons and indicators are those of the last such measurement, which has gathered the most
    evidence. The time is that of the first.
    """
    running = [verdict for verdict in verdicts if verdict.status is not Status.OFF] or verdicts
    running = [verdict for verdict in running if not verdict.gathering] or running
    status = _prevailing_status(running)
    alike = [verdict for verdict in running if verdict.status is status]
    labels = Counter(verdict.label for verdict in reversed(alike))
    if status is Status.FAULT and len(labels) > 1:
        del labels[UNKNOWN]
    label = labels.most_common(1)[0][0]
    alike = [verdict for verdict in alike if verdict.label == label]
    reasons = alike[-1].reasons
    if len(alike) < len(verdicts):
        reasons += (f"this holds for {len(alike)} of {len(verdicts)} measurements",)
    return replace(
        alike[-1],
        time=alike[0].time,
        confidence=sum(verdict.confidence for verdict in alike) / len(alike),
        reasons=reasons,
        clipped=any(verdict.clipped for verdict in alike),
    )


def _prevailing_status(verdicts: Sequence[Verdict]) -> Status:
    counts = Counter(verdict.status for verdict in verdicts)
    enough = min(SUSTAINED_SHARE * len(verdicts), SUSTAINED_COUNT)
    for status in _FINDINGS:
        if counts[status] >= enough:
            return status
    if sum(counts[status] for status in _FINDINGS) >= SUSTAINED_SHARE * len(verdicts):
        return max(_FINDINGS, key=lambda status: counts[status])
    # A baseline that was learned from the recording itself is no ground to call it healthy.
    if counts[Status.LEARNING] >= enough:
        return Status.LEARNING
    return counts.most_common(1)[0][0]
