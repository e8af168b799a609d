import keras
import numpy as np

from tests.helpers import UBIQUITIN, needs_data, tiny_language_model
from zoo.artifacts.backbone import checkpoint_weights
from zoo.artifacts.hub import checkpoint
from zoo.core.features import tokenise
from zoo.families import ARCHITECTURES
from zoo.families.esm2.inputs import PAD, to_tokens
from zoo.families.keras_weights import get_weights, set_weights

TOKENS = to_tokens(tokenise(UBIQUITIN))[None]


@needs_data
def test_the_backbone_equals_that_of_transformers():
    network, backbone = ARCHITECTURES["esm2_8m"].build(), ARCHITECTURES["esm2_8m"].backbone
    set_weights(
        network, get_weights(network) | dict(checkpoint_weights(backbone, checkpoint(backbone)))
    )
    hidden = np.array(
        keras.Model(network.input, network.get_layer("backbone").output)({"tokens": TOKENS})
    )
    # `last_hidden_state` of transformers 5.27.1, at these tokens and channels.
    pinned = [
        [0.1612, 0.4150, -0.5740],
        [-0.0533, 0.1383, 0.0325],
        [-0.0137, 0.0461, -0.0348],
        [0.1718, -0.1572, -0.4174],
    ]
    np.testing.assert_allclose(hidden[0, [0, 1, 40, 77]][:, [0, 100, 319]], pinned, atol=1e-4)


def test_padding_changes_nothing():
    network = tiny_language_model().build()
    padded = np.pad(TOKENS, [(0, 0), (0, 9)], constant_values=PAD)
    alone, with_padding = (np.array(network({"tokens": x})["ss8"]) for x in (TOKENS, padded))
    np.testing.assert_allclose(with_padding[:, :-9], alone, atol=1e-5)
