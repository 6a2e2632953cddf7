"""A real Mosquitto, and a client that plays sensors and consumers."""

import getpass
import json
import signal
import subprocess
import threading

import paho.mqtt.client as paho

from tests.support.processes import free_port, is_listening, program, wait_for


class Mosquitto:
    """A context manager. `settings` are lines of mosquitto.conf after the listener's."""

    def __init__(self, folder, settings="allow_anonymous true"):
        self.port = free_port()
        self.process = None
        self.config = folder / f"mosquitto-{self.port}.conf"
        self.config.write_text(
            f"user {getpass.getuser()}\nlistener {self.port} 127.0.0.1\n{settings}\n"
        )

    def start(self):
        command = [program("mosquitto"), "-c", self.config]
        self.process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        wait_for(lambda: is_listening(self.port))
        return self

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def shut_down(self):
        """In good order, so that it saves what it is set to keep."""
        self.process.terminate()
        self.process.wait()

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    __enter__ = start

    def __exit__(self, *_):
        self.stop()


class Client:
    """A context manager that hears all of `topic` and publishes as a sensor would."""

    def __init__(self, port, topic="brinell/#", prepare=lambda client: None, **options):
        self.heard = []
        self.paho = paho.Client(paho.CallbackAPIVersion.VERSION2, **options)
        self.subscribed = threading.Event()
        self._sequence = {}
        self.paho.on_connect = lambda client, *_: client.subscribe(topic, 1)
        self.paho.on_subscribe = lambda *_: self.subscribed.set()
        self.paho.on_disconnect = lambda *_: self.subscribed.clear()
        self.paho.on_message = lambda _client, _data, message: self.heard.append(
            (message.topic, json.loads(message.payload or "null"))
        )
        self.paho.reconnect_delay_set(1, 1)
        prepare(self.paho)
        self.paho.connect("127.0.0.1", port)
        self.paho.loop_start()
        assert self.subscribed.wait(30)

    def on(self, topic):
        return [body for name, body in list(self.heard) if paho.topic_matches_sub(topic, name)]

    def states(self, sensor="+"):
        return self.on(f"brinell/sensors/{sensor}/state")

    def alerts(self, sensor="+"):
        return self.on(f"brinell/sensors/{sensor}/alert")

    def publish(self, topic, payload, retain=False):
        if isinstance(payload, dict):
            payload = json.dumps(payload)
        self.paho.publish(topic, payload, qos=1, retain=retain).wait_for_publish(30)

    def send(self, sensor, frame, size=4000):
        """A frame's first channel in the default JSON, to plant/<sensor>/vibration."""
        for start in range(0, frame.length, size):
            seq = self._sequence[sensor] = self._sequence.get(sensor, -1) + 1
            body = {"samples": frame.samples[0, start : start + size].tolist(), "seq": seq}
            body |= {"sample_rate": frame.rate} | ({"rpm": frame.rpm} if frame.rpm else {})
            self.publish(f"plant/{sensor}/vibration", body)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.paho.disconnect()
        self.paho.loop_stop()
