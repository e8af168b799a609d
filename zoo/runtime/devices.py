"""Choosing the device that a model runs on."""

from collections.abc import Sequence
from functools import cache
from typing import Literal, cast, get_args

from zoo.artifacts.registry import Member
from zoo.core.errors import DeviceError, ZooError, notices
from zoo.runtime import gpus
from zoo.runtime.engine import Engine, Settings

DeviceChoice = Literal["auto", "cpu", gpus.Gpu]
DEVICES = get_args(DeviceChoice)


def start_engine(members: Sequence[Member], settings: Settings) -> Engine:
    if settings.device == "auto":
        for gpu in gpus.present_gpus():
            try:
                return _start_on(gpu, members, settings)
            except DeviceError as error:
                _notify_once(f"{error}; going on without it (the device 'cpu' skips this check)")
    elif settings.device != "cpu":
        return _start_on(cast(gpus.Gpu, settings.device), members, settings)
    return Engine(members, "cpu", settings)


def _start_on(gpu: gpus.Gpu, members: Sequence[Member], settings: Settings) -> Engine:
    try:
        gpus.require(gpu)
        engine = Engine(members, gpu, settings)
        engine.check_device()
    except Exception as error:  # ONNX Runtime's errors share no narrower base class.
        if isinstance(error, ZooError) and not isinstance(error, DeviceError):
            raise
        reason = " ".join(str(error).split())
        raise DeviceError(f"device {gpu!r} is not usable: {reason}") from error
    return engine


@cache
def _notify_once(message: str) -> None:
    notices.warning("%s", message)
