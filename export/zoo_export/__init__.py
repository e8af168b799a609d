"""Keras models to ONNX and SavedModel folders."""

from zoo.cli import start


def main() -> None:
    start("zoo_export.cli", "zoo-export")
