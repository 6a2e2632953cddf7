"""`brinell demo`"""

from pathlib import Path
from typing import Annotated

import typer

from brinell.cli.common import Model, handle_signals, validated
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
from brinell.extras import needs_extra

# Not 1883, where a real agent whose broker is down would hand its alerts to the demo.
MQTT_PORT = 18830

Port = Annotated[
    int, typer.Option(min=0, max=65535, metavar="N", help="If it is busy, or 0: any free port.")
]


def demo(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE...]", help="Recordings to play in place of the simulation."),
    ] = None,
    model: Model = None,
    seconds: Annotated[
        float | None,
        typer.Option(min=1, metavar="N", help="By default until Ctrl-C, or 30 with no terminal."),
    ] = None,
    speed: Annotated[float, typer.Option(min=0.1, metavar="K", help="Times real time.")] = 1.0,
    http_port: Port = 9464,
    mqtt_port: Port = MQTT_PORT,
    sample_rate: SampleRate = None,
    channel: Channel = None,
    unit: UnitName = None,
    scale: Scale = 1.0,
    rpm: Rpm = None,
    bpfo: Bpfo = None,
    bpfi: Bpfi = None,
    bsf: Bsf = None,
    start: Start = None,
    end: End = None,
    bursts: Bursts = False,
) -> None:
    """Run a broker, simulated machines and the agent, and watch a fault raise an alarm."""
    with needs_extra("demo", "the demo"):
        from brinell.demo.stage import Stage
    from brinell.demo import plant
    from brinell.demo.recordings import recording_players
    from brinell.diagnosis.machine import Machine
    from brinell.ingest.files import ReadOptions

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
    model = model and model.absolute()
    if files:
        machine = validated(Machine, bpfo=bpfo, bpfi=bpfi, bsf=bsf)
        players = recording_players(files, options, machine)
        story = f"Your recordings, over and over, with {'your' if model else 'no'} model."
    elif options != ReadOptions() or bpfo or bpfi or bsf:
        raise BrinellError("options such as --rpm describe recordings: name at least one FILE")
    else:
        players, story = plant.simulated_players(None if model else plant.MODEL), plant.STORY

    stage = Stage(players, story, model, mqtt_port, http_port)
    handle_signals(stop=stage.stop, hang_up=stage.stop)
    stage.run(seconds, speed)
