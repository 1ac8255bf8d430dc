"""Runs the `scenekeep` program, and puts its result into words."""

import json
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

CONFLICT_HINT = "The input is this scene. Undo that edit here, or give both the same value, and send it again."


@dataclass
class Result:
    """What a conversion did, as lines for the artist."""

    changes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def convert(program: str, source: Path, destination: Path, *options: str) -> Result:
    """Converts between two absolute paths."""
    command = [program, "convert", str(source), str(destination), "--json", *options]
    try:
        process = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    except OSError as error:
        return Result(errors=[f"Can't run {program}: {error.strerror}. Set its path in the extension's preferences."])
    try:
        answer = json.loads(process.stdout)
        is_ok, problems = answer["ok"], answer["problems"]
    except (ValueError, KeyError, TypeError):
        said = process.stderr.decode(errors="replace").strip()
        return Result(errors=[f"{program} gave no answer. Check its path in the extension's preferences. {said}"])

    def with_severity(severity: str) -> list[str]:
        return [describe(problem) for problem in problems if problem["severity"] == severity]

    errors = with_severity("error") or ([] if is_ok else [f"{program} failed."])
    return Result(summarize(answer), with_severity("warning"), errors)


def describe(problem: dict[str, Any]) -> str:
    place = f"{problem['path']}: " if problem.get("path") else ""
    hint = CONFLICT_HINT if problem["code"] == "conflict" else problem.get("hint", "")
    return f"{place}{problem['message']}. {hint}".strip()


def summarize(answer: dict[str, Any]) -> list[str]:
    changes = answer.get("changes")
    if not changes:
        return []
    return [
        *(f"Added {entity}" for entity in changes["added"]),
        *(f"Changed {entity['id']}: {', '.join(entity['fields'])}" for entity in changes["changed"]),
        *(f"Removed {entity}" for entity in changes["removed"]),
        *(f"Wrote {Path(file).name}" for file in answer["files"][1:]),
    ]
