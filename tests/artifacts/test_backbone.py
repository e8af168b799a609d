"""A backbone's first use, with a tiny checkpoint of our own in place of the published ones."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from safetensors.numpy import save_file

import zoo
from tests.helpers import GLYCOPHORIN, INSULIN, UBIQUITIN, needs_data, run_zoo
from zoo.artifacts import hub
from zoo.artifacts.backbone import checkpoint_weights, read_backbone
from zoo.artifacts.manifest import BACKBONE, checksum
from zoo.artifacts.rounding import as_floats
from zoo.core.cache import cache_folder
from zoo.families import ARCHITECTURES
from zoo_export.export import export


@pytest.fixture
def tiny(tmp_path):
    shape = ARCHITECTURES["esm2_8m"].changed(layers=2, width=16).backbone
    rng = np.random.default_rng(0)
    tensors = {
        source: rng.standard_normal(
            (dims[-1] // len(sources), *dims[1:2])
            if len(dims) == 3
            else (dims[0] // len(sources), *dims[1:]),
            np.float32,
        )
        for dims, sources in shape.parts.values()
        for source in sources
    }
    save_file(tensors, tmp_path / "model.safetensors")
    return shape._replace(checkpoint_sha256=checksum((tmp_path / "model.safetensors").read_bytes()))


def test_the_cached_file_holds_the_checkpoint_rounded(tiny, tmp_path):
    stored = as_floats(read_backbone(hub.cached_backbone(tiny, tmp_path).read_bytes(), tiny))
    for name, exact in checkpoint_weights(tiny, tmp_path / "model.safetensors"):
        limit = np.abs(exact).max() / 125 if "kernel" in name else 0
        assert np.abs(stored.pop(name) - exact).max() <= limit
    assert not stored


def test_concurrent_first_uses_convert_once(tiny, tmp_path, caplog):
    with ThreadPoolExecutor(4) as pool:
        paths = set(pool.map(lambda _: hub.cached_backbone(tiny, tmp_path), range(4)))
    assert len(paths) == 1 and caplog.text.count("preparing") == 1


def test_a_killed_first_use_leaves_nothing_that_counts(tiny, tmp_path):
    code = f"""
import os, pathlib
from zoo.artifacts import hub
from zoo.families.base import Backbone
def die_halfway(path, *_):
    path.write_bytes(b"half")
    os.kill(os.getpid(), 9)
hub.write_backbone = die_halfway
hub.cached_backbone({tiny!r}, pathlib.Path("."))
"""
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == -9
    assert list(cache_folder().rglob("*.partial")) and not list(cache_folder().rglob(BACKBONE))
    assert hub.cached_backbone(tiny, tmp_path).stat().st_size > 1000
    assert not list(cache_folder().rglob("*.partial"))


def test_a_folder_without_the_right_checkpoint_is_refused(tiny, tmp_path):
    with pytest.raises(zoo.InputError, match=r"another model; it must be .*esm2_t30_150M"):
        zoo.load("esm2_150m", backbone=tmp_path)
    with pytest.raises(zoo.InputError, match="no such file"):
        zoo.load("esm2_150m", backbone=tmp_path / "nowhere")


def test_offline_without_a_copy_is_a_clear_error(tmp_path):
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    run = run_zoo("predict", zoo.EXAMPLE_FASTA, "-m", "esm2_650m", env=environment)
    notice, error = run.stderr.splitlines()
    assert (run.returncode, run.stdout) == (2, "")
    assert "2,610 MB" in notice and "cannot download" in error and "--backbone" in error


@needs_data
def test_the_150m_model_from_its_download_to_a_folder_of_its_own(tmp_path, monkeypatch):
    ubiquitin, glycophorin, insulin = zoo.load("esm2_150m").predict_many(
        [UBIQUITIN, GLYCOPHORIN, INSULIN]
    )
    assert ubiquitin.labels["ss3"][23:33] == "H" * 10 and ubiquitin.labels["ss3"][2:6] == "EEEE"
    assert glycophorin.labels["topology"][95:110] == "M" * 15
    assert insulin.segments("signal_peptide")[0] == ("S", 1, 24)
    assert "D" * 40 in glycophorin.labels["disorder"] and "B" not in ubiquitin.labels["dna_binding"]
    export("esm2_150m", tmp_path / "whole", "onnx")  # This checks its pinned outputs.

    (cached,) = cache_folder().rglob(BACKBONE)
    with cached.open("r+b") as file:
        file.write(b"damage")
    with pytest.raises(zoo.InputError, match="is damaged; remove it"):
        zoo.load("esm2_150m")
    alone = zoo.load(tmp_path / "whole").predict(UBIQUITIN)
    assert (alone.probabilities["ss8"] == ubiquitin.probabilities["ss8"]).all()
