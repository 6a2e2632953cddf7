"""The one rule that turns model, bearing evidence and baseline into a status and a label."""

from msgspec import Struct

from brinell.diagnosis.bearing import Part
from brinell.diagnosis.channel import Case
from brinell.diagnosis.verdict import NORMAL, UNKNOWN, Opinion, Refusal, Status, Witness
from brinell.diagnosis.zones import DAMAGING_ZONE

_CLIPPED = "the signal is clipped at the sensor's limit"
_PARTS = frozenset(Part)


class Ruling(Struct, frozen=True):
    status: Status
    reasons: tuple[str, ...]
    label: str = UNKNOWN
    confidence: float = 0.0
    location: tuple[str, ...] = ()
    witness: Witness | None = None


def rule(case: Case, accuser: Witness | None) -> Ruling:
    """`accuser` is on whose word the channel's active alarm stands, if it has one."""
    opinion = case.opinion if isinstance(case.opinion, Opinion) else None
    findings, comparison = case.evidence.findings, case.comparison
    location = tuple(finding.part.value for finding in findings)
    reasons = _reasons(case)

    if case.clipped and not (findings or comparison.louder):
        return Ruling(Status.BAD_SIGNAL, (_CLIPPED,))
    if opinion and _model_names_the_fault(case):
        label, confidence = opinion.label, opinion.confidence
        return Ruling(Status.FAULT, reasons, label, confidence, location, Witness.MODEL)
    if findings:
        # With a model, labels are its classes.
        known = case.opinion is None or (opinion and location[0] in opinion.classes)
        label, confidence = location[0] if known else UNKNOWN, _confidence(findings[0].margin)
        return Ruling(Status.FAULT, reasons, label, confidence, location, Witness.EVIDENCE)
    if case.evidence.novelty > 1:
        confidence = _confidence(case.evidence.novelty)
        return Ruling(Status.ANOMALY, reasons, confidence=confidence, witness=Witness.EVIDENCE)
    if comparison.rises:
        witness = Witness.BASELINE if comparison.learned else Witness.EARLY_BASELINE
        return Ruling(Status.ANOMALY, reasons, UNKNOWN, _confidence(comparison.margin), (), witness)
    if case.damaging:
        return Ruling(Status.ANOMALY, reasons, confidence=1.0, witness=Witness.ZONE)
    if accuser and not _can_acquit(case, accuser):
        return Ruling(Status.LEARNING, ("what raised the alarm cannot be checked now", *reasons))
    return _nothing_found(case, opinion, reasons)


def _model_names_the_fault(case: Case) -> bool:
    """A model mistakes one part for another far more often than bearing evidence does."""
    if not isinstance(case.opinion, Opinion) or case.opinion.label in (NORMAL, UNKNOWN):
        return False
    if case.opinion.simulated and case.evidence.impostor:
        return False  # it has never heard this fault, and the impacts have another cause
    found = {finding.part for finding in case.evidence.findings}
    return not found or case.opinion.label not in _PARTS - found


def _nothing_found(case: Case, opinion: Opinion | None, reasons: tuple[str, ...]) -> Ruling:
    comparison = case.comparison
    if case.zone == DAMAGING_ZONE or (case.unsteady and comparison.margin > 1):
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
    if accuser is Witness.MODEL:
        return not isinstance(case.opinion, Refusal)
    return accuser is not Witness.BASELINE or case.comparison.learned


def _confidence(margin: float) -> float:
    """One half at the threshold, rising towards 1 beyond it."""
    return 1 - 1 / (2 * margin)


def _reasons(case: Case) -> tuple[str, ...]:
    """What speaks for trouble comes first."""
    evidence, comparison = case.evidence, case.comparison
    reasons = [finding.reason for finding in evidence.findings]
    if evidence.novelty > 1:
        reasons.append(f"new {evidence.impostor}")
    reasons += comparison.rises
    if case.zone == DAMAGING_ZONE:
        reasons.append(f"velocity RMS is in ISO zone {case.zone}, which can cause damage")
    if case.opinion:
        place = 0 if _model_names_the_fault(case) else len(reasons)
        reasons.insert(place, _describe_opinion(case.opinion))
    if case.clipped:
        reasons.append(_CLIPPED)
    if not comparison.rises:
        reasons.append(_describe_baseline(case))
    if evidence.abstention:
        reasons.append(f"no bearing evidence: {evidence.abstention}")
    elif not evidence.findings and evidence.novelty <= 1:
        reasons.append(evidence.impostor or "no clear impacts at the bearing's fault frequencies")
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
        return (
            f"the signal is outside its healthy baseline, but {case.unsteady or 'not yet for long'}"
        )
    if case.comparison.learned:
        return "levels are within the healthy baseline"
    return "the healthy baseline has {} of its {} measurements".format(*case.progress)
