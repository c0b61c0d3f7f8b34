"""The environment variables of whoever asked for the work in hand.

One worker serves many shells, each with its own proxy, display and API keys. It runs each request
and each job in its asker's environment. In every other process, that is the process's own.
"""

import os
from collections.abc import Mapping
from contextvars import ContextVar

Variables = Mapping[str, str]

_askers: ContextVar[Variables] = ContextVar("environment", default=os.environ)


def variables() -> Variables:
    return _askers.get()


def use(chosen: Variables) -> None:
    """Switch the current task, and the tasks and threads that it starts, to these variables."""
    _askers.set(chosen)


def which(program: str) -> str | None:
    import shutil

    return shutil.which(program, path=variables().get("PATH"))
