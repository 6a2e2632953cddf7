"""The user's recordings as sensors."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, count
from pathlib import Path

from brinell.demo.player import Player
from brinell.diagnosis.machine import Machine
from brinell.errors import BrinellError
from brinell.ingest.files import ReadOptions, read_frames
from brinell.ingest.frame import Continuity, Frame
from brinell.ingest.segmenter import measurements

MAX_RECORDINGS = 32
MAX_STEM_LENGTH = 40
MESSAGE_SAMPLES = 16_384


def recording_players(
    paths: Sequence[Path], options: ReadOptions, machine: Machine
) -> list[Player]:
    if len(paths) > MAX_RECORDINGS:
        raise BrinellError(
            f"the demo plays at most {MAX_RECORDINGS} recordings; `brinell diagnose` has no limit"
        )
    players: list[Player] = []
    for path in paths:
        first = next(frames := _over_and_over(path, options))
        mode = "burst" if first.continuity is Continuity.BURST else "continuous"
        settings = {"mode": mode, **machine.model_dump(exclude_none=True)}
        name = _unused_name(path, {player.name for player in players})
        players.append(Player(name, chain([first], frames), MESSAGE_SAMPLES, settings))
    return players


def _over_and_over(path: Path, options: ReadOptions) -> Iterator[Frame]:
    """Each round starts after a gap, so that no measurement holds a splice."""
    while True:
        yield from measurements(read_frames(path, options))


def _unused_name(path: Path, taken: set[str]) -> str:
    stem = re.sub(r"[^\w.-]+", "-", path.stem)[:MAX_STEM_LENGTH]
    names = chain([stem], (f"{stem}-{number}" for number in count(2)))
    return next(name for name in names if name not in taken)
