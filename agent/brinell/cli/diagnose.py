"""`brinell diagnose`"""

import logging
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from brinell.cli.common import Model, validated
from brinell.cli.reading import (
    Bpfi,
    Bpfo,
    Bsf,
    Bursts,
    Channel,
    End,
    Rpm,
    SampleRate,
    Scale,
    Start,
    UnitName,
)
from brinell.errors import BrinellError

if TYPE_CHECKING:
    from brinell.diagnosis.bearing import Orders
    from brinell.diagnosis.verdict import Verdict
    from brinell.ingest.frame import Frame
    from brinell.offline import Diagnosis

MAX_ALARMS_SHOWN = 10
NO_GROUNDS = "no fault can be named without --model, or --rpm and --bpfo, --bpfi or --bsf"

log = logging.getLogger(__name__)


def diagnose(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Recordings.")],
    model: Model = None,
    sample_rate: SampleRate = None,
    channel: Channel = None,
    unit: UnitName = None,
    scale: Scale = 1.0,
    rpm: Rpm = None,
    bpfo: Bpfo = None,
    bpfi: Bpfi = None,
    bsf: Bsf = None,
    machine_class: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="For the ISO velocity zone: medium_rigid, ..."),
    ] = None,
    learn: Annotated[
        int | None,
        typer.Option(metavar="N", help="Take the first N measurements as the healthy baseline."),
    ] = None,
    start: Start = None,
    end: End = None,
    bursts: Bursts = False,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line.")] = False,
    page: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Also write charts of one recording.")
    ] = None,
) -> None:
    """Diagnose recordings with the agent's own pipeline.

    Exits with 0 when every file was analysed, whatever was found, and with 1 otherwise.
    """
    from brinell import offline
    from brinell.diagnosis.classifier import Classifier
    from brinell.diagnosis.machine import Machine
    from brinell.ingest.files import ReadOptions, read_frames

    if page and (len(files) > 1 or page.suffix.lower() not in (".html", ".htm")):
        raise BrinellError("--page takes one recording, and a file name that ends in .html")
    options = ReadOptions(
        sample_rate=sample_rate,
        channel=channel,
        unit=unit,
        scale=scale,
        rpm=rpm,
        start=start,
        end=end,
        bursts=bursts,
    )
    machine = validated(
        Machine, bpfo=bpfo, bpfi=bpfi, bsf=bsf, machine_class=machine_class, learn=learn
    )
    classifier = Classifier.load(model) if model else None
    failed = False
    for path in files:
        try:
            diagnosis = offline.diagnose(read_frames(path, options), machine, classifier)
        except BrinellError as error:
            typer.echo(f"error: {error}", err=True)
            failed = True
            continue
        name = typer.format_filename(path)
        typer.echo(_as_json(name, diagnosis) if as_json else _as_text(name, diagnosis))
        if not (model or (machine.orders.strikes and diagnosis.verdict.rpm)):
            log.warning("%s: %s", name, NO_GROUNDS)
        if page:
            _write_page(page, path, diagnosis, read_frames(path, options), machine.orders)
    raise typer.Exit(int(failed))


def _write_page(
    page: Path, path: Path, diagnosis: "Diagnosis", frames: Iterable["Frame"], orders: "Orders"
) -> None:
    from brinell.pages.recording import recording_page

    name = typer.format_filename(path, shorten=True)
    try:
        page.write_bytes(recording_page(name, diagnosis, frames, orders))
    except OSError as error:
        raise BrinellError(f"{page}: {error.strerror}") from error


def _as_json(name: str, diagnosis: "Diagnosis") -> str:
    alarms = [
        {"time": event.verdict.time, "event": event.change, "label": event.verdict.label}
        for event in diagnosis.alarms
    ]
    result = {
        "file": name,
        **asdict(diagnosis.verdict),
        "sample_rate": diagnosis.rate,
        "seconds": diagnosis.seconds,
        "skipped_seconds": diagnosis.skipped,
        "gaps": diagnosis.gaps,
        "bursts": diagnosis.bursts,
        "measurements": len(diagnosis.verdicts),
        "statuses": diagnosis.statuses,
        "alarms": alarms,
    }
    return msgspec.json.encode(result).decode()


def _as_text(name: str, diagnosis: "Diagnosis") -> str:
    verdict = diagnosis.verdict
    alarms = [
        f"{event.change} at {event.verdict.time:.1f} s ({event.verdict.label})"
        for event in diagnosis.alarms[:MAX_ALARMS_SHOWN]
    ]
    details = [
        ("channel", verdict.channel),
        ("location", ", ".join(verdict.location)),
        *(("reason", reason) for reason in verdict.reasons),
        ("levels", _levels(verdict)),
        ("alarm", "; ".join(alarms)),
        ("analysed", _extent(diagnosis)),
        ("gaps", diagnosis.gaps),
        ("skipped", diagnosis.skipped and f"{diagnosis.skipped:.3g} s in pieces under a second"),
    ]
    confidence = f" ({verdict.confidence:.0%})" if verdict.confidence else ""
    headline = f"{name}: {verdict.status}, {verdict.label}{confidence}"
    return "\n".join([headline, *(f"  {title:10}{text}" for title, text in details if text)])


def _extent(diagnosis: "Diagnosis") -> str:
    rpm = diagnosis.verdict.rpm
    speed = f", {rpm:.0f} rpm" if rpm else ""
    bursts = f" in {len(diagnosis.verdicts)} burst(s)" if diagnosis.bursts else ""
    counts = ", ".join(f"{count} {status}" for status, count in diagnosis.statuses.most_common())
    return f"{round(diagnosis.seconds, 3):g} s{bursts} at {diagnosis.rate:g} Hz{speed}: {counts}"


def _levels(verdict: "Verdict") -> str:
    units = {"rms": verdict.unit, "peak": verdict.unit, "velocity_rms": "mm/s"}
    levels = [
        f"{name.replace('_', ' ')} {value:.3g} {units.get(name) or ''}".strip()
        for name, value in verdict.indicators.items()
    ]
    return ", ".join(levels + ([f"zone {verdict.zone}"] if verdict.zone else []))
