"""A table on disk with some rows for each sequence, which grows and is read by memory map."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
from filelock import FileLock

from zoo.artifacts.manifest import checksum

_TYPE = np.dtype("<f2")
_CHUNK = 200
"""The sequences that are worked out under one lock. A kill loses none that is finished."""


class RowStore:
    """`rows.bin` holds the rows end to end, and `index.txt` each sequence's checksum and span.

    A line enters the index only once its rows are written, so a kill leaves nothing half stored.
    """

    def __init__(self, folder: Path, width: int) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._rows, self._index, self._width = folder / "rows.bin", folder / "index.txt", width
        self._lock = FileLock(folder / "lock")
        self._spans: dict[str, slice] = {}
        self._read_index()

    def missing(self, sequences: Iterable[str]) -> list[str]:
        """The distinct sequences that have no rows yet."""
        return [own for own in dict.fromkeys(sequences) if _key(own) not in self._spans]

    def fill(
        self, sequences: Sequence[str], compute: Callable[[list[str]], Iterable[np.ndarray]]
    ) -> None:
        """Add the rows that `compute` gives for those that are missing, in the order given."""
        for start in range(0, len(sequences), _CHUNK):
            if self.missing(chunk := sequences[start : start + _CHUNK]):
                with self._lock:
                    self._read_index()  # Another run may have added some.
                    if missing := self.missing(chunk):
                        self._append(zip(missing, compute(missing), strict=True))

    def span(self, sequence: str) -> slice:
        """Where its rows are in `table`."""
        return self._spans[_key(sequence)]

    def table(self) -> np.ndarray:
        """All rows, as read-only float16."""
        return np.asarray(np.memmap(self._rows, _TYPE, "r", shape=(self._end, self._width)))

    def _read_index(self) -> None:
        lines = self._index.read_text().split("\n")[:-1] if self._index.exists() else []
        self._spans = {key: slice(int(a), int(b)) for key, a, b in map(str.split, lines)}
        self._end = max((span.stop for span in self._spans.values()), default=0)
        self._index_bytes = sum(len(line) + 1 for line in lines)

    def _append(self, results: Iterable[tuple[str, np.ndarray]]) -> None:
        with self._rows.open("ab") as rows, self._index.open("ab") as index:
            rows.truncate(self._end * self._width * _TYPE.itemsize)
            index.truncate(self._index_bytes)
            for sequence, own in results:
                rows.write(own.astype(_TYPE).tobytes())
                rows.flush()
                span = self._spans[_key(sequence)] = slice(self._end, self._end + len(own))
                index.write(f"{_key(sequence)} {span.start} {span.stop}\n".encode())
                index.flush()
                self._end = span.stop


def _key(sequence: str) -> str:
    return checksum(sequence.encode())[:32]
