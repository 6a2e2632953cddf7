"""The files in deploy/, and the compose file's services as plain processes on loopback."""

import json
import os
import re
import shutil
import subprocess
import urllib.parse
import urllib.request
from contextlib import ExitStack, contextmanager
from pathlib import Path

import yaml

from tests.support.agent import AgentProcess
from tests.support.broker import Client
from tests.support.processes import free_port, is_listening, program, wait_for

DEPLOY = Path(__file__).parents[2] / "deploy"
DOCKERFILE = (DEPLOY / "Dockerfile").read_text()
IMAGE_ENVIRONMENT = dict(re.findall(r"(BRINELL_\w+)=(\S+)", DOCKERFILE))


def check(name, *arguments, **options):
    """All that a tool prints; it must succeed."""
    command = [program(name), *arguments]
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout + result.stderr


@contextmanager
def server(command, port, log, **options):
    with log.open("a") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, **options)
    try:
        wait_for(lambda: is_listening(port) or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        yield
    finally:
        process.kill()
        process.wait()


def login(user, password):
    return lambda client: client.username_pw_set(user, password)


def rewrite(text, replacements):
    """In one pass, where a word starts, the longest match first."""
    pattern = "|".join(map(re.escape, sorted(replacements, key=len, reverse=True)))
    return re.sub(rf"(?<!\w)(?:{pattern})", lambda found: str(replacements[found[0]]), text)


class Stack(ExitStack):
    """Runs a copy of deploy/ in which only paths, addresses and intervals are changed.

    A container's paths become those that the compose file mounts there.
    """

    def __init__(self, folder):
        super().__init__()
        shutil.copytree(DEPLOY, folder / "deploy", ignore=shutil.ignore_patterns("secrets"))
        self.folder = folder / "deploy/compose"
        self._services = yaml.safe_load((self.folder / "compose.yaml").read_text())["services"]
        self.ports = {name: free_port() for name in ("mosquitto", "prometheus", "alertmanager")}
        self.agent = AgentProcess(self.folder / "agent-process", self.ports["mosquitto"])
        check("sh", self.folder / "make-secrets.sh")

    def start(self):
        self._start_mosquitto()
        self._start_agent()
        self._start_monitor("alertmanager", "prometheus-alertmanager")
        self._start_monitor("prometheus", "prometheus")
        wait_for(lambda: "Server is ready" in (self.folder / "prometheus.log").read_text())

    def password(self, user):
        return (self.folder / "secrets/mqtt" / user).read_text()

    def client(self, user, topic="brinell/#"):
        return Client(self.ports["mosquitto"], topic, login(user, self.password(user)))

    def ask(self, service, path, **query):
        url = f"http://127.0.0.1:{self.ports[service]}{path}?{urllib.parse.urlencode(query)}"
        with urllib.request.urlopen(url, timeout=30) as response:
            return json.load(response)

    def query(self, expression):
        return self.ask("prometheus", "/api/v1/query", query=expression)["data"]["result"]

    def _mount(self, service, changes):
        """Rewrite the service's own files, and return the replacements."""
        mounts = [volume.split(":")[:2] for volume in self._services[service]["volumes"]]
        for source, _ in mounts:
            if not source.startswith("."):
                (self.folder / f"{source}-volume").mkdir()
        changes |= {
            target: self.folder / (source if source.startswith(".") else f"{source}-volume")
            for source, target in mounts
        }
        for file in (self.folder / mounts[0][0]).iterdir():
            file.write_text(rewrite(file.read_text(), changes))
        return changes

    def _start_mosquitto(self):
        port = self.ports["mosquitto"]
        # Started as root, Mosquitto would change to a user who cannot read the test's folder.
        listener = f"user root\nlistener {port} 127.0.0.1"
        changes = {"listener 1883": listener, "exec mosquitto": f"exec {program('mosquitto')}"}
        changes = self._mount("mosquitto", changes)
        command = [rewrite(word, changes) for word in self._services["mosquitto"]["entrypoint"]]
        self.enter_context(server(command, port, self.folder / "mosquitto.log"))

    def _start_agent(self):
        changes = {'"mosquitto"': '"127.0.0.1"', "1883": self.ports["mosquitto"]}
        changes |= {"0.0.0.0": "127.0.0.1", "9464": self.agent.port}
        changes = self._mount("agent", changes)
        *_, config = json.loads(re.search(r"^CMD (.*)", DOCKERFILE, re.MULTILINE)[1])
        self.agent.config = Path(rewrite(config, changes))
        self.environment = os.environ | {
            name: rewrite(value, changes) for name, value in IMAGE_ENVIRONMENT.items()
        }
        self.callback(self.agent.kill)
        self.agent.start(env=self.environment)

    def _start_monitor(self, service, executable):
        changes = {
            "15s": "1s",
            "agent:9464": f"127.0.0.1:{self.agent.port}",
            "alertmanager:9093": f"127.0.0.1:{self.ports['alertmanager']}",
        }
        changes = self._mount(service, changes)
        port = self.ports[service]
        flags = [rewrite(flag, changes) for flag in self._services[service]["command"]]
        command = [program(executable), *flags, f"--web.listen-address=127.0.0.1:{port}"]
        self.enter_context(server(command, port, self.folder / f"{service}.log"))
