"""Programs that run other programs: wrappers, shells and xargs."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from oracle_tui.guard.calls import (
    REMOTE_HOME,
    UNKNOWN_FOLDER,
    Call,
    Environment,
    Nested,
    Outcome,
    Output,
    absolute,
)
from oracle_tui.guard.markers import UNKNOWN
from oracle_tui.guard.options import Options

XARGS_VALUED = "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs"
_BEFORE_SOURCE = re.compile(r"-c|-{0,2}(call|cmd|command|exec|execute|run|shell)")


@dataclass(frozen=True)
class Wrapper:
    """How to find the command among a wrapper's arguments. Each string lists options."""

    valued: str = ""
    own_operands: int = 0
    folder: str = ""
    shell_source: str = ""
    runs_nothing: str = ""
    joins_for_shell: bool = False
    clears_environment: bool = False

    def __call__(self, call: Call) -> Iterator[Outcome]:
        valued = f"{self.valued} {self.folder} {self.shell_source}"
        options = Options(call.args, valued, in_order=True)
        argv = options.operands[self.own_operands :]
        inherits = options.has("-E --preserve-env") or not self.clears_environment
        inherits &= not (options.has("-i --ignore-environment") or argv[:1] == ["-"])
        settings = dict.fromkeys(options.values("--unset"), "")
        while argv and re.match(r"\w+=|-$", argv[0]):
            name, _, settings[name] = argv.pop(0).partition("=")
        if options.has(self.runs_nothing):
            yield Output(" ".join(argv))
            return
        if (sources := options.values(self.shell_source)) or (argv and self.joins_for_shell):
            argv = ["sh", "-c", " ".join([*sources, *argv])]
        elif not argv and options.has("-i -s"):
            argv = ["sh"]
        environment = Environment(settings, inherits) if settings or not inherits else None
        yield call.running(argv, options.value(self.folder), environment)


def wrapped_command(call: Call, is_program: Callable[[str], bool]) -> Iterator[Outcome]:
    """What an unknown program may run: the rest of its arguments, or one that holds a command."""
    for position, (before, arg) in enumerate(pairwise(call.argv), start=1):
        if " " in arg and _BEFORE_SOURCE.fullmatch(before):
            yield call.running_shell(arg)
        elif is_program(arg) or absolute(arg, call.cwd) in call.written:
            yield call.running(call.argv[position:])
            return


def shell(call: Call) -> Iterator[Outcome]:
    args = [re.sub(r"^\+(?=[a-zA-Z]+$)", "-", arg) for arg in call.args]
    options = Options(args, "-o -O --rcfile --init-file", in_order=True)
    first, *rest = options.operands or ["-"]
    if options.has("-n"):
        return
    if options.has("-c"):
        yield Nested(first, rest)
    elif options.has("-s"):
        yield Nested("", [UNKNOWN, *options.operands], file="-")
    else:
        yield Nested("", [first, *rest], file=first)


def su(call: Call) -> Iterator[Outcome]:
    options = Options(call.args, "-c -s --command --shell")
    source = options.value("-c --command")
    is_login = options.has("-l --login") or "-" in options.operands
    argv = ["sh"] if source is None else ["sh", "-c", source]
    yield call.running(argv, environment=Environment({}, inherits=not is_login))


def ssh(call: Call) -> Iterator[Outcome]:
    """Another machine's root, homes and disks matter as much as this one's."""
    valued = "-b -c -D -E -e -F -i -J -L -l -m -O -o -p -R -S -W -w"
    after_host = Options(call.args, valued, in_order=True).operands[1:]
    argv = Options(after_host, valued, in_order=True).operands
    login = Environment({"HOME": REMOTE_HOME}, inherits=False)
    yield call.running(["sh", "-c", " ".join(argv) or "sh"], REMOTE_HOME, login)


def tmux(call: Call) -> Iterator[Outcome]:
    verb, *args = Options(call.args, "-f -L -S", in_order=True).operands or [""]
    options = Options(args, "-c -e -F -n -s -t -x -y", in_order=True)
    if verb.startswith("send"):  # The pane may be in any folder, and have any variables.
        typed = re.sub(r" (Enter|C-m)\b", "\n", " ".join(options.operands))
        yield call.running_shell(f"set -u; {typed}", UNKNOWN_FOLDER)
    elif verb.startswith(("new", "split", "respawn", "run")):
        yield call.running_shell(" ".join(options.operands), options.value("-c"))


def cmake(call: Call) -> Iterator[Outcome]:
    """`cmake -E` has its own versions of the file commands."""
    match call.args:
        case ["-E", "remove_directory", *paths]:
            yield call.running(["rm", "-r", *paths])
        case ["-E", *argv]:
            yield call.running(argv)


def xargs(call: Call) -> Iterator[Outcome]:
    options = Options(call.args, XARGS_VALUED, in_order=True)
    placeholder = options.value("-I -J") or ("{}" if options.has("-i --replace") else "")
    items = re.findall(r"[^\n\0]+" if placeholder else r"""[^\s\0'"]+""", call.stdin)
    yield from for_each(call, options.operands or ["echo"], placeholder, items)


def parallel(call: Call) -> Iterator[Outcome]:
    operands = Options(call.args, "-j -n --jobs", in_order=True).operands
    command, separator, items = " ".join(operands).partition(":::")
    argv = ["sh", "-c", command if "{}" in command else f"{command} {{}}"]
    yield from for_each(call, argv, "{}", (items if separator else call.stdin).split())


def for_each(call: Call, argv: list[str], placeholder: str, items: list[str]) -> Iterator[Call]:
    """Run `argv` with each item in place of the placeholder, or with all of them at its end."""
    call, items = replace(call, stdin=""), items or [UNKNOWN]
    if not placeholder:
        yield call.running([*argv, *items])
        return
    for item in items:
        yield call.running([arg.replace(placeholder, item) for arg in argv])
