"""`zoo data`."""

from typing import Annotated

import typer

from zoo.core.errors import InputError, notices


def data(
    names: Annotated[
        list[str] | None,
        typer.Argument(help="Files or folders, such as cb513.", show_default="all"),
    ] = None,
) -> None:
    """Download the public data sets, check them and print their paths."""
    from zoo.data.sources import SOURCES, data_folder, fetch

    chosen = [] if names else list(SOURCES)
    for name in names or []:
        matches = [file for file in SOURCES if name in (file, file.partition("/")[0])]
        if not matches:
            known = ", ".join(dict.fromkeys(file.partition("/")[0] for file in SOURCES))
            raise InputError(f"no data set is called {name!r}; there are {known}")
        chosen += matches
    for file in chosen:
        if names or SOURCES[file]["url"] or (data_folder() / file).exists():
            print(fetch(file))
        else:
            notices.warning("%s has no public download; skipped", file)
