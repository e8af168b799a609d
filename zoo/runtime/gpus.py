"""The two providers that run a graph on a GPU: CUDA, and WebGPU for cards of any make."""

import contextlib
import ctypes
import io
import sys
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from typing import Literal

import onnxruntime as ort

from zoo.core.errors import DeviceError

Gpu = Literal["cuda", "webgpu"]
FATAL, _WARNING = 4, 2
"""Levels of ONNX Runtime's log."""
_CUDA = "CUDAExecutionProvider"
_FLASH, _EFFICIENT, _UNFUSED = 1, 2, 16
_CUDA_OPTIONS = {
    "use_tf32": "0",  # It keeps 10 bits of each factor, enough to change labels.
    # Not cuDNN's attention, which builds and keeps a graph for each length.
    "sdpa_kernel": str(_FLASH | _EFFICIENT | _UNFUSED),
}


def present_gpus() -> Iterator[Gpu]:
    """Those that are worth a try, the faster first. A software adapter is slower than the CPU."""
    if _has_driver():
        yield "cuda"
    if find_spec("onnxruntime_ep_webgpu") and any(map(_is_hardware, _adapters())):
        yield "webgpu"


def require(gpu: Gpu) -> None:
    """Raises a DeviceError for what can be told without reading a model."""
    if gpu == "cuda" and _CUDA not in ort.get_available_providers():
        raise DeviceError("this build of ONNX Runtime has no CUDA provider")
    if gpu == "cuda" and not _has_driver():
        raise DeviceError("no NVIDIA driver was found")
    if gpu == "webgpu" and not find_spec("onnxruntime_ep_webgpu"):
        raise DeviceError("its provider is not installed; install the [webgpu] extra")
    if gpu == "webgpu" and not _adapters():
        raise DeviceError("no GPU was found; on Linux, it needs Vulkan's loader and driver")


def open_on_gpu(gpu: Gpu, model: bytes, options: ort.SessionOptions) -> ort.InferenceSession:
    with _quietly():
        if gpu == "webgpu":
            options.add_provider_for_devices(_adapters()[:1], {})
            return ort.InferenceSession(model, options, enable_fallback=False)
        ort.preload_dlls()
        providers = [(_CUDA, _CUDA_OPTIONS), "CPUExecutionProvider"]
        session = ort.InferenceSession(model, options, providers, enable_fallback=False)
    if _CUDA not in session.get_providers():  # It leaves out a provider that fails to load.
        raise DeviceError("the CUDA libraries did not load; install the [cuda] extra")
    return session


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """ONNX Runtime reports on its providers on standard output and in its log."""
    ort.set_default_logger_severity(FATAL)
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            yield
    finally:
        ort.set_default_logger_severity(_WARNING)


@cache
def _adapters() -> list[ort.OrtEpDevice]:
    import onnxruntime_ep_webgpu as plugin

    with _quietly():
        ort.register_execution_provider_library("zoo_webgpu", plugin.get_library_path())
        return [device for device in ort.get_ep_devices() if device.ep_name == plugin.get_ep_name()]


def _is_hardware(adapter: ort.OrtEpDevice) -> bool:
    return bool(adapter.device.type == ort.OrtHardwareDeviceType.GPU)


def _has_driver() -> bool:
    """Asked first, so that a machine without a GPU never loads the large CUDA libraries."""
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True
