"""Vibration fault diagnosis for rotating machines."""

import os

__version__ = "0.1.0.dev0"

# onnxruntime reads this once, on import, and otherwise reports to its makers.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
