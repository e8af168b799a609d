import os

import pytest
from hypothesis import HealthCheck, settings

import zoo

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
settings.register_profile(
    "zoo",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("zoo")


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("ZOO_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(scope="session")
def cnn():
    return zoo.load("cnn", device="cpu")


@pytest.fixture(scope="session")
def conditioned_cnn():
    return zoo.load("conditioned_cnn", device="cpu")


@pytest.fixture(scope="session")
def multitask():
    return zoo.load("multitask", device="cpu")


@pytest.fixture(scope="session")
def esm2_8m():
    return zoo.load("esm2_8m", device="cpu")


@pytest.fixture(params=["multitask", "esm2_8m"])
def nine_task_model(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=zoo.list_models())
def model(request):
    return request.getfixturevalue(request.param)
