"""The programs that only read, and the options that would make them do more."""

import re
from itertools import pairwise

from oracle_tui.guard.markers import UNKNOWN, shown
from oracle_tui.guard.options import Options
from oracle_tui.guard.programs.find import RUNNERS, terms_of
from oracle_tui.guard.programs.launchers import XARGS_VALUED

UNKNOWN_WORDS = UNKNOWN * 2
"""An argument that may split into several. One that is only uncertain ends in `UNKNOWN`."""


class MayWrite(Exception):
    """Why a command may do more than read."""


# No argument makes these write or run anything.
HARMLESS = {
    *(":", "basename", "break", "cat", "cd", "cksum", "cmp", "column", "comm", "continue", "cut"),
    *("df", "diff", "dirname", "du", "echo", "egrep", "exit", "expand", "expr", "false", "fgrep"),
    *("fold", "free", "grep", "groups", "head", "hexdump", "id", "join", "jq", "ls", "md5sum"),
    *("nl", "nproc", "od", "paste", "pgrep", "printenv", "ps", "pwd", "readlink", "realpath"),
    *("rev", "seq", "sha1sum", "sha256sum", "sha512sum", "shasum", "sleep", "stat", "strings"),
    *("tac", "tail", "tr", "true", "type", "uname", "uptime", "wc", "which", "whoami", "zcat"),
}
# These read unless given one of the options listed.
READ_UNLESS = {
    "base64": "-o --output",
    "fd": "-x -X --exec --exec-batch",
    "fdfind": "-x -X --exec --exec-batch",
    "file": "-C --compile",
    "lsof": "-D",
    "rg": "--pre --hostname-bin",
    "sort": "-o --output --compress-program",
    "ss": "-D -K --diag --kill",
    "tree": "-o -R",
    "yq": "-i -s --inplace --in-place --split-exp-file --security-enable-system-operator",
}
# These read if their arguments, joined by spaces, match.
READ_IF = {
    "date": r"(-u ?)?(\+(?!.* [-\d]).*|-I\w*|-R)?",
    "docker": r"(ps|images|logs)( -[aq]| --tail[ =]\d+| \w[\w.-]*)*",
    "go": "version",
    "gzip": r"-(l|t|dc|cd)( [^-\s]\S*)+",
    "hostname": r"(-[fs])?",
    "npm": r"--version|(ls|list)( --depth=\d| [\w@][\w@/.-]*)*",
    **dict.fromkeys(("pip", "pip3"), r"--version|list|freeze|show( \w[\w.-]*)+"),
    "set": r"-[eux]+|-[eux]*o pipefail",
    "tar": r"-?[vzjJ]*t[vzjJ]*f [^-\s:]+[^\s:]*",
    "uniq": rf"(-[cdiu]+ ?)*([^-\s{UNKNOWN}][^\s{UNKNOWN}]*)?",
    "unzip": r"-[lp]( [^-\s]\S*)+",
    "xxd": rf"(-[lsc] ?\d+ ?|-p ?)*([^-\s{UNKNOWN}][^\s{UNKNOWN}]*)?",
    **dict.fromkeys(("cargo", "gcc", "node", "python", "python3", "rustc"), "--version"),
}
GIT_READERS = {
    *("blame", "cat-file", "check-ignore", "cherry", "count-objects", "describe", "diff"),
    *("diff-files", "diff-index", "diff-tree", "for-each-ref", "grep", "log", "ls-files"),
    *("ls-tree", "merge-base", "name-rev", "range-diff", "rev-list", "rev-parse", "shortlog"),
    *("show", "show-branch", "show-ref", "status", "version"),
}
_LISTING = r"( -[arvn]+| --(all|remotes|show-current|no-color|(sort|format)=\S+))*"
_FILTERED = (
    rf"{_LISTING}( (-l|--list|--(no-)?(contains|merged)|--points-at){_LISTING}( [^-\s]\S*)*)?"
)
# These git commands also change things, so only their listing forms pass.
GIT_READ_IF = {
    "branch": _FILTERED,
    "config": r"( --(global|local|show-origin))* (-l|--list|list|(--get\S*|get) \S+|\w+\.\S+)",
    "reflog": r"( (show|-).*)?",
    "remote": r"( -v| get-url \S+)?",
    "stash": r" (list|show)( .*)?",
    "submodule": r"( status)?",
    "symbolic-ref": r"( -q| --short)* [^-\s]\S*",
    "tag": _FILTERED,
    "worktree": r" list( --porcelain)?",
}
# How many of a wrapper's own arguments come before the command.
WRAPPERS = {"command": 0, "env": 0, "nice": 0, "time": 0, "timeout": 1}

# A sed script that only prints, deletes, quits or substitutes: no `w` or `e`, as command or flag.
_SED_TEXT = r"(?:[^/\\\n[]|\\.|\[[^]/\n[]+\])*"
_SED_ADDRESS = rf"(?:[\d$~+]+|/{_SED_TEXT}/I?)"
_SED_SUBSTITUTION = "|".join(
    f"s/{_SED_TEXT}/{_SED_TEXT}/".replace("/", delimiter) for delimiter in ("/", "#", r"\|")
)
_SED_SCRIPT = re.compile(
    rf"(?:[\s;{{}}]|(?:{_SED_ADDRESS}(?:,{_SED_ADDRESS})?!? ?)?"
    rf"(?:[{{pdqn=]|(?:{_SED_SUBSTITUTION})[gpI\d]*+))*+"
)
_GIT_DISPLAY_SETTING = re.compile(r"(color\.\w+|core\.quote[pP]ath)=\w+|core\.pager=cat")
_AWK_WRITES_OR_RUNS = re.compile(r"system|getline|@|print.*[>|]|\\\n", re.DOTALL)


def check_program(name: str, args: list[str]) -> None:
    """Raise `MayWrite` unless this call only reads, apart from its `launched_commands`."""
    if name in HARMLESS:
        return
    if name in WRAPPERS:
        reads = all(re.fullmatch(r"[\d.]+[sm]?", arg) for arg in args[: WRAPPERS[name]])
    elif name == "printf":
        reads = not "".join(args).startswith(("-", UNKNOWN))
    elif name in ("[", "[[", "test"):
        reads = _only_tests(name, args)
    elif not (name in READ_UNLESS or name in READ_IF or name in _OWN_CHECKS):
        raise MayWrite(f"{shown(name)} is not known to only read")
    elif any(re.match(f"(-[^=]*)?{UNKNOWN}", arg) for arg in args):
        raise MayWrite(f"an argument of {name} could turn out to be an option")
    elif name in READ_UNLESS:
        reads = not _given(args, READ_UNLESS[name])
    elif name in READ_IF:
        reads = bool(re.fullmatch(READ_IF[name], " ".join(args)))
    else:
        reads = _OWN_CHECKS[name](args)
    if not reads:
        raise MayWrite(f"with these arguments, {name} may write or run something")


def launched_commands(name: str, args: list[str]) -> list[list[str]]:
    """The commands that a wrapper, `find` or `xargs` runs in turn."""
    if name == "command" and args[:1] == ["-v"]:
        return []
    if name in WRAPPERS:
        return [args[WRAPPERS[name] :]]
    if name == "find":
        commands = [term[1:] for term in terms_of(args) if term[0] in RUNNERS]
        return [_filled(command, "{}", f"./{UNKNOWN}") for command in commands]
    if name == "xargs":
        options = Options(args, XARGS_VALUED, in_order=True)
        command = _filled(options.operands or ["echo"], options.value("-I") or UNKNOWN, UNKNOWN)
        return [[*command, UNKNOWN_WORDS]]
    return []


def _only_tests(name: str, args: list[str]) -> bool:
    """`-v`, and the numeric tests of `[[`, evaluate a subscript, which can hold a command."""
    if name == "[[":
        return not any(re.fullmatch("-v|-(eq|ne|[lg][te])", arg) for arg in args)
    return UNKNOWN_WORDS not in args and not any(
        (option == "-v" or UNKNOWN in option) and ("[" in operand or UNKNOWN in operand)
        for option, operand in pairwise(args)
    )


def _awk_reads(args: list[str]) -> bool:
    options = Options(args, "-F -v")
    script = "".join(options.operands[:1])
    is_harmless = UNKNOWN not in script and not _AWK_WRITES_OR_RUNS.search(script)
    return is_harmless and _has_only(options, "-[Fv]")


def _sed_reads(args: list[str]) -> bool:
    options = Options(args, "-e")
    scripts = options.values("-e") or options.operands[:1]
    is_harmless = all(UNKNOWN not in script and _SED_SCRIPT.fullmatch(script) for script in scripts)
    return is_harmless and _has_only(options, "-[enErsuz]|--quiet")


def _find_reads(args: list[str]) -> bool:
    # An `-exec` that was taken for another term's argument would have its command go unchecked.
    misses_command = len(launched_commands("find", args)) != sum(arg in RUNNERS for arg in args)
    return not misses_command and not any(re.match(r"-(delete|fprint|fls)", arg) for arg in args)


def _xargs_reads(args: list[str]) -> bool:
    return _has_only(Options(args, XARGS_VALUED, in_order=True), "-[0dnrILP]|--null")


def _git_reads(args: list[str]) -> bool:
    general = Options(args, "-C -c", in_order=True)
    verb, *rest = general.operands or ["version"]
    if not _has_only(general, "-[CcP]|--no-pager|--no-optional-locks|--version"):
        return False
    if not all(map(_GIT_DISPLAY_SETTING.fullmatch, general.values("-c"))):
        return False
    if _given(rest, "--output --ext-diff --open-files-in-pager --help"):
        return False
    if verb == "grep":
        return not _given(rest, "-O")
    if verb in GIT_READ_IF:
        joined = "".join(f" {arg}" for arg in rest)
        return UNKNOWN not in joined and bool(re.fullmatch(GIT_READ_IF[verb], joined))
    return verb in GIT_READERS


_OWN_CHECKS = {
    "awk": _awk_reads,
    "find": _find_reads,
    "git": _git_reads,
    "sed": _sed_reads,
    "xargs": _xargs_reads,
}


def _has_only(options: Options, allowed: str) -> bool:
    return all(re.fullmatch(allowed, name) for name, _ in options.given)


def _filled(argv: list[str], placeholder: str, value: str) -> list[str]:
    return [arg.replace(placeholder, value) for arg in argv]


def _given(args: list[str], names: str) -> bool:
    """Every argument is searched, since a `--` may be only the value of some option."""
    return Options([arg for arg in args if arg != "--"]).has(names)
