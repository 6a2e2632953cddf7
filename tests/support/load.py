"""Simulated healthy sensors that publish in real time, from a process of their own."""

import heapq
import json
import multiprocessing
import socket
import time
from dataclasses import dataclass
from itertools import cycle

import numpy as np

from brinell.demo.plant import MACHINES
from brinell.simulator import Simulator
from tests.support.agent import SENSORS

RIG = MACHINES[-1].rig  # one that the demo's model knows
LOOP_SECONDS = 20
# A bare MQTT 3.1.1 connection with no keepalive: paho would cost more than the agent under test.
CONNECT = b"\x10\x0c\x00\x04MQTT\x04\x02\x00\x00\x00\x00"


@dataclass
class Load:
    """A context manager. Sensors are named 0, 1, ... and are staggered over one second."""

    sensors: int
    format: str = "binary"
    rate: int = 12_000
    length: int = 1024  # samples of each axis in a message
    axes: int = 1
    mode: str = "continuous"
    decimals: int | None = None  # of JSON; None for all 17 digits
    looped: bool = True  # one recording serves all sensors, which is far cheaper to send
    pace: float = 1.0  # times real time
    site: str = "plant"  # the first level of the topics
    unlike: bool = False  # each is said to be on a machine with its own speed and bearing

    @property
    def table(self):
        """The agent's settings for these sensors."""
        channels = list("xyz"[: self.axes]) if self.axes > 1 else []
        shared = (
            f'format = "{self.format}"\nmode = "{self.mode}"\nchannels = {channels}\n'
            f'sample_rate = {self.rate}\nunit = "g"\n'
        )
        if not self.unlike:
            return f"{SENSORS.replace('plant', self.site)}{shared}rpm = {RIG.rpm}\n"
        return "".join(
            f'[[sensors]]\ntopic = "{self.site}/{sensor}/vibration"\nname = "{sensor}"\n{shared}'
            f"rpm = {rpm}\nbpfo = {0.4 * balls}\nbpfi = {0.6 * balls}\nbsf = {0.26 * balls}\n"
            for sensor, rpm, balls in zip(
                range(self.sensors), cycle(range(700, 3600, 37)), cycle(range(7, 17)), strict=False
            )
        )

    @property
    def samples_per_second(self):
        return self.sensors * self.rate * self.axes * self.pace

    def due(self, sensor, message):
        """When a message is sent, in `time.monotonic`."""
        into_signal = sensor / self.sensors + message * self.length / self.rate
        return self._began.value + into_signal / self.pace

    def start(self, port):
        context = multiprocessing.get_context("spawn")
        self._began, ready = context.Value("d", lock=False), context.Event()
        process = context.Process(target=self._publish, args=(port, ready), daemon=True)
        process.start()
        self._process = process
        assert ready.wait(120)
        return self

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.join()
        del self._process  # or it could not be sent to a new one

    def _publish(self, port, ready):
        bodies = self._bodies()
        broker = connect(port)
        self._began.value = time.monotonic()
        ready.set()
        queue = [(self.due(sensor, 0), sensor, 0) for sensor in range(self.sensors)]
        while True:
            due, sensor, seq = queue[0]
            heapq.heapreplace(queue, (self.due(sensor, seq + 1), sensor, seq + 1))
            body = next(bodies[sensor])
            if self.format == "json":
                body = b'{"seq": %d, "samples": %b}' % (seq, body)
            if (early := due - time.monotonic()) > 0:
                time.sleep(early)
            broker.sendall(publish_packet(f"{self.site}/{sensor}/vibration", body))

    def _bodies(self):
        if not self.looped:
            return [self._record(seed) for seed in range(self.sensors)]
        source = self._record(0)
        loop = [next(source) for _ in range(LOOP_SECONDS * self.rate // self.length)]
        return [cycle(loop) for _ in range(self.sensors)]

    def _record(self, seed):
        axes = [Simulator(RIG, self.rate, 3 * seed + axis) for axis in range(self.axes)]
        while True:
            block = np.vstack([axis.stream(self.length / self.rate).samples for axis in axes])
            if self.format == "binary":
                yield block.T.astype("<f4").tobytes()
            else:
                values = block[0].astype(float)
                values = values if self.decimals is None else values.round(self.decimals)
                yield json.dumps(values.tolist()).encode()


def connect(port):
    broker = socket.create_connection(("127.0.0.1", port))
    broker.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    broker.sendall(CONNECT)
    assert broker.recv(4) == b"\x20\x02\x00\x00"
    return broker


def publish_packet(topic, payload):
    name = topic.encode()
    size, head = 2 + len(name) + len(payload), bytearray(b"\x30")
    while size > 127:
        size, low = divmod(size, 128)
        head.append(low | 128)
    return b"".join((head, bytes([size]), len(name).to_bytes(2), name, payload))
