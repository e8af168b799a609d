"""Label a sequence with TensorFlow alone: `python saved_model_client.py FOLDER SEQUENCE`."""

import json
import sys
from pathlib import Path

import tensorflow as tf
from decode import Arrays, beam_search, likeliest

folder, sequence = Path(sys.argv[1]), sys.argv[2]
manifest = json.loads((folder / "manifest.json").read_text())
model = tf.saved_model.load(str(folder))
signature = model.signatures["step" if manifest["decoder"] == "beam" else "serving_default"]


def run(inputs: Arrays) -> Arrays:
    return signature(**{name: tf.convert_to_tensor(x) for name, x in inputs.items()})


if manifest["decoder"] == "beam":
    shapes = {name: x.shape for name, x in signature.structured_input_signature[1].items()}
    print(beam_search(manifest, run, shapes, sequence))
else:
    print(likeliest(manifest, run, sequence))
