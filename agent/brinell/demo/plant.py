"""The simulated machines, and what happens to them."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path

import numpy as np

from brinell.demo.player import Player
from brinell.ingest.frame import Frame
from brinell.simulator import Part, Rig, Simulator

RATE = 12_000
BLOCK_SECONDS = 0.25
MODEL = Path(__file__).with_name("model.onnx")
STORY = "Simulated machines. A crack in feed-pump's inner race starts to grow after 10 s."

Course = dict[float, float]  # second: value, with straight lines in between


@dataclass(frozen=True, slots=True)
class SimulatedMachine:
    name: str
    rpm: float
    seed: int
    load: Course | None = None
    crack: Course | None = None  # its severity

    @property
    def rig(self) -> Rig:
        return Rig.random(self.seed, RATE, rpm=self.rpm)

    def frames(self) -> Iterator[Frame]:
        simulator = Simulator(self.rig, RATE, self.seed)
        for second in count(0, BLOCK_SECONDS):
            faults = {Part.INNER_RACE: _at(second, self.crack or {0: 0})}
            yield simulator.stream(BLOCK_SECONDS, faults, load=_at(second, self.load or {0: 1}))


MACHINES = (
    SimulatedMachine("compressor", 2960, seed=1),
    SimulatedMachine("conveyor", 1450, seed=2, load={5: 0.3, 8: 1.2, 20: 1.2, 24: 0.7}),
    SimulatedMachine("cooling-fan", 1480, seed=3),
    SimulatedMachine("feed-pump", 1780, seed=4, crack={10: 0, 14: 1.2, 60: 2}),
)


def simulated_players(model: Path | None) -> list[Player]:
    settings = asdict(Rig().orders) | ({"model": str(model)} if model else {})
    return [
        Player(machine.name, machine.frames(), round(RATE * BLOCK_SECONDS), settings)
        for machine in MACHINES
    ]


def _at(second: float, course: Course) -> float:
    return float(np.interp(second, list(course), list(course.values())))
