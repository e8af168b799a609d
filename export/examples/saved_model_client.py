"""Label a sequence with TensorFlow: `python saved_model_client.py FOLDER SEQUENCE [--json]`."""

from pathlib import Path

import tensorflow as tf
from decode import Arrays, Graph, main


def open_graph(folder: Path, steps: bool) -> Graph:
    # A signature only works for as long as its model is kept.
    model, key = tf.saved_model.load(str(folder)), "step" if steps else "serving_default"

    def run(inputs: Arrays) -> Arrays:
        tensors = {name: tf.convert_to_tensor(x) for name, x in inputs.items()}
        return {name: x.numpy() for name, x in model.signatures[key](**tensors).items()}

    inputs = model.signatures[key].structured_input_signature[1]
    return Graph(run, {name: x.shape for name, x in inputs.items()})


main(open_graph)
