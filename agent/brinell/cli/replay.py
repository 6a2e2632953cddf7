"""`brinell replay`"""

import logging
from itertools import chain, repeat
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from brinell.cli.reading import Bursts, Channel, End, Rpm, SampleRate, Scale, Start, UnitName
from brinell.errors import BrinellError

if TYPE_CHECKING:
    from brinell.ingest.frame import Frame

log = logging.getLogger(__name__)


def replay(
    file: Annotated[Path, typer.Argument(help="A recording.")],
    topic: Annotated[str, typer.Option(metavar="T", help="Such as plant/pump-1/vibration.")],
    host: Annotated[str | None, typer.Option(help="The broker; 127.0.0.1 by default.")] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="1883 by default.")] = None,
    config: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Take the broker, credentials and TLS from settings."),
    ] = None,
    speed: Annotated[float, typer.Option(min=0.001, metavar="K", help="Times real time.")] = 1.0,
    fast: Annotated[bool, typer.Option("--fast", help="As fast as an agent safely takes.")] = False,
    loop: Annotated[bool, typer.Option("--loop", help="Repeat until interrupted.")] = False,
    binary: Annotated[bool, typer.Option("--binary", help="Packed float32, not JSON.")] = False,
    samples: Annotated[int, typer.Option(min=1, metavar="N", help="Samples a message.")] = 2048,
    sample_rate: SampleRate = None,
    channel: Channel = None,
    unit: UnitName = None,
    scale: Scale = 1.0,
    rpm: Rpm = None,
    start: Start = None,
    end: End = None,
    bursts: Bursts = False,
) -> None:
    """Publish a recording as a sensor would."""
    from brinell.ingest.files import ReadOptions, read_frames
    from brinell.service.connection import connected, describe_broker
    from brinell.service.replay import Replay
    from brinell.service.settings import broker_settings, load_settings

    if not topic or {"+", "#"} & set(topic):
        raise BrinellError("--topic must name one sensor, with no + or #")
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
    first = next(frames := read_frames(file, options))
    repeats = (frame for _ in repeat(None) for frame in read_frames(file, options)) if loop else ()
    mqtt = load_settings(config).mqtt if config else broker_settings()
    mqtt = mqtt.model_copy(update={"host": host or mqtt.host, "port": port or mqtt.port})
    if needed := _settings_needed(first, binary):
        log.info("the agent's [[sensors]] table needs: %s", "; ".join(needed))
    player = Replay(topic, samples, binary, None if fast else speed)
    with connected(mqtt) as client:
        count = player.publish(client, chain([first], frames, repeats))
    print(f"published {count} messages on {topic} to {describe_broker(mqtt)}")


def _settings_needed(frame: "Frame", binary: bool) -> list[str]:
    """What the messages themselves cannot say."""
    from brinell.ingest.frame import Continuity

    needed = {"mode": "burst" if frame.continuity is Continuity.BURST else None}
    packed = {
        "format": "binary",
        "sample_rate": frame.rate,
        "channels": list(frame.channels) if len(frame.channels) > 1 else None,
        "unit": frame.unit and frame.unit.value,
        "rpm": frame.rpm,
    }
    settings = {**needed, **packed} if binary else needed
    return [f"{key} = {value!r}" for key, value in settings.items() if value]
