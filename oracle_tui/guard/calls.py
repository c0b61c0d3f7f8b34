"""One call of a program, and its possible outcomes: an effect, output, or another call."""

import posixpath
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import Enum
from typing import TYPE_CHECKING, NamedTuple, Self

from oracle_tui.guard.markers import UNKNOWN

if TYPE_CHECKING:
    from oracle_tui.guard.path_check import PathCheck

FORK_BOMB = "start processes without end (a fork bomb)"
UNKNOWN_FOLDER = f"/{UNKNOWN}" * 8  # Deep, so that `..` does not lead from here to the root.
REMOTE_HOME = f"/home/{UNKNOWN}"


class Catastrophe(Exception):
    """A reason to block the command. Its text completes the sentence "It would ..."."""


class TooComplex(Exception):
    """The command is past the limits of what is followed."""


class Harm(Enum):
    DELETE = "delete"
    MOVE = "move away"
    OVERWRITE = "overwrite"
    EDIT = "change"
    PERMISSIONS = "change the owner or permissions of"
    LOCK = "lock you out of"


class Effect(NamedTuple):
    harm: Harm
    path: str
    recursive: bool = False


class Discard(NamedTuple):
    """Uncommitted work at or below `path` may be lost. That is no reason to block."""

    path: str
    deletes: bool = True
    """Whether any file may go. If not, git discards only the changes that it sees."""


class Output(NamedTuple):
    text: str


class Environment(NamedTuple):
    """How a launcher changes the variables of what it starts."""

    settings: dict[str, str]
    inherits: bool = True


@dataclass(frozen=True)
class Call:
    argv: list[str]
    cwd: str
    stdin: str
    paths: "PathCheck"
    written: dict[str, str]
    """The text of the files that this very command has written."""
    lookup: Callable[[str], list[str] | None]
    environment: Environment | None = None

    @property
    def name(self) -> str:
        return posixpath.basename(self.argv[0]).lower()

    @property
    def args(self) -> list[str]:
        return self.argv[1:]

    def read(self, file: str) -> str:
        if file in ("-", "/dev/stdin"):
            return self.stdin
        return self.written.get(absolute(file, self.cwd), UNKNOWN)

    def running(
        self, argv: list[str], folder: str | None = None, environment: Environment | None = None
    ) -> Self:
        """The call that this one starts, in `folder` if given."""
        cwd = absolute(folder or ".", self.cwd)
        return replace(self, argv=argv, cwd=cwd, environment=environment)

    def running_shell(self, source: str, folder: str | None = None) -> Self:
        return self.running(["sh", "-c", source], folder)


class Nested(NamedTuple):
    """Source that a new shell runs: given as text, or else the content of `file`."""

    source: str
    arguments: list[str]
    file: str = ""


Outcome = Effect | Discard | Output | Call | Nested
Behaviour = Callable[[Call], Iterable[Outcome]]


def absolute(path: str, cwd: str) -> str:
    joined = posixpath.join(UNKNOWN_FOLDER if path.startswith(UNKNOWN) else cwd, path)
    return posixpath.normpath("/" + joined.lstrip("/"))
