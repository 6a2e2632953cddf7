"""`brinell diagnose`"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from brinell.cli.reading import Bursts, Channel, End, Rpm, SampleRate, Scale, Start, UnitName
from brinell.errors import BrinellError

if TYPE_CHECKING:
    from brinell.diagnosis.machine import Machine
    from brinell.diagnosis.verdict import Verdict
    from brinell.offline import Diagnosis

MAX_ALARMS_SHOWN = 10


def diagnose(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Recordings.")],
    model: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A model from `brinell train`.")
    ] = None,
    sample_rate: SampleRate = None,
    channel: Channel = None,
    unit: UnitName = None,
    scale: Scale = 1.0,
    rpm: Rpm = None,
    bpfo: Annotated[
        float | None, typer.Option(metavar="X", help="Outer-race fault order, in shaft speeds.")
    ] = None,
    bpfi: Annotated[float | None, typer.Option(metavar="X", help="Inner-race fault order.")] = None,
    bsf: Annotated[float | None, typer.Option(metavar="X", help="Ball spin order.")] = None,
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
) -> None:
    """Diagnose recordings with the agent's own pipeline.

    Exits with 0 when every file was analysed, whatever was found, and with 1 otherwise.
    """
    from brinell import offline
    from brinell.diagnosis.classifier import Classifier
    from brinell.ingest.files import ReadOptions, read_frames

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
    machine = _machine(bpfo=bpfo, bpfi=bpfi, bsf=bsf, machine_class=machine_class, learn=learn)
    classifier = Classifier.load(model) if model else None
    failed = False
    for path in files:
        try:
            diagnosis = offline.diagnose(read_frames(path, options), machine, classifier)
        except BrinellError as error:
            typer.echo(f"error: {error}", err=True)
            failed = True
        else:
            typer.echo((_as_json if as_json else _as_text)(path, diagnosis))
    raise typer.Exit(int(failed))


def _machine(**values: object) -> "Machine":
    from pydantic import ValidationError

    from brinell.diagnosis.machine import Machine

    try:
        return Machine.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        option = "".join(f"--{key}: ".replace("_", "-") for key in problem["loc"])
        raise BrinellError(option + problem["msg"].removeprefix("Value error, ")) from None


def _as_json(path: Path, diagnosis: "Diagnosis") -> str:
    alarms = [
        {"time": event.verdict.time, "event": event.change, "label": event.verdict.label}
        for event in diagnosis.alarms
    ]
    result = {
        "file": str(path),
        **asdict(diagnosis.verdict),
        "sample_rate": diagnosis.rate,
        "seconds": diagnosis.seconds,
        "measurements": len(diagnosis.verdicts),
        "statuses": diagnosis.statuses,
        "alarms": alarms,
    }
    return json.dumps(result)


def _as_text(path: Path, diagnosis: "Diagnosis") -> str:
    verdict = diagnosis.verdict
    counts = ", ".join(f"{count} {status}" for status, count in diagnosis.statuses.most_common())
    speed = f", {verdict.rpm:.0f} rpm" if verdict.rpm else ""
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
        ("analysed", f"{diagnosis.seconds:.1f} s at {diagnosis.rate:g} Hz{speed}: {counts}"),
    ]
    confidence = f" ({verdict.confidence:.0%})" if verdict.confidence else ""
    headline = f"{typer.format_filename(path)}: {verdict.status}, {verdict.label}{confidence}"
    return "\n".join([headline, *(f"  {name:10}{text}" for name, text in details if text)])


def _levels(verdict: "Verdict") -> str:
    units = {"rms": verdict.unit, "peak": verdict.unit, "velocity_rms": "mm/s"}
    levels = [
        f"{name.replace('_', ' ')} {value:.3g} {units.get(name) or ''}".strip()
        for name, value in verdict.indicators.items()
    ]
    return ", ".join(levels + ([f"zone {verdict.zone}"] if verdict.zone else []))
