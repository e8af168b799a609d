"""A real scheduler and worker processes, on loopback."""

import os
import pickle
import shutil
import signal
import socket
import subprocess
from dataclasses import replace
from itertools import count

import pytest
from distributed import Client, LocalCluster

import zoo
from tests.helpers import ZOO, random_sequence, run_zoo
from zoo.artifacts.manifest import Manifest
from zoo.artifacts.registry import PRETRAINED
from zoo.decoding.rule import Rule

SEQUENCES = [random_sequence(40 + number % 50, number) for number in range(200)]


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 100}
    with (
        LocalCluster(n_workers=2, threads_per_worker=2, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr("zoo.runtime.batching._CHUNK_RESIDUES", 1500)


def loads():
    from zoo.runtime.predictor import _load

    return _load.cache_info().misses


def test_a_killed_worker_changes_nothing(client, esm2_8m):
    results = zoo.load("esm2_8m", cluster=client.scheduler.address).predict_many(SEQUENCES)
    remote = [next(results) for _ in range(50)]
    assert list(client.run(loads).values()) == [1, 1]
    victim, process = client.run(os.getpid).popitem()
    os.kill(process, signal.SIGKILL)
    remote += results
    for own, local in zip(remote, esm2_8m.predict_many(SEQUENCES), strict=True):
        assert (own.id, own.labels) == (local.id, local.labels)
        assert all((own.probabilities[t] == local.probabilities[t]).all() for t in own.labels)
    assert victim not in client.nthreads()


def test_the_client_reads_only_a_little_ahead(client):
    numbers = count()
    results = zoo.load("cnn", cluster=client).predict_many(SEQUENCES[0] for _ in numbers)
    for _ in range(300):
        next(results)
    assert next(numbers) - 300 <= 2 * 4 * 7  # Two chunks of seven for each thread.


def test_the_command_writes_what_it_does_locally(client, tmp_path):
    shutil.copytree(PRETRAINED / "multitask", tmp_path / "mine")
    arguments = ["predict", zoo.EXAMPLE_FASTA, "-m", "mine"]
    remote = run_zoo(*arguments, "--cluster", client.scheduler.address, cwd=tmp_path)
    local = run_zoo(*arguments, cwd=tmp_path)
    assert local.stdout and (remote.stdout, remote.stderr) == (local.stdout, local.stderr)


def test_a_worker_with_other_weights_is_an_error(client, tmp_path):
    folder = shutil.copytree(PRETRAINED / "cnn", tmp_path / "mine")
    model = zoo.load(folder, cluster=client)
    replace(Manifest.read(folder), rules={"ss8": Rule(temperature=9)}).write(folder)
    with pytest.raises(zoo.InputError, match="another version of cnn"):
        model.predict("MKT")


def test_an_address_without_a_scheduler_is_an_error(monkeypatch):
    monkeypatch.setattr("zoo.runtime.cluster._CONNECT_SECONDS", 0.5)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(zoo.ZooError, match="no Dask scheduler answers"):
            zoo.load("cnn", cluster=f"127.0.0.1:{closed.getsockname()[1]}")


def test_a_model_on_a_cluster_pickles(client, cnn):
    copy = pickle.loads(pickle.dumps(zoo.load("cnn", cluster=client)))
    assert (copy.device, copy.predict("MKT").labels) == ("cluster", cnn.predict("MKT").labels)


def test_a_scheduler_that_dies_is_one_line():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 100}
    with LocalCluster(n_workers=0, **options) as cluster:
        command = [*ZOO, "predict", zoo.EXAMPLE_FASTA, "--cluster", cluster.scheduler_address]
        process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        assert "waiting for the cluster" in process.stderr.readline()
    assert process.communicate()[1] == "zoo: error: the connection to the Dask scheduler was lost\n"
    assert process.returncode == 2
