"""The one exception."""

from .protocol import Problem


class Error(Exception):
    """Work was refused or failed. `problems` has each cause, with its place and a way out."""

    def __init__(self, problems: list[Problem]) -> None:
        super().__init__(problems)
        self.problems = problems

    def __str__(self) -> str:
        errors = [problem for problem in self.problems if problem.severity == "error"]
        return "\n".join(_describe(problem) for problem in errors or self.problems)


def _describe(problem: Problem) -> str:
    place = ":".join(str(part) for part in (problem.path, problem.line, problem.column) if part)
    return f"{place}{': ' if place else ''}{problem.message} [{problem.code}] {problem.hint}"
