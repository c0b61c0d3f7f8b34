"""Programs whose output can be told in advance, since it may become a path or a script."""

import base64
import posixpath
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest

from oracle_tui.guard.calls import Call, Outcome, Output, absolute
from oracle_tui.guard.markers import UNKNOWN, regex_matches
from oracle_tui.guard.options import Options
from oracle_tui.guard.programs.files import ToOption
from oracle_tui.guard.words import unescape

_FORMAT = re.compile(r"%[-\d.]*[a-zA-Z]")


def echo(call: Call) -> str:
    args = call.args
    while args and re.fullmatch("-[neE]+", args[0]):
        args = args[1:]
    return unescape(" ".join(args)) + "\n"


def printf(args: list[str]) -> str:
    """The template is used again for as long as there are values left."""
    if args[:1] == ["--"]:
        args = args[1:]
    template, *values = args or [""]
    *before_slots, ending = map(unescape, _FORMAT.split(template))
    if not before_slots:
        return ending
    printed = []
    for start in range(0, len(values) or 1, len(before_slots)):
        batch = values[start : start + len(before_slots)]
        printed += [text + value for text, value in zip_longest(before_slots, batch, fillvalue="")]
        printed.append(ending)
    return "".join(printed)


def ls(call: Call) -> str:
    options = Options(call.args)
    if options.has("-d --directory"):
        return "\n".join(options.operands)
    folder, *more = options.operands or ["."]
    if more or options.has("-l"):
        return UNKNOWN
    names = [child.name for child in call.paths.inside(absolute(folder, call.cwd))]
    listed = [name for name in names if options.has("-a -A") or not name.startswith(".")]
    return "".join(f"{name}\n" for name in [*listed, UNKNOWN])


def passed_on(call: Call) -> str:
    """A filter that may let every line through."""
    return "".join(map(call.read, Options(call.args, "-n -k -t").operands or ["-"]))


def grep(call: Call) -> str:
    """The known lines of its input that it lets through."""
    options = Options(call.args, "-e")
    patterns = options.values("-e") or options.operands[:1]
    lines = [line for line in call.stdin.splitlines() if line != UNKNOWN]
    if not lines or options.has("-c -f -l -L -o -q -r -R"):
        return UNKNOWN
    is_extended = options.has("-E -P --extended-regexp") or call.name == "egrep"
    matches = partial(regex_matches, is_extended=is_extended, is_whole=options.has("-x"))
    is_inverted = options.has("-v --invert-match")
    kept = [line for line in lines if any(matches(p, line) for p in patterns) != is_inverted]
    return "".join(f"{line}\n" for line in [*kept, UNKNOWN])


def decoded(call: Call) -> str:
    if Options(call.args).has("-d -D --decode"):
        with suppress(ValueError):
            return base64.b64decode(call.stdin).decode()
    return UNKNOWN


def last_operand(call: Call) -> str:
    return (Options(call.args).operands or [UNKNOWN])[-1]


def dirname(call: Call) -> str:
    path = last_operand(call)
    return UNKNOWN if path.endswith(UNKNOWN) else posixpath.dirname(path.rstrip("/") or "/") or "."


def basename(call: Call) -> str:
    return posixpath.basename(last_operand(call).rstrip("/"))


def mktemp(call: Call) -> str:
    """It prints nothing if it fails, so that `"$made"/*` becomes `/*`."""
    options = Options(call.args, "-p --suffix")
    template = next(iter(options.operands), "XXX")
    folder = options.value("-p --tmpdir") or ""
    if not folder and (options.has("-t --tmpdir") or not options.operands):
        folder = "".join(call.lookup("TMPDIR") or []) or "/tmp"
    parent = posixpath.dirname(absolute(posixpath.join(folder, template), call.cwd))
    # GNU's wants three Xs. That of macOS takes any name.
    has_bad_name = sys.platform != "darwin" and not re.search(f"XXX[^/]*$|{UNKNOWN}", template)
    fails = UNKNOWN not in call.cwd and (has_bad_name or not call.paths.may_exist(parent))
    return "" if fails else f"/tmp/{UNKNOWN}"


def mkdir(call: Call) -> str:
    call.paths.note_named([name for path in call.args for name in path.split("/")])
    return ""


def sort(call: Call) -> list[Outcome]:
    return [*ToOption("-o --output")(call), Output(passed_on(call))]


def printenv(call: Call) -> list[Outcome]:
    return [call.running_shell(f'echo "${name}"') for name in call.args[:1]]


@dataclass(frozen=True)
class Prints:
    """A program that does nothing but print this."""

    text_for: Callable[[Call], str]

    def __call__(self, call: Call) -> list[Outcome]:
        return [Output(self.text_for(call))]
