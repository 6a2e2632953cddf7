"""What the wheel holds, and what the edge agent imports."""

import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[1]
PACKAGES = ("agent/brinell", "training/brinell_training", "export/brinell_export")


def test_the_wheel_holds_every_file_of_the_three_packages(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert packed == {
        file.relative_to((ROOT / package).parent).as_posix()
        for package in PACKAGES
        for file in (ROOT / package).rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
    }


def imported_by(module):
    script = f"import sys, {module}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_the_agent_imports_nothing_of_the_training_side():
    training = {
        "torch",
        "onnx",
        "scipy",
        "sklearn",
        "matplotlib",
        "brinell_training",
        "brinell_export",
    }
    assert not training & imported_by("brinell.service.agent")


def test_the_command_line_starts_without_the_heavy_libraries():
    assert not {"numpy", "pydantic", "onnxruntime"} & imported_by("brinell.cli")
