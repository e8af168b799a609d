import keras
import numpy as np
import pytest
from scipy.special import softmax

import zoo
from benchmarks.reference import conditioned_network, given_labels
from tests.helpers import EXAMPLES
from zoo.core.features import Packing, encode
from zoo.families import ARCHITECTURES
from zoo.families.backend import kernel_product
from zoo.families.fourier import fourier_conv
from zoo.families.layers import KernelLimit, MultiScaleConv, TabledDropout


def padded(protein):
    residues, profile = Packing([len(protein.sequence)], 21, 0).join_features([encode(protein)])
    return {"residues": residues[None], "profile": profile[None]}


def test_the_network_is_the_papers():
    network = ARCHITECTURES["cnn"].build()
    assert ARCHITECTURES["cnn"].margin == 21
    assert [network.get_layer(name).output.shape[-1] for name in ("block1", "block2")] == [216, 312]
    assert network.get_layer("dense1").kernels[0].shape == (11, 312, 455)
    assert network.get_layer("dense2").kernels[0].shape == (1, 455, 455)
    assert round(network.count_params(), -5) == 2_200_000


def test_build_gives_the_network_that_load_runs(cnn, tmp_path):
    zoo.build("cnn").save(tmp_path / "cnn.keras")
    network = keras.saving.load_model(tmp_path / "cnn.keras")
    outputs = network.predict(padded(EXAMPLES[0]), verbose=0)["ss8"][0]
    expected = softmax(outputs / cnn.manifests[0].rules["ss8"].temperature, axis=1)
    np.testing.assert_allclose(cnn.predict(EXAMPLES[0]).probabilities["ss8"], expected, atol=1e-5)


def test_output_i_depends_on_label_i_minus_one_and_not_on_label_i():
    labels = np.zeros((2, 153), int)
    labels[1, 60] = 3
    network = conditioned_network("conditioned_cnn")
    before, after = given_labels(network, encode(EXAMPLES[2]), labels, 21)
    change = np.abs(before - after).max(axis=1)
    assert not change[:61].any() and not change[61 + 43 :].any()
    assert change[61] > 0.1


@pytest.mark.parametrize(
    ("width", "length"), [(3, 3), (9, 32), (11, 33), (11, 100), (31, 64), (41, 150)]
)
def test_fourier_conv_equals_the_direct_one(width, length):
    rng = np.random.default_rng(0)
    x = keras.ops.convert_to_tensor(rng.standard_normal((2, length, 5), np.float32))
    kernel = rng.standard_normal((width, 5, 4), np.float32)
    np.testing.assert_allclose(fourier_conv(x, kernel), keras.ops.conv(x, kernel), atol=1e-4)


def test_a_wide_layer_is_the_same_in_training():
    layer = MultiScaleConv([3, 7, 9], 64)
    x = np.random.default_rng(0).standard_normal((1, 50, 128), np.float32)
    np.testing.assert_allclose(layer(x, training=True), layer(x), atol=1e-4)


@pytest.mark.parametrize("shapes", [((2, 7, 128), (128, 100)), ((3, 7, 128), (3, 128, 100))])
def test_rounded_products_and_their_gradients_are_close_to_exact_ones(shapes, monkeypatch):
    import jax

    monkeypatch.setenv("ZOO_BFLOAT16", "1")
    monkeypatch.setattr(keras.backend, "backend", lambda: "jax")
    rng = np.random.default_rng(0)
    factors = [jax.numpy.array(rng.standard_normal(shape, np.float32)) for shape in shapes]
    exact, exact_gradients = jax.vjp(jax.numpy.matmul, *factors)
    rounded, gradients = jax.vjp(kernel_product, *factors)
    assert 1e-3 < np.abs(rounded - exact).max() < 0.2
    for own, expected in zip(gradients(exact), exact_gradients(exact), strict=True):
        np.testing.assert_allclose(own, expected, atol=0.01 * np.abs(expected).max())


def test_dropout_keeps_the_mean_and_spares_what_it_is_told_to():
    keras.utils.set_random_seed(0)
    layer, x = TabledDropout(0.4, spared=[0]), np.ones((1, 5000, 6), np.float32)
    dropped = np.array(layer(x, training=True))[0]
    np.testing.assert_allclose((dropped == 0).mean(axis=0), [0] + [0.4] * 5, atol=0.03)
    np.testing.assert_allclose(dropped.mean(axis=0), 1, atol=0.05)
    assert (np.array(layer(x)) == 1).all()


def test_max_norm_limits_each_units_incoming_weights():
    kernel = np.stack([np.full((4, 4), 1.0), np.full((4, 4), 0.01)], axis=-1).astype(np.float32)
    limited = np.array(KernelLimit(0.15)(kernel))
    np.testing.assert_allclose(np.linalg.norm(limited, axis=(0, 1)), [0.15, 0.04], rtol=1e-4)
