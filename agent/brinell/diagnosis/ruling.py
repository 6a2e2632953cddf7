"""The one rule that turns model, bearing evidence and baseline into a status and a label."""

from dataclasses import dataclass
from enum import Enum, auto

from brinell.diagnosis.channel import Case
from brinell.diagnosis.verdict import NORMAL, UNKNOWN, Opinion, Refusal, Status
from brinell.diagnosis.zones import DAMAGING_ZONE

_CLIPPED = "the signal is clipped at the sensor's limit"


class Witness(Enum):
    MODEL = auto()
    EVIDENCE = auto()
    BASELINE = auto()
    EARLY_BASELINE = auto()  # one that is unfinished, or from another speed
    ZONE = auto()


@dataclass(frozen=True, slots=True)
class Ruling:
    status: Status
    reasons: tuple[str, ...]
    label: str = UNKNOWN
    confidence: float = 0.0
    location: tuple[str, ...] = ()
    witness: Witness | None = None  # on whose word it is a fault or an anomaly


def rule(case: Case, accuser: Witness | None) -> Ruling:
    """`accuser` is on whose word the channel's active alarm stands, if it has one."""
    opinion = case.opinion if isinstance(case.opinion, Opinion) else None
    findings, comparison = case.evidence.findings, case.comparison
    location = tuple(finding.part.value for finding in findings)
    reasons = _reasons(case)

    if case.clipped and not (findings or comparison.louder):
        return Ruling(Status.BAD_SIGNAL, (_CLIPPED,))
    if opinion and opinion.label not in (NORMAL, UNKNOWN):
        label, confidence = opinion.label, opinion.confidence
        return Ruling(Status.FAULT, reasons, label, confidence, location, Witness.MODEL)
    if findings:
        label = UNKNOWN if case.opinion else location[0]  # with a model, labels are its classes
        confidence = _confidence(findings[0].margin)
        return Ruling(Status.FAULT, reasons, label, confidence, location, Witness.EVIDENCE)
    if comparison.rises:
        witness = Witness.BASELINE if comparison.learned else Witness.EARLY_BASELINE
        return Ruling(Status.ANOMALY, reasons, UNKNOWN, _confidence(comparison.margin), (), witness)
    if case.damaging:
        return Ruling(Status.ANOMALY, reasons, confidence=1.0, witness=Witness.ZONE)
    if accuser and not _can_acquit(case, accuser):
        return Ruling(Status.LEARNING, ("what raised the alarm cannot be checked now", *reasons))
    return _nothing_found(case, opinion, reasons)


def _nothing_found(case: Case, opinion: Opinion | None, reasons: tuple[str, ...]) -> Ruling:
    comparison = case.comparison
    if case.zone == DAMAGING_ZONE:  # not yet for long
        return Ruling(Status.LEARNING, reasons)
    if opinion and opinion.label == NORMAL:
        return Ruling(Status.HEALTHY, reasons, NORMAL, opinion.confidence)
    label = UNKNOWN if case.opinion else NORMAL
    # One loud measurement is a knock, unless a model has its doubts too.
    if comparison.learned and not (case.opinion and comparison.margin > 1):
        return Ruling(Status.HEALTHY, reasons, label, max(1 - comparison.margin / 2, 0))
    return Ruling(Status.LEARNING, reasons, UNKNOWN if case.evidence.gathering else label)


def _can_acquit(case: Case, accuser: Witness) -> bool:
    if accuser is Witness.EVIDENCE:
        return case.evidence.abstention is None
    return accuser is not Witness.BASELINE or case.comparison.learned


def _confidence(margin: float) -> float:
    """One half at the threshold, rising towards 1 beyond it."""
    return 1 - 1 / (2 * margin)


def _reasons(case: Case) -> tuple[str, ...]:
    """What speaks for trouble comes first."""
    evidence, comparison = case.evidence, case.comparison
    reasons = [finding.reason for finding in evidence.findings]
    reasons += comparison.rises
    if case.zone == DAMAGING_ZONE:
        reasons.append(f"velocity RMS is in ISO zone {case.zone}, which can cause damage")
    if case.opinion:
        accuses = isinstance(case.opinion, Opinion) and case.opinion.label not in (NORMAL, UNKNOWN)
        reasons.insert(0 if accuses else len(reasons), _describe_opinion(case.opinion))
    if case.clipped:
        reasons.append(_CLIPPED)
    if not comparison.rises:
        reasons.append(_describe_baseline(case))
    if evidence.abstention:
        reasons.append(f"no bearing evidence: {evidence.abstention}")
    elif not evidence.findings:
        reasons.append("no clear impacts at the bearing's fault frequencies")
    if case.no_zone:
        reasons.append(f"no ISO zone: {case.no_zone}")
    return tuple(reasons)


def _describe_opinion(opinion: Opinion | Refusal) -> str:
    if isinstance(opinion, Refusal):
        return f"the model cannot judge: {opinion.reason}"
    if opinion.label == UNKNOWN:
        return "the signal is unlike anything that the model was trained on"
    return f"the model says {opinion.label} ({opinion.confidence:.0%})"


def _describe_baseline(case: Case) -> str:
    if case.comparison.margin > 1:
        return "the signal is outside its healthy baseline, but not yet for long"
    if case.comparison.learned:
        return "levels are within the healthy baseline"
    return "the healthy baseline has {} of its {} measurements".format(*case.progress)
