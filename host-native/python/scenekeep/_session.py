"""A running `scenekeep serve`, and the live protocol spoken with it."""

import contextlib
import itertools
import json
import os
import subprocess
import threading
import weakref
from collections.abc import Callable, Mapping
from typing import Any, Self, TypeVar

from ._errors import Error
from ._json import camel_case, decode, encode
from ._program import find_program
from .protocol import Methods, Outcome, RevisedOutcome, StrPath

T = TypeVar("T")


class Session(Methods):
    """A project, with a document open if `target` is one. It has every method of the protocol, and the claim to edit.

    Edits are saved by themselves unless `autosave` is off. `on_notification` gets each notification's method and
    parameters, during the next request. Use it in a `with` block, or call `end`.
    """

    def __init__(
        self,
        target: StrPath = ".",
        *,
        autosave: bool = True,
        on_notification: Callable[[str, dict[str, Any]], None] | None = None,
    ) -> None:
        command = [find_program(), "serve", "--json", *([] if autosave else ["--no-autosave"]), "--", os.fspath(target)]
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            # Ctrl-C is Python's to handle: it cancels a request, and the session lives on.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        _sessions.add(self)
        self._end = weakref.finalize(self, _end, self._process)
        self._on_notification = on_notification
        self._ids = itertools.count(1)
        self._lock = threading.Lock()
        self._claim: str | None = None
        self.hello(2, name="Python")
        self.claim()

    def change(self, *changes: Mapping[str, Any], label: str = "Edit") -> RevisedOutcome:
        """Applies an envelope's `changes` as one edit. Their paths start from the opened document's folder."""
        return self.edit({"protocol": "scenekeep.edit", "version": 1, "operation": "edit", "label": label, "changes": changes})

    def end(self) -> None:
        """Lets autosave save, and ends the program. If anything is unsaved even then, the `Error` says where it was kept."""
        self._end()

    def _disown(self) -> None:
        """In a forked child. The program ends when its input does, so the child must not hold that open."""
        if self._end.detach() and self._process.stdin:
            with open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), self._process.stdin.fileno())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.end()

    def _call(self, method: str, result: type[T], params: Mapping[str, Any]) -> T:
        members = {camel_case(name): value for name, value in params.items() if value is not None}
        notifications: list[dict[str, Any]] = []
        with self._lock:
            if not self._end.alive:
                raise ValueError("the session has ended")
            request_id = next(self._ids)
            try:
                self._send({"id": request_id, "method": method, "params": {"claim": self._claim, **members}})
                while (message := self._receive()).get("id", 0) not in (request_id, None):
                    notifications.append(message)
            except KeyboardInterrupt:
                self._send({"method": "cancel", "params": {"id": request_id}})
                raise
            if method in ("claim", "release") and "result" in message:
                self._claim = message["result"].get("claim")
        for notification in notifications:
            if self._on_notification and "id" not in notification:
                self._on_notification(notification["method"], notification["params"])
        if "error" in message:
            raise Error(decode(Outcome, message["error"]["data"]).problems)
        decoded: T = decode(result, message["result"])
        return decoded

    def _send(self, message: Mapping[str, Any]) -> None:
        assert self._process.stdin
        line = json.dumps({"jsonrpc": "2.0", **message}, default=encode, allow_nan=False) + "\n"
        # If the program has ended, reading will say why.
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.write(line.encode())
            self._process.stdin.flush()

    def _receive(self) -> dict[str, Any]:
        assert self._process.stdout
        line = self._process.stdout.readline()
        if not line.endswith(b"\n"):
            self._end()
            raise ConnectionError("scenekeep was told to end before it had answered")
        message: dict[str, Any] = json.loads(line)
        return message


_sessions: weakref.WeakSet[Session] = weakref.WeakSet()


def _disown_sessions() -> None:
    for session in _sessions:
        session._disown()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_sessions)


def _end(process: subprocess.Popen[bytes]) -> None:
    assert process.stdin
    with contextlib.suppress(BrokenPipeError):
        process.stdin.close()
    process.stdin = None
    _, printed = process.communicate()
    if process.returncode == 0:
        return
    if not printed.startswith(b"{"):
        raise ConnectionError(f"scenekeep ended with status {process.returncode}. {printed.decode(errors='replace')}")
    raise Error(decode(Outcome, json.loads(printed)).problems)
