"""`brinell run` as users run it: a process with a settings file."""

import subprocess
import sys
import urllib.error
import urllib.request

from prometheus_client.parser import text_string_to_metric_families

from tests.support.processes import free_port, wait_for

# The simulator's default bearing.
SENSORS = """
[[sensors]]
topic = "plant/+/vibration"
bpfo = 3.5848
bpfi = 5.4152
bsf = 2.3568
"""
BRINELL = (sys.executable, "-m", "brinell")


def brinell(*arguments, **options):
    command = [*BRINELL, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


class AgentProcess:
    """A context manager. `top` goes before the tables, and `mqtt` into that table."""

    def __init__(self, folder, broker_port, tables=SENSORS, *, top="", mqtt="", name="test"):
        folder.mkdir(parents=True, exist_ok=True)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.folder = folder
        self.config = folder / "brinell.toml"
        self.process = None
        self._head = f'name = "{name}"\n'
        self._network = f"[http]\nport = {self.port}\n[mqtt]\nport = {broker_port}\n{mqtt}\n"
        self.configure(tables, top=top)

    def configure(self, tables=SENSORS, *, top=""):
        self.config.write_text(f"{self._head}{top}\n{self._network}{tables}")

    def launch(self, command=BRINELL, **options):
        with (self.folder / "agent.log").open("a") as log:
            arguments = [*command, "run", "--config", self.config]
            self.process = subprocess.Popen(arguments, stderr=log, **options)

    def start(self, *, ready=True, **options):
        self.launch(**options)
        self.wait_until("/readyz" if ready else "/healthz")
        return self

    def wait_until(self, path):
        def answers():
            assert self.process.poll() is None, self.log
            return self.get(path)[0] == 200

        wait_for(answers)

    def stop(self):
        self.process.terminate()
        return self.process.wait(30)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    @property
    def log(self):
        return (self.folder / "agent.log").read_text()

    def get(self, path):
        """The status and the text; status 0 if nothing answers."""
        try:
            with urllib.request.urlopen(self.url + path, timeout=30) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()
        except OSError:
            return 0, ""

    def metric(self, name, **labels):
        """The sum over the matching series, or None if there is none."""
        values = [
            sample.value
            for family in text_string_to_metric_families(self.get("/metrics")[1])
            for sample in family.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        ]
        return sum(values) if values else None

    def command(self, *arguments):
        return brinell(*arguments, "--config", self.config)

    __enter__ = start

    def __exit__(self, *_):
        self.kill()
