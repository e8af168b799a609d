"""The GPU's code for real, on the software adapter of Chromium where there is no GPU."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import zoo
from tests.helpers import UBIQUITIN, run_zoo
from zoo.runtime.gpus import present_gpus

SOFTWARE = Path("/usr/lib/chromium/vk_swiftshader_icd.json")
HAS_GPU = "webgpu" in present_gpus()
ON_SOFTWARE = {"ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER": "1", "VK_ICD_FILENAMES": str(SOFTWARE)}
ENVIRONMENT = os.environ | ({} if HAS_GPU else ON_SOFTWARE)
# A step of the shipped conditioned network takes the software adapter a third of a second.
TINY_CONDITIONED = Path(__file__).parents[1] / "artifacts" / "version1" / "own_task" / "exported"
SEQUENCES = [UBIQUITIN[:12], UBIQUITIN[20:41]]

pytestmark = pytest.mark.skipif(
    not (HAS_GPU or SOFTWARE.exists() or os.environ.get("CI")), reason="needs a GPU or Chromium"
)


@pytest.mark.parametrize(
    ("models", "tolerance"),
    [
        (["multitask"], 0.001),
        ([TINY_CONDITIONED] * 2, 0.001),
        (["esm2_8m"], 0.02),  # Float32 against int8.
    ],
    ids=["one pass", "the beam search of an ensemble", "a padded batch"],
)
def test_webgpu_gives_the_values_of_the_cpu(models, tolerance):
    options = [argument for model in models for argument in ("-m", model)]
    run = run_zoo("predict", *SEQUENCES, *options, "--device=webgpu", "-fjsonl", env=ENVIRONMENT)
    assert run.returncode == 0, run.stderr
    on_cpu = zoo.load(models, device="cpu").predict_many(SEQUENCES)
    for line, expected in zip(run.stdout.splitlines(), on_cpu, strict=True):
        for task, confidence in json.loads(line)["confidence"].items():
            assert np.abs(confidence - expected.confidence[task]).mean() < tolerance, task


@pytest.mark.skipif(HAS_GPU, reason="needs a machine without a GPU")
def test_a_software_adapter_is_never_taken_unasked():
    script = "from zoo.runtime import gpus; print(len(gpus._adapters()), *gpus.present_gpus())"
    assert subprocess.check_output([sys.executable, "-c", script], env=ENVIRONMENT) == b"1\n"
    with pytest.raises(zoo.DeviceError, match="no GPU was found"):
        zoo.load("cnn", device="webgpu")
