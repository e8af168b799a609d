"""ONNX Runtime sessions on the CPU or a CUDA GPU."""

import contextlib
import ctypes
import io
import re
import sys
from pathlib import Path
from typing import Literal, NamedTuple

import onnxruntime as ort

from zoo.artifacts.manifest import BACKBONE, WEIGHTS, Manifest
from zoo.artifacts.weights import backbone_content
from zoo.core.errors import DeviceError

Device = Literal["cpu", "cuda"]
_CUDA = "CUDAExecutionProvider"
_FATAL, _WARNING = 4, 2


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
    options.log_severity_level = _FATAL  # Errors reach the caller as exceptions.
    # Shapes change on every call, so a memory plan for each shape would only pile up.
    options.enable_mem_pattern = False
    options.enable_cpu_mem_arena = arena
    # Threads that spin after a run would starve the next member of an ensemble.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.add_external_initializers_from_files_in_memory(
        list(files), list(files.values()), [len(content) for content in files.values()]
    )
    if device == "cuda":
        return _open_on_gpu(model, options)
    return ort.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def is_out_of_memory(error: Exception) -> bool:
    """In the words of ONNX Runtime's arena, of CUDA and of cuBLAS."""
    signs = "Failed to allocate memory|smaller than requested bytes|out of memory|ALLOC_FAILED"
    return re.search(signs, str(error)) is not None


def require_gpu() -> None:
    if _CUDA not in ort.get_available_providers():
        raise DeviceError("this build of ONNX Runtime has no CUDA provider")
    if not _has_driver():
        raise DeviceError("no NVIDIA driver was found")


def _open_on_gpu(model: bytes, options: ort.SessionOptions) -> ort.InferenceSession:
    # ONNX Runtime reports libraries that it cannot load on standard output and in its log.
    ort.set_default_logger_severity(_FATAL)
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            ort.preload_dlls()
            # TF32 keeps 10 bits of each factor, enough to change labels.
            providers = [(_CUDA, {"use_tf32": "0"}), "CPUExecutionProvider"]
            session = ort.InferenceSession(model, options, providers, enable_fallback=False)
    finally:
        ort.set_default_logger_severity(_WARNING)
    if _CUDA not in session.get_providers():  # It leaves out a provider that fails to load.
        raise DeviceError("the CUDA libraries did not load; install the [cuda] extra")
    return session


def _has_driver() -> bool:
    """Asked first, so that a machine without a GPU never loads the large CUDA libraries."""
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True
