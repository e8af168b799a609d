"""Label a sequence with ONNX Runtime alone: `python onnx_client.py FOLDER SEQUENCE`."""

import json
import sys
from pathlib import Path

import onnxruntime as ort
from decode import Arrays, beam_search, likeliest

folder, sequence = Path(sys.argv[1]), sys.argv[2]
manifest = json.loads((folder / "manifest.json").read_text())
file = "step.onnx" if manifest["decoder"] == "beam" else "network.onnx"
session = ort.InferenceSession(folder / file, providers=["CPUExecutionProvider"])


def run(inputs: Arrays) -> Arrays:
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(names, inputs), strict=True))


if manifest["decoder"] == "beam":
    print(beam_search(manifest, run, {x.name: x.shape for x in session.get_inputs()}, sequence))
else:
    print(likeliest(manifest, run, sequence))
