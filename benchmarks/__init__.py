"""Accuracy and speed of the shipped models. Results are kept in `results/`."""

import zoo  # noqa: F401  # First, as it turns off ONNX Runtime's telemetry.
