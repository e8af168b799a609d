import pytest

import zoo
from tests.helpers import EXAMPLES, random_sequence
from zoo.runtime import engine, session, session_pool

pytestmark = pytest.mark.skipif(session._has_driver(), reason="needs a machine without a GPU")


@pytest.fixture(params=["no driver", "a driver that does not work"])
def no_working_gpu(request, monkeypatch):
    monkeypatch.setattr(session, "_has_driver", lambda: request.param != "no driver")


def test_auto_quietly_takes_the_cpu(no_working_gpu, capfd):
    assert zoo.load("cnn").device == "cpu"
    assert capfd.readouterr() == ("", "")


def test_cuda_is_an_error_not_a_fallback(no_working_gpu):
    with pytest.raises(zoo.DeviceError, match="device 'cuda' is not usable"):
        zoo.load("cnn", device="cuda")


def test_auto_leaves_a_gpu_that_opens_but_cannot_run(monkeypatch):
    class Broken:
        def run(self, *_):
            raise RuntimeError("CUBLAS_STATUS_NOT_INITIALIZED")

    def open_session(graph, device, *options):
        if device == "cuda":
            return Broken()
        return session.open_session(graph, device, *options)

    monkeypatch.setattr(session_pool, "open_session", open_session)
    monkeypatch.setattr(engine, "require_gpu", lambda: None)
    assert zoo.load("cnn").device == "cpu"
    with pytest.raises(zoo.DeviceError, match="CUBLAS"):
        zoo.load("cnn", device="cuda")


@pytest.fixture
def gpu_on_the_cpu(monkeypatch):
    """The code and graphs of the CUDA path, on the CPU provider."""
    step = engine.OnnxStep
    monkeypatch.setattr(engine, "require_gpu", lambda: None)
    monkeypatch.setattr(engine, "OnnxStep", lambda own, head, device: step(own, head, "cpu"))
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
    with pytest.raises(RuntimeError, match="Failed to allocate"):
        model.predict("MKT")


def test_a_language_model_takes_its_half_precision_graph(gpu_on_the_cpu, esm2_8m):
    half, int8 = (m.predict(EXAMPLES[2]) for m in (zoo.load("esm2_8m", "cuda"), esm2_8m))
    assert 0 < abs(half.probabilities["ss8"] - int8.probabilities["ss8"]).mean() < 0.01
