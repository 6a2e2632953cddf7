"""One sensor of the demo."""

import threading
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import paho.mqtt.client as paho

from brinell.ingest.frame import Frame
from brinell.service.replay import Replay


@dataclass(frozen=True, slots=True)
class Player:
    name: str
    frames: Iterator[Frame]  # without end
    message_samples: int
    settings: Mapping[str, object]

    @property
    def topic(self) -> str:
        return f"demo/{self.name}/vibration"

    @property
    def table(self) -> Mapping[str, object]:
        """Its [[sensors]] table."""
        return {"topic": self.topic, "name": self.name, **self.settings}

    def play(self, client: paho.Client, speed: float, stop: threading.Event) -> None:
        replay = Replay(self.topic, self.message_samples, binary=False, speed=None)
        replay.publish(client, self._as_measured(speed, stop))

    def _as_measured(self, speed: float, stop: threading.Event) -> Iterator[Frame]:
        """Paced here, since a replay's own pauses would hold up Ctrl-C."""
        due = time.monotonic()
        for frame in self.frames:
            yield frame
            due += frame.duration / speed
            if stop.wait(max(due - time.monotonic(), 0)):
                return
