"""Label a sequence with TensorFlow alone: `python saved_model_client.py FOLDER SEQUENCE`."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import tensorflow as tf
from decode import Arrays, beam_search, likeliest, read_folder


def run(signature: Callable[..., Arrays], inputs: Arrays) -> Arrays:
    return signature(**{name: tf.convert_to_tensor(x) for name, x in inputs.items()})


(manifest, folders), sequence = read_folder(Path(sys.argv[1])), sys.argv[2]
models = [tf.saved_model.load(str(folder)) for folder in folders]
key = "step" if manifest["decoder"] == "beam" else "serving_default"
graphs = [partial(run, model.signatures[key]) for model in models]
if manifest["decoder"] == "beam":
    inputs = [model.signatures[key].structured_input_signature[1] for model in models]
    shapes = [{name: x.shape for name, x in own.items()} for own in inputs]
    print(beam_search(manifest, graphs, shapes, sequence))
else:
    print(likeliest(manifest, graphs, sequence))
