"""Label a sequence with ONNX Runtime alone: `python onnx_client.py FOLDER SEQUENCE [--json]`."""

import os
from pathlib import Path

# Before the import, or ONNX Runtime reports to Microsoft.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime as ort
from decode import Arrays, Graph, main


def open_graph(folder: Path, steps: bool) -> Graph:
    # A language model's tuned graph is the one that zoo runs. The portable one is float32.
    names = ["step.onnx"] if steps else ["network.cpu.onnx", "network.onnx"]
    path = next((folder / name for name in names if (folder / name).exists()), folder / names[-1])
    session = ort.InferenceSession(path, providers=["CPUExecutionProvider"])
    outputs = [output.name for output in session.get_outputs()]

    def run(inputs: Arrays) -> Arrays:
        return dict(zip(outputs, session.run(outputs, inputs), strict=True))

    return Graph(run, {x.name: x.shape for x in session.get_inputs()})


main(open_graph)
