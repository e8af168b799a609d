"""Keeps the libraries that zoo uses from reporting to their makers."""

import os
import sys


def turn_off_telemetry() -> None:
    """Both libraries read their variable once, on import, and child processes inherit it."""
    os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    if onnxruntime := sys.modules.get("onnxruntime"):
        onnxruntime.disable_telemetry_events()
    if hub_settings := sys.modules.get("huggingface_hub.constants"):
        vars(hub_settings)["HF_HUB_DISABLE_TELEMETRY"] = True
