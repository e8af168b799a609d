"""The sessions of a model, for sharing a CPU's threads out among calls that run side by side.

That is up to a fifth faster than one call on all threads, in which the small operators and the
decoder leave all cores but one idle.
"""

import ctypes
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Lock
from weakref import WeakSet

import onnxruntime as ort

from zoo.core.features import Arrays
from zoo.runtime.session import Device, Graph, open_session

Sessions = list[ort.InferenceSession]
"""One for each member of an ensemble."""


class SessionPool:
    def __init__(self, graphs: Sequence[Graph], device: Device, threads: int) -> None:
        self.device, self.threads = device, threads if device == "cpu" else 1
        self._graphs, self._lock = graphs, Lock()
        self._open: dict[tuple[int, int], Sessions] = {}
        _all_pools.add(self)

    def abandon_sessions(self) -> None:
        """For a forked child, which has the sessions but not their threads.

        Freeing one would wait for those threads for ever, so they are never freed.
        """
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._open))
        self._open, self._lock = {}, Lock()

    def sessions(self, threads: int, caller: int = 0) -> Sessions:
        """Opened on first use. A session without threads of its own serves all callers."""
        key = threads, caller if threads > 1 else 0
        with self._lock:
            if key not in self._open:
                # With an arena each, members could not reuse each other's scratch memory.
                arena = len(self._graphs) == 1
                self._open[key] = [
                    open_session(g, self.device, threads, arena) for g in self._graphs
                ]
            return self._open[key]

    def each[Result](
        self, run: Callable[[Sessions, Arrays], Result], windows: Sequence[Arrays]
    ) -> Iterator[Result]:
        """A call for each window, on a thread each if there are enough to keep all busy."""
        lengths = [len(next(iter(window.values()))) for window in windows]
        if self.threads == 1 or sum(lengths) < 2 * self.threads * max(lengths):
            yield from map(partial(run, self.sessions(self.threads)), windows)
            return
        with ThreadPoolExecutor(self.threads) as pool:
            # Closing this iterator, as Ctrl-C does, cancels the calls that have not begun.
            yield from pool.map(partial(run, self.sessions(1)), windows)


def _after_fork() -> None:
    for pool in _all_pools:
        pool.abandon_sessions()


_all_pools: WeakSet[SessionPool] = WeakSet()
if hasattr(os, "register_at_fork"):  # Windows cannot fork.
    os.register_at_fork(after_in_child=_after_fork)
