"""Finding the program that was installed with this module."""

import functools
import importlib.metadata
from pathlib import Path


@functools.cache
def find_program() -> str:
    """The PATH is not searched: it may lack the environment's scripts, or hold another release."""
    module_folder = Path(__file__).parent
    recorded = [Path(file.locate()) for file in importlib.metadata.files("scenekeep") or []]
    # `pip install --target` moves the scripts after it has recorded their place.
    moved = module_folder.parent.glob("bin/scenekeep*")
    for path in [*moved, *recorded]:
        if path.name in ("scenekeep", "scenekeep.exe") and path.is_file():
            return str(path.resolve())
    raise FileNotFoundError("The scenekeep program is missing from this installation. Install the wheel again.")
