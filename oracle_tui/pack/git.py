"""Running git so that it only reads, and no repository's config can make it start a program."""

import os
import re
import subprocess
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from oracle_tui.errors import OracleError
from oracle_tui.temporary import temporary_folder
from oracle_tui.text import one_line

OLDEST_GIT = (2, 31)

_SAFE_SETTINGS = ("core.fsmonitor=", "log.showSignature=false")
# No transport at all, so a partial clone fetches nothing. Unlike a setting, config cannot undo it.
_OFFLINE = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1"}
_BUFFERED = {"GIT_FLUSH": "0"}  # Or `check-attr` makes a system call for every path.
_IN_ENGLISH = {"LC_ALL": "C", "LANGUAGE": ""}  # One warning is read.
_UNREADABLE = re.compile(rb"^warning: could not open directory '(.*)': ", re.MULTILINE)
_NO_CONFIG = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


class Git:
    def __init__(self, folder: Path, options: Sequence[str], **environment: str) -> None:
        self.folder = folder
        self.skipped_filters: set[str] = set()
        """The filters that the repository's own config defines, which are never run."""
        self.unreadable: set[str] = set()
        """The folders that git has failed to look into."""
        self._command = ["git", "--no-optional-locks", *_as_options(_SAFE_SETTINGS), *options]
        # A git hook that calls us exports GIT_DIR and the like, which name some other repository.
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("GIT_") or name.startswith("GIT_CONFIG_")
        }
        self._environment = inherited | _OFFLINE | _BUFFERED | _IN_ENGLISH | environment

    def start(self, *arguments: str, stdout: int | IO[bytes]) -> "subprocess.Popen[bytes]":
        try:
            return subprocess.Popen(
                [*self._command, *arguments],
                cwd=self.folder,
                env=self._environment,
                stdin=subprocess.PIPE,
                stdout=stdout,
                stderr=subprocess.PIPE,
            )
        except FileNotFoundError as error:
            if error.filename != "git":
                raise
            raise OracleError(
                "local_dependency_missing", "git is not installed.", "Install it, then try again."
            ) from None

    def finish(self, process: "subprocess.Popen[bytes]", stdin: bytes | None = None) -> bytes:
        """Wait for a started command, and give its output."""
        output, complaint = process.communicate(stdin)
        # Status 1 is how git says "no such ref" or "no match".
        if process.returncode not in (0, 1):
            _check_version()
            raise OracleError(
                "git_failed",
                f"git failed in {self.folder}: {one_line(os.fsdecode(complaint), 300)}",
                "Check that `git status` works there and that the disk has room.",
            )
        self.unreadable.update(map(os.fsdecode, _UNREADABLE.findall(complaint)))
        return output

    def output(self, *arguments: str, stdin: str = "") -> bytes:
        return self.finish(self.start(*arguments, stdout=subprocess.PIPE), os.fsencode(stdin))

    def text(self, *arguments: str, stdin: str = "") -> str:
        return os.fsdecode(self.output(*arguments, stdin=stdin)).removesuffix("\n")

    def fields(self, verb: str, *arguments: str) -> list[str]:
        """The output of a command that takes `-z`."""
        return self.text(verb, "-z", *arguments).split("\0")[:-1]

    def filters(self, paths: Collection[str]) -> dict[str, str]:
        """The value of each path's `filter` attribute."""
        asked = "\0".join([*paths, ""])
        fields = self.text("check-attr", "-z", "--stdin", "filter", stdin=asked).split("\0")
        return dict(zip(fields[:-1:3], fields[2::3], strict=True))


def repository(folder: Path) -> Git:
    """The repository whose top level is `folder`."""
    options = ["--work-tree=."]
    ceiling = {"GIT_CEILING_DIRECTORIES": str(folder.parent)}
    listed = Git(folder, options, **ceiling).fields("config", "--show-scope", "--name-only", "-l")
    # Comparing a file runs its filter. The user's own, such as LFS, stay; the repository's do not.
    own = [
        name
        for scope, name in zip(listed[::2], listed[1::2], strict=True)
        if scope in ("local", "worktree") and name.startswith("filter.")
    ]
    options += [f"--config-env={name}=ORACLE_TUI_EMPTY" for name in own]
    git = Git(folder, options, ORACLE_TUI_EMPTY="", **ceiling)
    git.skipped_filters = {name.removeprefix("filter.").rpartition(".")[0] for name in own}
    return git


@contextmanager
def scratch_repository(work_tree: Path | None = None) -> Iterator[Git]:
    """An empty repository: around a plain folder, or bare and without the user's config."""
    with temporary_folder() as folder:
        settings = ("core.attributesFile=", "core.quotePath=false", "core.compression=0")
        bare = Git(folder, [f"--git-dir={folder}", *_as_options(settings)], **_NO_CONFIG)
        bare.text("init", "--quiet", "--bare", "--template=")
        yield Git(work_tree, [f"--git-dir={folder}", "--work-tree=."]) if work_tree else bare


def _check_version() -> None:
    """Asked only after a failure, since an old git's complaint names just an unknown option."""
    said = subprocess.run(["git", "version"], capture_output=True, text=True).stdout.strip()
    version = tuple(map(int, re.findall(r"\d+", said)))
    if version and version < OLDEST_GIT:
        raise OracleError(
            "local_dependency_missing",
            "Packing needs git {}.{} or later, and this is {}.".format(*OLDEST_GIT, said),
            "Upgrade git, then try again.",
        )


def _as_options(settings: Sequence[str]) -> list[str]:
    return [word for setting in settings for word in ("-c", setting)]
