"""Checks, cooks, packs and edits a 3D project. The `scenekeep` program, which comes with this module, does the work."""

from ._errors import Error
from ._session import Session
from ._tools import check, convert, pack
from .protocol import Problem

__all__ = ["Error", "Problem", "Session", "check", "convert", "pack"]
