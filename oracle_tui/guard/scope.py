"""One shell's folder, variables and functions, and the builtins that change them."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from itertools import islice, zip_longest
from pathlib import Path
from typing import Self

from oracle_tui.guard.calls import Environment, absolute
from oracle_tui.guard.markers import UNKNOWN, plain, regex_matches
from oracle_tui.guard.options import Options
from oracle_tui.guard.programs.outputs import printf
from oracle_tui.guard.syntax import Step

NEWEST_VARIABLES = 50  # Searching all of them at each comparison would take quadratic time.

_DEFAULTS = {"0": "bash", "BASH": "bash", "SHELL": "bash", "IFS": " \t\n"}
_SET_BY_BASH = re.compile(r"\W.*|_|BASH.*|E?UID|PPID|S?RANDOM|SECONDS|HOSTNAME|OSTYPE|OPTARG")


@dataclass
class ShellScope:
    """pi runs each command in a new shell, so a variable set nowhere in sight is empty.

    A sourced file or `set -u` switches `unset_is_empty` off.
    """

    cwd: str
    variables: dict[str, list[str]] = field(default_factory=dict)
    exported: set[str] = field(default_factory=set)
    hidden_by_locals: dict[str, list[str] | None] | None = None
    """Inside a function, the values that come back when it returns."""
    functions: dict[str, Step] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)
    arguments: list[str] = field(default_factory=list)
    pushed_folders: tuple[str, ...] = ()
    unset_is_empty: bool = True
    globs_hidden_files: bool = False
    exports_all: bool = False
    sees_environment: bool = True

    def copy(self) -> Self:
        """The scope of a subshell."""
        return replace(
            self,
            variables=dict(self.variables),
            exported=set(self.exported),
            hidden_by_locals=None,
            functions=dict(self.functions),
        )

    def for_program(self, environment: Environment) -> Self:
        """The scope of another program, which gets only the variables that were exported."""
        child = self.copy()
        for name in self.variables:
            if not environment.inherits:
                del child.variables[name]
            elif not (self.exports_all or name in self.exported or self._is_inherited(name)):
                child.variables[name] = [_DEFAULTS.get(name, "")]
        child.sees_environment &= environment.inherits
        child.variables |= {name: [value] for name, value in environment.settings.items()}
        child.exported.update(environment.settings)
        return child

    def make_local(self, name: str) -> None:
        if self.hidden_by_locals is not None:
            self.hidden_by_locals.setdefault(name, self.variables.get(name))

    @contextmanager
    def in_function(self, arguments: list[str]) -> Iterator[None]:
        outer = self.arguments, self.hidden_by_locals
        hidden: dict[str, list[str] | None] = {}
        self.arguments, self.hidden_by_locals = arguments, hidden
        yield
        self.arguments, self.hidden_by_locals = outer
        for name, value in hidden.items():
            self.variables.pop(name, None)
            self.variables |= {} if value is None else {name: value}

    def lookup(self, name: str) -> list[str] | None:
        if name in self.variables:
            return self.variables[name]
        if name in ("@", "*"):
            return self.arguments
        if re.fullmatch(r"[1-9]\d{0,3}", name) and int(name) <= len(self.arguments):
            return [self.arguments[int(name) - 1]]
        if name in ("PWD", "HOME"):
            return [self.cwd if name == "PWD" else str(Path.home())]
        if name in _DEFAULTS:
            return [_DEFAULTS[name]]
        if self.sees_environment and name in os.environ and name != "OLDPWD":
            return [os.environ[name]]
        is_unknown = not self.unset_is_empty or name == "USER" or _SET_BY_BASH.fullmatch(name)
        return [UNKNOWN] if is_unknown else None

    def forget_tested(self, names: list[str]) -> None:
        """A command that tests a variable is taken to handle its being empty."""
        self.variables |= {name: [UNKNOWN] for name in names if not any(self.lookup(name) or [])}

    def forget_compared(self, value: str, pattern: str) -> None:
        """A command that singles out a value, as in `[ "$f" = .git ]`, is taken to skip it."""
        if pattern.strip("*") and fnmatchcase(value, pattern):
            for name, values in islice(reversed(self.variables.items()), NEWEST_VARIABLES):
                if any(held == value or held.endswith(f"/{value}") for held in values):
                    self.variables[name] = [UNKNOWN]

    def run_builtin(self, name: str, args: list[str], stdin: str) -> None:
        match plain(name):
            case "cd" | "pushd" | "popd":
                self._change_folder(name, args)
            case "[" | "[[" | "test":
                self._test(args)
            case "read":
                self._read(args, stdin)
            case "mapfile" | "readarray" if args:
                self.variables[args[-1]] = stdin.splitlines() or [UNKNOWN]
            case "printf" if args[:1] == ["-v"] and args[2:]:
                self.variables[args[1]] = [printf(args[2:])]
            case "getopts" | "let":
                self.unset_is_empty = False
            case "unset":
                self.variables |= {name: [""] for name in Options(args).operands}
            case "shift":
                self.arguments = self.arguments[1:]
            case "set":
                self._set(args)
            case "shopt" if "dotglob" in args:
                self.globs_hidden_files = "-s" in args
            case "alias":
                self.aliases |= dict(arg.split("=", 1) for arg in args if "=" in arg)

    def _is_inherited(self, name: str) -> bool:
        return name in ("HOME", "PWD") or (self.sees_environment and name in os.environ)

    def _test(self, args: list[str]) -> None:
        for left, operator, right in zip(args, args[1:], args[2:], strict=False):
            if operator in ("=", "==", "!="):
                self.forget_compared(left, plain(right))
            elif operator == "=~" and regex_matches(right, left, is_extended=True):
                self.forget_compared(left, left)

    def _read(self, args: list[str], stdin: str) -> None:
        names = Options(args, "-d -n -N -p -t -u").operands or ["REPLY"]
        words = stdin.partition("\n")[0].split(maxsplit=len(names) - 1)
        for name, word in zip_longest(names, words, fillvalue=UNKNOWN):
            self.variables[name] = [word]

    def _set(self, args: list[str]) -> None:
        options = Options(args, "-o", in_order=True)
        if options.has("-u") or "nounset" in args:
            self.unset_is_empty = False
        self.exports_all |= options.has("-a") or "allexport" in args
        if "--" in args:
            self.arguments = options.operands

    def _change_folder(self, builtin: str, args: list[str]) -> None:
        if builtin == "pushd":
            self.pushed_folders += (self.cwd,)
        if builtin != "popd":
            self._enter((Options(args).operands or self.lookup("HOME") or [""])[0])
        elif self.pushed_folders:
            self._enter(self.pushed_folders[-1])
            self.pushed_folders = self.pushed_folders[:-1]

    def _enter(self, folder: str) -> None:
        if folder == "-":
            folder = (self.lookup("OLDPWD") or [UNKNOWN])[0]
        self.variables["OLDPWD"] = [self.cwd]
        self.cwd = absolute(folder, self.cwd)
