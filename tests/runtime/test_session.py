from types import SimpleNamespace

import numpy as np
import pytest

import zoo
from tests.helpers import EXAMPLES, random_sequence
from zoo.runtime import devices, engine, gpus, probe, session, session_pool

pytestmark = pytest.mark.skipif(any(gpus.present_gpus()), reason="needs a machine without a GPU")


@pytest.fixture(params=["no driver", "a driver that does not work"])
def no_working_gpu(request, monkeypatch):
    monkeypatch.setattr(gpus, "_has_driver", lambda: request.param != "no driver")
    devices._notify_once.cache_clear()


def test_auto_takes_the_cpu_and_says_once_why_a_driver_is_not_used(no_working_gpu, caplog, capfd):
    assert [zoo.load("cnn").device for _ in range(2)] == ["cpu", "cpu"]
    assert caplog.text.count("device 'cuda' is not usable") == gpus._has_driver()
    assert capfd.readouterr() == ("", "")


def test_cuda_is_an_error_not_a_fallback(no_working_gpu):
    with pytest.raises(zoo.DeviceError, match="device 'cuda' is not usable"):
        zoo.load("cnn", device="cuda")


def fail(*_):
    raise RuntimeError("CUBLAS_STATUS_NOT_INITIALIZED")


@pytest.mark.parametrize(
    ("run", "reason"), [(fail, "CUBLAS"), (lambda *_: [np.zeros((1, 99, 8))], "are wrong by")]
)
def test_a_gpu_that_opens_but_fails_or_computes_nothing_is_left(monkeypatch, run, reason):
    def open_session(graph, device, *options):
        if device == "cuda":
            return SimpleNamespace(run=run)
        return session.open_session(graph, device, *options)

    monkeypatch.setattr(session_pool, "open_session", open_session)
    monkeypatch.setattr(gpus, "_has_driver", lambda: True)
    assert zoo.load("cnn").device == "cpu"
    with pytest.raises(zoo.DeviceError, match=reason):
        zoo.load("cnn", device="cuda")


@pytest.fixture
def gpu_on_the_cpu(monkeypatch):
    """The code and graphs of a GPU's path, on the CPU provider."""
    step = engine.OnnxStep
    monkeypatch.setattr(gpus, "require", lambda gpu: None)
    for module in (engine, probe):
        monkeypatch.setattr(module, "OnnxStep", lambda own, head, device: step(own, head, "cpu"))
    monkeypatch.setattr(
        session_pool, "open_session", lambda g, _, *o: session.open_session(g, "cpu", *o)
    )


def test_a_batch_that_does_not_fit_is_halved(gpu_on_the_cpu, monkeypatch, conditioned_cnn):
    sequences = [random_sequence(20 + number, number) for number in range(9)]
    expected = [p.labels for p in conditioned_cnn.predict_many(sequences)]
    model, search, sizes = zoo.load("conditioned_cnn", "cuda"), engine.beam_search, []

    def search_in_little_memory(step, proteins, *settings):
        sizes.append(len(proteins))
        if len(proteins) > room:
            raise RuntimeError("Failed to allocate memory for requested buffer of size 1024")
        return search(step, proteins, *settings)

    monkeypatch.setattr(engine, "beam_search", search_in_little_memory)
    room = 3
    for tried in ([9, 5, 3, 2, 4, 2, 2], [1, 2, 2, 2, 2]):
        assert [p.labels for p in model.predict_many(sequences)] == expected
        assert sizes == tried
        sizes.clear()
    room = 0
    with pytest.raises(zoo.DeviceError, match="too little free memory"):
        model.predict("MKT")


def test_a_language_model_takes_its_half_precision_graph(gpu_on_the_cpu, esm2_8m):
    half, int8 = (m.predict(EXAMPLES[2]) for m in (zoo.load("esm2_8m", "cuda"), esm2_8m))
    assert 0 < abs(half.probabilities["ss8"] - int8.probabilities["ss8"]).mean() < 0.01


def test_windows_run_in_padded_batches_that_are_halved_to_fit(gpu_on_the_cpu, monkeypatch):
    sequences = [random_sequence(length, length) for length in (5, 100, 20, 9, 1100)]
    model, run, shapes = zoo.load("esm2_8m", "webgpu"), engine._run, []
    alone = [model.predict(sequence).probabilities["ss8"] for sequence in sequences]

    def run_in_little_memory(heads, own, batch):
        shapes.append(batch["tokens"].shape)
        if len(batch["tokens"]) > 2:
            raise RuntimeError("VK_ERROR_OUT_OF_DEVICE_MEMORY")
        return run(heads, own, batch)

    monkeypatch.setattr(engine, "_run", run_in_little_memory)
    for prediction, expected in zip(model.predict_many(sequences), alone, strict=True):
        np.testing.assert_allclose(prediction.probabilities["ss8"], expected, atol=1e-4)
    assert shapes == [(2, 768), (1, 128), (3, 32), (1, 32), (2, 32)]
