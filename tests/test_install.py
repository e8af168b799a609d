"""What an install brings, and what it leaves on the machine."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tests.helpers import ZOO
from zoo_export.export import export

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


@pytest.fixture(scope="module")
def with_an_export(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    export("cnn", folder / "cnn", "onnx")
    return folder


@pytest.mark.parametrize(
    "command",
    [
        [*ZOO, "predict", "MKTAY"],
        [sys.executable, "-c", "import zoo; zoo.load().predict('MKTAY')"],
        [sys.executable, "-c", "import zoo.runtime.cluster"],  # As a Dask worker does.
        [sys.executable, "-c", "import zoo_export.parity"],
        [sys.executable, ROOT / "export/examples/onnx_client.py", "cnn", "MKTAY"],
    ],
    ids=["command", "library", "worker", "export", "client"],
)
def test_no_telemetry_is_queued(command, tmp_path, with_an_export):
    # Nothing else is inherited, as ONNX Runtime keeps quiet by itself where CI is set.
    environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    subprocess.run(command, env=environment, cwd=with_an_export, check=True, capture_output=True)
    assert list(tmp_path.iterdir()) == []


def test_libraries_that_were_imported_first_are_told_too():
    code = """if True:
        import onnxruntime
        from huggingface_hub import constants
        onnxruntime.disable_telemetry_events = lambda: print("told")
        print(constants.HF_HUB_DISABLE_TELEMETRY)
        import zoo
        print(constants.HF_HUB_DISABLE_TELEMETRY)"""
    environment = {"ORT_DISABLE_TELEMETRY": "1"}  # So that the test itself reports nothing.
    output = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert output.split() == ["False", "told", "True"]


@pytest.mark.parametrize(
    "platform",
    [
        "linux x86_64",
        "linux aarch64",
        "darwin x86_64",
        "darwin arm64",
        "win32 AMD64",
        "win32 ARM64",
    ],
)
def test_all_extras_together_need_one_onnx_runtime(platform):
    markers = dict(zip(["sys_platform", "platform_machine"], platform.split(), strict=True))
    groups = [PROJECT["dependencies"], *PROJECT["optional-dependencies"].values()]
    needs = [Requirement(text) for group in groups for text in group]
    names = {need.name for need in needs if need.marker is None or need.marker.evaluate(markers)}
    assert len(names & {"onnxruntime", "onnxruntime-gpu"}) == 1
