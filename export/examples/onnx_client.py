"""Label a sequence with ONNX Runtime alone: `python onnx_client.py FOLDER SEQUENCE`."""

import os
import sys
from functools import partial
from pathlib import Path

# Before the import, or ONNX Runtime reports to Microsoft.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime as ort
from decode import Arrays, beam_search, likeliest, read_folder


def run(session: ort.InferenceSession, inputs: Arrays) -> Arrays:
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(names, inputs), strict=True))


(manifest, folders), sequence = read_folder(Path(sys.argv[1])), sys.argv[2]
file = "step.onnx" if manifest["decoder"] == "beam" else "network.onnx"
sessions = [ort.InferenceSession(f / file, providers=["CPUExecutionProvider"]) for f in folders]
graphs = [partial(run, session) for session in sessions]
if manifest["decoder"] == "beam":
    shapes = [{x.name: x.shape for x in session.get_inputs()} for session in sessions]
    print(beam_search(manifest, graphs, shapes, sequence))
else:
    print(likeliest(manifest, graphs, sequence))
