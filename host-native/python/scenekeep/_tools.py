"""Jobs that need no open document. Their paths start from the working folder, as in any Python function."""

import os
from pathlib import Path
from typing import Any, Unpack

from ._session import Session
from .protocol import AnnotatedCheckOutcome, CheckOptions, ConvertOptions, ConvertOutcome, PackOptions, PackOutcome, StrPath


def _absolute(options: Any) -> Any:
    given = {name: value for name, value in options.items() if value is not None}
    for name in given.keys() & {"source", "destination", "root"}:
        given[name] = Path(os.path.abspath(given[name]))
    for name in given.keys() & {"bases", "without"}:
        paths = [given[name]] if isinstance(given[name], str | os.PathLike) else given[name]
        given[name] = [Path(os.path.abspath(path)) for path in paths]
    return given


def check(source: StrPath | None = None, /, **options: Unpack[CheckOptions]) -> AnnotatedCheckOutcome:
    """Reports every problem of a project, a plan, a document or a model. It raises nothing for them: ask `ok`."""
    with Session() as session:
        return session.check(**_absolute({"source": source, **options}))


def convert(source: StrPath, destination: StrPath, /, **options: Unpack[ConvertOptions]) -> ConvertOutcome:
    """Converts a world, a prefab or a model to the format that `destination` names. With `target`, it is cooked."""
    with Session() as session:
        return session.convert(**_absolute({"source": source, "destination": destination, **options}))


def pack(source: StrPath, destination: StrPath, /, **options: Unpack[PackOptions]) -> PackOutcome:
    """Writes the files that ship as one package, or with `bases` as a patch."""
    with Session() as session:
        return session.pack(**_absolute({"source": source, "destination": destination, **options}))
