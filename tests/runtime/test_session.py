import pytest

import zoo
from zoo.runtime import engine, session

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

    def open_session(graph, device, threads):
        if device == "cuda":
            return Broken()
        return session.open_session(graph, device, threads)

    monkeypatch.setattr(engine, "open_session", open_session)
    assert zoo.load("cnn").device == "cpu"
    with pytest.raises(zoo.DeviceError, match="CUBLAS"):
        zoo.load("cnn", device="cuda")
