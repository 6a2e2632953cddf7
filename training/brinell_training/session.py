"""Seeds, progress and checkpoints: what every training loop needs and none should repeat."""

import logging
import time
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch

from brinell.errors import BrinellError
from brinell_export.files import replacing

log = logging.getLogger(__name__)

CHECKPOINT_VERSION = 1
CHECKPOINT_SECONDS = 10.0


class Stateful(Protocol):
    """A network, an optimiser or a schedule."""

    def state_dict(self) -> Mapping[str, Any]: ...

    def load_state_dict(self, state: Any, /) -> Any: ...


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


@dataclass(frozen=True)
class Session:
    seed: int = 0
    effort: float = 1.0
    folder: Path | None = None  # of the checkpoints; None keeps none
    device: torch.device = field(default_factory=best_device)

    def rng(self, purpose: str) -> np.random.Generator:
        return np.random.default_rng([self.seed, zlib.crc32(purpose.encode())])

    def stage(self, name: str) -> "Stage":
        """Begin a step of the run. This seeds torch, so build the stage's networks afterwards."""
        rng = self.rng(name)
        torch.manual_seed(int(rng.integers(2**63)))
        return Stage(name, rng, self)

    def scaled(self, steps: int) -> int:
        return max(1, round(steps * self.effort))

    def tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(array).to(self.device)


@dataclass(frozen=True)
class Stage:
    """One loop of a run. Its name must be unique within the run."""

    name: str
    rng: np.random.Generator
    session: Session

    def steps(self, total: int, **parts: Stateful) -> Iterator[int]:
        """Count to `total`, carrying on from the checkpoint if there is one.

        `parts` and the random generators are saved between steps, so a resumed run ends with
        the same weights as an unbroken one. A finished stage yields nothing.
        """
        first = self._restore(parts)
        if first:
            log.info("%s: resuming after step %d of %d", self.name, first, total)
        started = saved = time.monotonic()
        for step in range(first, total):
            yield step
            done, now = step + 1, time.monotonic()
            if done == total or now - saved >= CHECKPOINT_SECONDS:
                self._save(done, parts)
                saved = now
                left = (now - started) / (done - first) * (total - done)
                log.info("%s: step %d of %d, %.0f s left", self.name, done, total, left)

    @property
    def _path(self) -> Path | None:
        folder = self.session.folder
        return folder and folder / f"{self.name.replace(' ', '-')}.pt"

    def _save(self, done: int, parts: Mapping[str, Stateful]) -> None:
        if self._path is None:
            return
        on_cuda = self.session.device.type == "cuda"
        state = {
            "version": CHECKPOINT_VERSION,
            "done": done,
            "parts": {name: part.state_dict() for name, part in parts.items()},
            "numpy": self.rng.bit_generator.state,
            "torch": torch.get_rng_state(),
            "cuda": torch.cuda.get_rng_state() if on_cuda else None,
        }
        with replacing(self._path) as file:
            torch.save(state, file)

    def _restore(self, parts: Mapping[str, Stateful]) -> int:
        if self._path is None or not self._path.exists():
            return 0
        state = load_tensors(self._path)
        if state.get("version") != CHECKPOINT_VERSION:
            raise BrinellError(f"{self._path} comes from another version of Brinell; delete it")
        for name, part in parts.items():
            part.load_state_dict(state["parts"][name])
        self.rng.bit_generator.state = state["numpy"]
        torch.set_rng_state(state["torch"])
        if state["cuda"] is not None and self.session.device.type == "cuda":
            torch.cuda.set_rng_state(state["cuda"])
        return int(state["done"])


def load_tensors(path: Path) -> dict[str, Any]:
    """Read what `torch.save` wrote, without running any code that the file may hold."""
    try:
        return dict(torch.load(path, map_location="cpu", weights_only=True))
    except Exception as error:  # a damaged file fails in zipfile, pickle or torch itself
        raise BrinellError(f"{path} is damaged; delete it and train again") from error
