import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

import zoo
from tests.helpers import SMALL_MODELS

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


@pytest.fixture(scope="session")
def esm2_35m():
    return zoo.load("esm2_35m", device="cpu")


@pytest.fixture(params=["multitask", "esm2_8m", "esm2_35m"])
def many_task_model(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session", params=SMALL_MODELS)
def model(request):
    return zoo.load(request.param, device="cpu")


@pytest.fixture(scope="session")
def browser():
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    flags = ["--headless", "--window-size=1200,900", "--disable-background-networking"]
    flags += ["--disable-component-update"] + ["--no-sandbox"] * (os.geteuid() == 0)
    for flag in flags:
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver
