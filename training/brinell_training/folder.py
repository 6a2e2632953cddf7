"""A run's folder: its options, its checkpoints, and what export needs."""

import hashlib
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import torch
from filelock import FileLock, Timeout
from pydantic import ValidationError
from torch import nn

from brinell import __version__
from brinell.diagnosis.card import Card
from brinell.errors import BrinellError
from brinell.options import Options
from brinell_export.files import replacing
from brinell_export.model import export_model
from brinell_training.dataset import Dataset, Windows
from brinell_training.methods import find_method
from brinell_training.options import RunOptions
from brinell_training.session import load_tensors
from brinell_training.simulated.network import untrained_network

log = logging.getLogger(__name__)

FORMAT_VERSION = 1


class _Identity(Options):
    """Checkpoints are resumed only by a run with the same identity."""

    format_version: int = FORMAT_VERSION
    brinell: str = __version__
    options: RunOptions
    data_sha256: str


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def model(self) -> Path:
        return self.path / "model.onnx"

    @property
    def report(self) -> Path:
        return self.path / "report.html"

    @property
    def checkpoints(self) -> Path:
        return self.path / "stages"

    @property
    def _network(self) -> Path:
        return self.path / "network.pt"

    @contextmanager
    def claimed(self, options: RunOptions, data: Dataset) -> Iterator[None]:
        """Keep other runs out, and drop any checkpoints that are not this run's own."""
        try:
            self.checkpoints.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.checkpoints / "lock").acquire(blocking=False)
        except Timeout as error:
            raise BrinellError(f"another run is using {self.path}") from error
        except OSError as error:
            raise BrinellError(f"cannot write to {self.path}: {error.strerror}") from error
        with lock:
            self._adopt(_Identity(options=options, data_sha256=_digest(data)))
            yield

    def save(self, options: RunOptions, card: Card, network: nn.Module, probes: Windows) -> None:
        """Keep the trained network, with the raw windows on which export is verified."""
        state = {
            "version": FORMAT_VERSION,
            "options": options.model_dump_json(),
            "card": card.model_dump_json(),
            "weights": network.state_dict(),
            "windows": torch.from_numpy(probes.samples),
            "rpm": torch.from_numpy(probes.rpm),
        }
        with replacing(self._network) as file:
            torch.save(state, file)

    def export(self) -> Path:
        if not self._network.is_file():
            raise BrinellError(
                f"{self.path} holds no finished training run; `brinell train --out` makes one"
            )
        state = load_tensors(self._network)
        try:
            if state["version"] != FORMAT_VERSION:
                raise KeyError("version")
            card = Card.parse(state["card"])
            options = RunOptions.model_validate_json(state["options"])
            method = find_method(options.model_copy(update={"window": card.seconds}))
            network = untrained_network(method, card)
            network.load_state_dict(state["weights"])
        except (KeyError, ValidationError, RuntimeError) as error:
            raise BrinellError(
                f"{self._network} was not written by this version of Brinell; train again"
            ) from error
        export_model(network, card, state["windows"].numpy(), state["rpm"].numpy(), self.model)
        return self.model

    def _adopt(self, identity: _Identity) -> None:
        path, content = self.path / "options.json", identity.model_dump_json(indent=2).encode()
        if path.is_file():
            if path.read_bytes() == content:
                return
            log.info("%s holds a run with other options or data; starting afresh", self.path)
            for checkpoint in self.checkpoints.glob("*.pt"):
                checkpoint.unlink()
        with replacing(path) as file:
            file.write(content)


def _digest(data: Dataset) -> str:
    digest = hashlib.sha256(repr(data.labels).encode())
    for each in data.segments:
        facts = (each.label, each.start, each.bearing, each.rpm, each.bpfo, each.bpfi, each.bsf)
        digest.update(repr((each.recording.name, *facts)).encode())
        digest.update(each.samples.tobytes())
    return digest.hexdigest()
