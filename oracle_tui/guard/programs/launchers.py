"""Programs that run other programs: wrappers, shells and xargs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from oracle_tui.guard.calls import UNKNOWN_FOLDER, Call, Nested, Outcome, Output, Program
from oracle_tui.guard.markers import UNKNOWN
from oracle_tui.guard.options import Options


@dataclass(frozen=True)
class Wrapper:
    """How to find the command among a wrapper's arguments. Each string lists options."""

    valued: str = ""
    own_operands: int = 0
    folder: str = ""
    shell_source: str = ""
    runs_nothing: str = ""
    joins_for_shell: bool = False

    def options(self, args: list[str]) -> Options:
        return Options(args, f"{self.valued} {self.folder} {self.shell_source}", in_order=True)

    def __call__(self, call: Call) -> Iterator[Outcome]:
        options = self.options(call.args)
        argv = options.operands[self.own_operands :]
        if self.own_operands and argv and argv[0].startswith("-"):  # `flock FILE -c ...`
            options = self.options(argv)
            argv = options.operands
        settings = []
        while argv and re.match(r"\w+=|-$", argv[0]):
            settings.append(argv.pop(0))
        variables = " ".join(word for word in settings if re.fullmatch(r"[\w=/.-]+", word))
        folder = options.value(self.folder)
        if options.has(self.runs_nothing):
            yield Output(" ".join(argv))
        elif sources := options.values(self.shell_source):
            yield call.running_shell(" ".join([*sources, *argv]), folder)
        elif not argv:
            yield call.running(["sh"] if options.has("-i -s") else [], folder)
        elif self.joins_for_shell:
            yield call.running_shell(" ".join(argv), folder)
        elif variables:  # A shell sets them for the command, as `env` would.
            yield call.running(["sh", "-c", f'{variables} "$@"', "sh", *argv], folder)
        else:
            yield call.running(argv, folder)


WRAPPERS = {
    # Keywords, which the grammar hands over as commands after a syntax error.
    **dict.fromkeys(("!", "{", "coproc", "do", "elif", "else", "if", "then", "while"), Wrapper()),
    **dict.fromkeys(("builtin", "busybox", "nohup", "setsid", "toybox", "unbuffer"), Wrapper()),
    **dict.fromkeys(("arch", "bunx", "chronic", "eatmydata", "fakeroot", "noglob"), Wrapper()),
    **dict.fromkeys(("lvm", "pnpx", "shx", "unshare", "xcrun"), Wrapper()),
    **dict.fromkeys(("gosu", "sg", "su-exec"), Wrapper(own_operands=1, shell_source="-c")),
    **dict.fromkeys(("run0", "wsl"), Wrapper("-d -u --user", folder="-D --cd --chdir")),
    "caffeinate": Wrapper("-t -w"),
    "chroot": Wrapper("--userspec", own_operands=1),
    "chrt": Wrapper(own_operands=1),
    "command": Wrapper(runs_nothing="-v -V"),
    "doas": Wrapper("-u -C"),
    "env": Wrapper("-u --unset -P", folder="-C --chdir", shell_source="-S --split-string"),
    "exec": Wrapper("-a"),
    "flock": Wrapper("-w -E --timeout", own_operands=1, shell_source="-c --command"),
    "ionice": Wrapper("-c -n --class --classdata"),
    "nice": Wrapper("-n --adjustment"),
    "nsenter": Wrapper("-t --target"),
    "npx": Wrapper("-p --package", shell_source="-c --call"),
    "pkexec": Wrapper("--user"),
    "runuser": Wrapper("-u --user", shell_source="-c --command"),
    "screen": Wrapper("-c -S -t -X"),
    "script": Wrapper(own_operands=1, shell_source="-c --command"),
    "stdbuf": Wrapper("-i -o -e"),
    "strace": Wrapper("-e -o -p -s -u"),
    "sudo": Wrapper(
        "-u -g -p -C -h -R -T -U --user --group --prompt", folder="-D --chdir", runs_nothing="-l"
    ),
    "systemd-run": Wrapper("-p -u --property --unit"),
    "taskset": Wrapper(own_operands=1),
    "time": Wrapper("-f -o --format --output"),
    "timeout": Wrapper("-k -s --kill-after --signal", own_operands=1),
    "watch": Wrapper("-n --interval", joins_for_shell=True),
}
XARGS_VALUED = "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs"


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
    source = Options(call.args, "-c -s --command --shell").value("-c --command")
    yield call.running(["sh"]) if source is None else call.running_shell(source)


def ssh(call: Call) -> Iterator[Outcome]:
    """Another machine's root, homes and disks matter as much as this one's."""
    valued = "-b -c -D -E -e -F -i -J -L -l -m -O -o -p -R -S -W -w"
    after_host = Options(call.args, valued, in_order=True).operands[1:]
    argv = Options(after_host, valued, in_order=True).operands
    yield call.running_shell(" ".join(argv) or "sh", UNKNOWN_FOLDER)


def runner(call: Call) -> Iterator[Outcome]:
    """`uv run`, `pnpm exec` and their like."""
    if call.args[:1] in (["run"], ["exec"], ["dlx"]):
        argv = Options(call.args[1:], "-n --name --with", in_order=True).operands
        yield call.running(argv[1:] if call.name == "direnv" else argv)  # direnv takes a folder.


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


PROGRAMS: dict[str, Program] = {
    **WRAPPERS,
    **dict.fromkeys(("sh", "ash", "bash", "csh", "dash", "fish", "ksh", "tcsh", "zsh"), shell),
    **dict.fromkeys(("bundle", "npm", "pipenv", "pnpm", "poetry", "uv", "yarn"), runner),
    **dict.fromkeys(("conda", "direnv", "mamba", "mise", "pdm", "pixi"), runner),
    **dict.fromkeys(("at", "batch"), lambda call: [call.running(["sh"])]),
    "cmake": cmake,
    "nix-shell": lambda call: map(call.running_shell, Options(call.args, "--run").values("--run")),
    "parallel": parallel,
    "ssh": ssh,
    "su": su,
    "tmux": tmux,
    "xargs": xargs,
}
