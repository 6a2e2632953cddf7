"""Install outside the checkout as users do, and use each install. It needs a package index.

python -m tests.benchmarks.install
"""

import subprocess
import sys
import tempfile
import time
import venv
from importlib.metadata import version
from pathlib import Path

from brinell.simulator import Rig, Simulator
from tests.support.agent import AgentProcess
from tests.support.broker import Client, Mosquitto
from tests.support.models import TONES, write_tones
from tests.support.processes import wait_for

ROOT = Path(__file__).parents[2]
ARM = [f"--platform=manylinux{tag}_aarch64" for tag in ("2014", "_2_27", "_2_28", "_2_34")]


def run(*command, folder):
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def install(environment, *requirements):
    began = time.monotonic()
    if not environment.exists():
        venv.create(environment, with_pip=True)
    run(environment / "bin/pip", "install", "--quiet", *requirements, folder=environment)
    size = sum(file.lstat().st_size for file in environment.rglob("*")) / 1e6
    print(f"{environment.name}: {size:.0f} MB in {time.monotonic() - began:.0f} s", flush=True)
    return environment / "bin/brinell"


def serve(brinell, folder, model=None):
    """The first alert for a simulated fault."""
    with Mosquitto(folder) as broker, Client(broker.port) as client:
        top = f'model = "{model}"' if model else ""
        agent = AgentProcess(Path(tempfile.mkdtemp(dir=folder)), broker.port, top=top)
        try:
            agent.start(command=[brinell], cwd=folder)
            client.send("pump", Simulator(Rig(), 12_000).stream(5, {"outer_race": 2}))
            assert wait_for(client.alerts)[0]["status"] == "fault"
            assert agent.get("/?sensor=pump")[0] == 200
        finally:
            agent.kill()


def main(folder):
    run(sys.executable, "-m", "build", "--wheel", "--outdir", folder, ROOT, folder=folder)
    (wheel,) = folder.glob("*.whl")
    manifest = write_tones(folder, [{"label": label, "seconds": 2} for label in TONES])
    for name, source in {"wheel": wheel.as_uri(), "git": f"git+file://localhost{ROOT}"}.items():
        environment = folder / name
        brinell = install(environment, f"brinell @ {source}")
        assert "torch" not in run(environment / "bin/pip", "freeze", folder=folder)
        serve(brinell, folder)
        torch = f"torch=={version('torch').partition('+')[0]}"
        install(environment, f"brinell[train] @ {source}", torch)
        run(brinell, "train", manifest, "--out", f"{name}-run", "--effort", "0.1", folder=folder)
        serve(brinell, folder, folder / f"{name}-run/model.onnx")
    download = [sys.executable, "-m", "pip", "download", "--quiet", "--only-binary=:all:"]
    run(*download, *ARM, "--dest", "arm", wheel, folder=folder)
    print(f"aarch64: {len(list(folder.glob('arm/*.whl')))} wheels, nothing to compile")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
