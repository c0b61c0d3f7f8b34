"""Programs whose output can be told in advance, since it may become a path or a script."""

import base64
import posixpath
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import zip_longest

from oracle_tui.guard.calls import Call, Outcome, Output, Program, absolute
from oracle_tui.guard.markers import UNKNOWN
from oracle_tui.guard.options import Options
from oracle_tui.guard.programs.files import ToOption
from oracle_tui.guard.programs.regex import regex_matches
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


def _last_operand(call: Call) -> str:
    return (Options(call.args).operands or [UNKNOWN])[-1]


def _dirname(call: Call) -> str:
    path = _last_operand(call)
    return UNKNOWN if path.endswith(UNKNOWN) else posixpath.dirname(path.rstrip("/") or "/") or "."


def _prints(printer: Callable[[Call], str], call: Call) -> list[Outcome]:
    return [Output(printer(call))]


_PRINTERS: dict[str, Callable[[Call], str]] = {
    **dict.fromkeys(("cat", "head", "tac", "tail", "uniq"), passed_on),
    **dict.fromkeys((":", "cd", "mkdir", "set", "true"), lambda _: ""),
    **dict.fromkeys(("readlink", "realpath"), lambda call: absolute(_last_operand(call), call.cwd)),
    "base64": decoded,
    "dirname": _dirname,
    "echo": echo,
    **dict.fromkeys(("egrep", "fgrep", "grep"), grep),
    "basename": lambda call: posixpath.basename(_last_operand(call).rstrip("/")),
    "ls": ls,
    "mktemp": lambda _: f"/tmp/{UNKNOWN}",
    "printf": lambda call: printf(call.args),
    "pwd": lambda call: call.cwd,
    "rev": lambda call: "\n".join(line[::-1] for line in call.stdin.splitlines()),
    "tr": lambda call: call.stdin if call.args[:1] == ["\\n"] else UNKNOWN,
    "which": _last_operand,
}

PROGRAMS: dict[str, Program] = {
    **{name: partial(_prints, printer) for name, printer in _PRINTERS.items()},
    "sort": lambda call: [*ToOption("-o --output")(call), Output(passed_on(call))],
    "printenv": lambda call: [call.running_shell(f'echo "${name}"') for name in call.args[:1]],
}
