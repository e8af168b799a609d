"""From chunks of proteins to predictions, on the workers of a Dask cluster."""

import weakref
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from distributed import Client, Future, KilledWorker
from distributed.comm import CommClosedError

from zoo.artifacts.registry import Selection
from zoo.core.errors import ZooError, notices
from zoo.core.protein import Protein
from zoo.io.write.notebook import Prediction
from zoo.runtime.batching import chunk_residues
from zoo.runtime.engine import Progress, Settings, no_progress
from zoo.runtime.predictor import Request, load_again

_CONNECT_SECONDS = 15
_LOST = "the connection to the Dask scheduler was lost"


class ClusterPredictor:
    device = "cluster"

    def __init__(self, cluster: object, selection: Selection, settings: Settings) -> None:
        """`cluster` is a scheduler's address, a Dask cluster or a client."""
        self._request = Request.of(selection, settings)
        self._selection = selection
        self.chunk_residues = chunk_residues(selection.parameters, settings.threads) // 3
        if isinstance(cluster, Client):
            self._client = cluster
            return
        try:
            self._client = Client(cluster, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ZooError(f"no Dask scheduler answers at {cluster}: {error}") from error
        weakref.finalize(self, self._client.close)

    def __reduce__(self) -> tuple[Any, ...]:
        address = self._client.scheduler.address
        return ClusterPredictor, (address, self._selection, self._request.settings)

    def predict(self, chunks: Iterable[list[Protein]], progress: Progress) -> Iterator[Prediction]:
        """Two chunks are under way for each worker thread, which bounds this process's memory."""
        waiting: deque[Future] = deque()
        if not self._worker_threads():
            notices.warning("waiting for the cluster's first worker")
        try:
            for chunk in chunks:
                with _talking_to_the_scheduler():
                    # The proteins travel inside the task, so the scheduler can rerun a lost one.
                    task = self._client.submit(_predict, self._request, _Whole(chunk), pure=False)
                waiting.append(task)
                while len(waiting) >= 2 * max(1, self._worker_threads()):
                    yield from _results(waiting.popleft(), progress)
            while waiting:
                yield from _results(waiting.popleft(), progress)
        finally:
            waiting.clear()  # Dask cancels a task whose future is gone.

    def _worker_threads(self) -> int:
        with _talking_to_the_scheduler():
            return sum(self._client.nthreads().values())


@contextmanager
def _talking_to_the_scheduler() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # By how far it has got with reconnecting, Dask fails in many ways.
        raise ZooError(_LOST) from error


class _Whole:
    """Keeps Dask from searching a chunk for keys of other tasks."""

    def __init__(self, proteins: list[Protein]) -> None:
        self.proteins = proteins


def _results(future: Future, progress: Progress) -> list[Prediction]:
    try:
        predictions = future.result()
    except KilledWorker as error:
        raise ZooError(
            "several workers died on the same proteins; are they out of memory?"
        ) from error
    except (CancelledError, CommClosedError) as error:
        raise ZooError(_LOST) from error
    progress(sum(len(prediction.sequence) for prediction in predictions))
    return predictions


def _predict(request: Request, chunk: _Whole) -> list[Prediction]:
    return list(load_again(request).predict([chunk.proteins], no_progress))
