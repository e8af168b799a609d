"""ONNX Runtime sessions on the CPU or a GPU."""

import re
from pathlib import Path
from typing import Literal, NamedTuple

import onnxruntime as ort

from zoo.artifacts.manifest import BACKBONE, WEIGHTS, Manifest
from zoo.artifacts.weights import backbone_content
from zoo.runtime.gpus import FATAL, Gpu, open_on_gpu

Device = Literal["cpu"] | Gpu


class Graph(NamedTuple):
    """The checked bytes of an ONNX graph and of the weight files that it refers to."""

    model: bytes
    files: dict[str, bytes | memoryview]

    @classmethod
    def read(
        cls, folder: Path, manifest: Manifest, name: str, backbone: Path | None = None
    ) -> "Graph":
        graph = cls(
            manifest.read_file(folder, name), {WEIGHTS: manifest.read_file(folder, WEIGHTS)}
        )
        if BACKBONE in manifest.checksums:
            graph.files[BACKBONE] = backbone_content(folder, manifest, backbone)
        return graph


def open_session(
    graph: Graph, device: Device, threads: int, arena: bool = True
) -> ort.InferenceSession:
    model, files = graph
    options = ort.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = FATAL  # Errors reach the caller as exceptions.
    # Shapes change on every call, so a memory plan for each shape would only pile up.
    options.enable_mem_pattern = False
    options.enable_cpu_mem_arena = arena
    # Threads that spin after a run would starve the next member of an ensemble.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.add_external_initializers_from_files_in_memory(
        list(files), list(files.values()), [len(content) for content in files.values()]
    )
    if device != "cpu":
        return open_on_gpu(device, model, options)
    return ort.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def is_out_of_memory(error: Exception) -> bool:
    """In the words of ONNX Runtime's arena, of CUDA, of cuBLAS and of WebGPU."""
    signs = "Failed to allocate memory|smaller than requested bytes|out of memory|ALLOC_FAILED"
    signs += "|OUT_OF_DEVICE_MEMORY|E_OUTOFMEMORY|exceeds the max buffer size"
    return re.search(signs, str(error)) is not None
