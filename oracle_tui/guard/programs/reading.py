"""Tests of a program's arguments: with these, does it only read?"""

import re
from collections.abc import Callable
from itertools import pairwise

from oracle_tui.guard.markers import UNKNOWN
from oracle_tui.guard.options import Options
from oracle_tui.guard.programs.find import RUNNERS, terms_of
from oracle_tui.guard.programs.launchers import XARGS_VALUED

Reads = Callable[[list[str]], bool]

UNKNOWN_WORDS = UNKNOWN * 2
"""An argument that may split into several. One that is only uncertain ends in `UNKNOWN`."""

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


def always(args: list[str]) -> bool:
    return True


def with_certain_options(reads: Reads) -> Reads:
    """`reads`, provided that no argument could turn out to be an option."""
    return lambda args: not any(re.match(f"(-[^=]*)?{UNKNOWN}", a) for a in args) and reads(args)


def unless(options: str) -> Reads:
    return with_certain_options(lambda args: not _given(args, options))


def only(pattern: str) -> Reads:
    """It reads if its arguments, joined by spaces, match."""
    return with_certain_options(lambda args: bool(re.fullmatch(pattern, " ".join(args))))


def printf_reads(args: list[str]) -> bool:
    return not "".join(args).startswith(("-", UNKNOWN))


def timeout_reads(args: list[str]) -> bool:
    return all(re.fullmatch(r"[\d.]+[sm]?", arg) for arg in args[:1])


def commands_of_find(args: list[str]) -> list[list[str]]:
    commands = [term[1:] for term in terms_of(args) if term[0] in RUNNERS]
    return [_filled(command, "{}", f"./{UNKNOWN}") for command in commands]


def commands_of_xargs(args: list[str]) -> list[list[str]]:
    options = Options(args, XARGS_VALUED, in_order=True)
    command = _filled(options.operands or ["echo"], options.value("-I") or UNKNOWN, UNKNOWN)
    return [[*command, UNKNOWN_WORDS]]


def double_brackets_read(args: list[str]) -> bool:
    """Its numeric tests, like `-v`, evaluate a subscript, which can hold a command."""
    return not any(re.fullmatch("-v|-(eq|ne|[lg][te])", arg) for arg in args)


def brackets_read(args: list[str]) -> bool:
    """`-v` evaluates a subscript, which can hold a command."""
    return UNKNOWN_WORDS not in args and not any(
        (option == "-v" or UNKNOWN in option) and ("[" in operand or UNKNOWN in operand)
        for option, operand in pairwise(args)
    )


@with_certain_options
def awk_reads(args: list[str]) -> bool:
    options = Options(args, "-F -v")
    script = "".join(options.operands[:1])
    is_harmless = UNKNOWN not in script and not _AWK_WRITES_OR_RUNS.search(script)
    return is_harmless and _has_only(options, "-[Fv]")


@with_certain_options
def sed_reads(args: list[str]) -> bool:
    options = Options(args, "-e")
    scripts = options.values("-e") or options.operands[:1]
    is_harmless = all(UNKNOWN not in script and _SED_SCRIPT.fullmatch(script) for script in scripts)
    return is_harmless and _has_only(options, "-[enErsuz]|--quiet")


@with_certain_options
def find_reads(args: list[str]) -> bool:
    # An `-exec` that was taken for another term's argument would have its command go unchecked.
    misses_command = len(commands_of_find(args)) != sum(arg in RUNNERS for arg in args)
    return not misses_command and not any(re.match(r"-(delete|fprint|fls)", arg) for arg in args)


@with_certain_options
def xargs_reads(args: list[str]) -> bool:
    return _has_only(Options(args, XARGS_VALUED, in_order=True), "-[0dnrILP]|--null")


@with_certain_options
def git_reads(args: list[str]) -> bool:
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


def _has_only(options: Options, allowed: str) -> bool:
    return all(re.fullmatch(allowed, name) for name, _ in options.given)


def _filled(argv: list[str], placeholder: str, value: str) -> list[str]:
    return [arg.replace(placeholder, value) for arg in argv]


def _given(args: list[str], names: str) -> bool:
    """Every argument is searched, since a `--` may be only the value of some option."""
    return Options([arg for arg in args if arg != "--"]).has(names)
