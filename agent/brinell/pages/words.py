"""Numbers, times and verdicts as people read them."""

from datetime import UTC, datetime

from brinell.alarms.alert import Alert
from brinell.diagnosis.verdict import NORMAL, UNKNOWN, Status, Verdict

_TIME_UNITS = (("d", 86_400.0), ("h", 3600.0), ("min", 60.0))
_LAST_DATE = 253_402_300_799.0  # the end of the year 9999; a sensor's clock can say anything
_HEADLINES = {
    Status.FAULT: "Fault, part not known",
    Status.ANOMALY: "Changed, cause not known",
    Status.BAD_SIGNAL: "The signal cannot be trusted",
    Status.STALE: "No data from the sensor",
    Status.LEARNING: "No grounds for a verdict yet",
    Status.OFF: "The machine seems to be stopped",
    Status.HEALTHY: "No sign of trouble",
}


def plain(name: str) -> str:
    return name.replace("_", " ")


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def figure(value: float) -> str:
    """Three significant digits, but whole numbers in full."""
    return f"{value:,.0f}" if 999.5 <= abs(value) < 1e7 else f"{value:.3g}"


def time_unit(seconds: float) -> tuple[str, float]:
    """The largest unit of which there are two, and its seconds."""
    return next((unit for unit in _TIME_UNITS if seconds >= 2 * unit[1]), ("s", 1.0))


def duration(seconds: float) -> str:
    name, size = time_unit(seconds)
    return f"{max(seconds, 0) / size:.0f} {name}"


def utc(time: float) -> datetime:
    return datetime.fromtimestamp(min(max(time, 0.0), _LAST_DATE), UTC)


def indicator_unit(indicator: str, unit: str | None) -> str:
    if indicator in ("rms", "peak"):
        return unit or "raw"
    return "mm/s" if indicator == "velocity_rms" else ""


def headline(verdict: Verdict | Alert) -> str:
    if verdict.status is Status.FAULT:
        named = verdict.label not in (UNKNOWN, NORMAL, *verdict.location)
        if causes := (verdict.label,) if named else verdict.location:
            return sentence(" and ".join(map(plain, causes))) + " fault"
    return _HEADLINES[verdict.status]
