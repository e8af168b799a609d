"""A progress bar with the time left, on a terminal only."""

import sys
from collections.abc import Callable
from types import TracebackType


class ResidueProgress:
    def __init__(self, total: Callable[[], int | None]) -> None:
        self._bar = None
        if sys.stderr.isatty():
            from rich import progress
            from rich.console import Console

            self._bar = progress.Progress(
                progress.BarColumn(),
                progress.TaskProgressColumn(),
                progress.TextColumn("{task.completed:,.0f} residues"),
                progress.TimeRemainingColumn(),
                console=Console(stderr=True),
                transient=True,
                redirect_stdout=False,
                speed_estimate_period=300,
            )
            self._task = self._bar.add_task("", total=total())

    def __enter__(self) -> "ResidueProgress":
        self.advance(0)
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.hide()

    def advance(self, residues: int) -> None:
        if self._bar:
            self._bar.start()
            self._bar.advance(self._task, residues)

    def skip(self, residues: int) -> None:
        """Count residues as done without letting them into the estimate of speed."""
        if self._bar:
            self._bar.reset(self._task, completed=residues)

    def hide(self) -> None:
        """Clear the line until the next advance, for results that go to the same terminal."""
        if self._bar and self._bar.live.is_started:
            self._bar.stop()
