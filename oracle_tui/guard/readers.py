"""The programs that only read, and the options that would make them do more."""

import re
from operator import and_

from oracle_tui.guard.markers import UNKNOWN, shown
from oracle_tui.guard.options import Options
from oracle_tui.guard.programs.find import RUNNERS, terms_of
from oracle_tui.guard.programs.launchers import XARGS_VALUED

UNKNOWN_WORDS = UNKNOWN * 2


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

_SED_TEXT = r"(?:[^/\\\n[]|\\.|\[[^]/\n[]+\])*"
_SED_ADDRESS = rf"(?:[\d$~+]+|/{_SED_TEXT}/I?)"
_SED_SUBSTITUTION = "|".join(
    f"s/{_SED_TEXT}/{_SED_TEXT}/".replace("/", d) for d in ("/", "#", r"\|")
)
_SED_SCRIPT = re.compile(
    rf"(?:[\s;{{}}]|(?:{_SED_ADDRESS}(?:,{_SED_ADDRESS})?!? ?)?"
    rf"(?:[{{pdqn=]|(?:{_SED_SUBSTITUTION})[gpI\d]*+))*+"
)
_GIT_DISPLAY_SETTING = re.compile(r"(color\.\w+|core\.quote[pP]ath)=\w+|core\.pager=cat")
_AWK_ACTS = re.compile(r"system|getline|@|print.*[>|]|\\\n", re.DOTALL)


def launched_by_reader(name: str, args: list[str]) -> list[list[str]]:
    """The commands that this call runs in turn. Raises `MayWrite` unless it only reads.

    `UNKNOWN` ends an argument that is not certain, and `UNKNOWN_WORDS` is one that may split.
    """
    if name in HARMLESS or (name == "command" and args[:1] == ["-v"]):
        return []
    launched = []
    if name in WRAPPERS:
        own, launched = args[: WRAPPERS[name]], [args[WRAPPERS[name] :]]
        reads = all(re.fullmatch(r"[\d.]+[sm]?", arg) for arg in own)
    elif name == "printf":
        reads = not "".join(args).startswith(("-", UNKNOWN))
    elif name in ("[", "[[", "test"):
        reads = _only_tests(name, args)
    elif name not in (*READ_UNLESS, *READ_IF, "awk", "find", "git", "sed", "xargs"):
        raise MayWrite(f"{shown(name)} is not known to only read")
    elif any(re.match(f"(-[^=]*)?{UNKNOWN}", arg) for arg in args):
        raise MayWrite(f"an argument of {name} could turn out to be an option")
    elif name == "find":
        runs = [term[1:] for term in terms_of(args) if term[0] in RUNNERS]
        launched = [_filled(command, "{}", f"./{UNKNOWN}") for command in runs]
        reads = len(runs) == sum(arg in RUNNERS for arg in args)
        reads &= not any(re.match(r"-(delete|fprint|fls)", arg) for arg in args)
    elif name == "xargs":
        options = Options(args, XARGS_VALUED, in_order=True)
        command = _filled(options.operands or ["echo"], options.value("-I") or UNKNOWN, UNKNOWN)
        launched = [[*command, UNKNOWN_WORDS]]
        reads = all(re.fullmatch(r"-[0dnrILP]|--null", flag) for flag, _ in options.given)
    else:
        reads = _reads(name, args)
    if not reads:
        raise MayWrite(f"with these arguments, {name} may write or run something")
    return launched


def _only_tests(name: str, args: list[str]) -> bool:
    """`-v`, and the numeric tests of `[[`, evaluate a subscript, which can hold a command."""
    if name == "[[":
        return not any(re.fullmatch("-v|-(eq|ne|[lg][te])", arg) for arg in args)
    could_be_v = [arg == "-v" or UNKNOWN in arg for arg in args]
    has_subscript = ["[" in arg or UNKNOWN in arg for arg in args[1:]]
    return UNKNOWN_WORDS not in args and not any(map(and_, could_be_v, has_subscript))


def _filled(argv: list[str], placeholder: str, value: str) -> list[str]:
    return [arg.replace(placeholder, value) for arg in argv]


def _reads(name: str, args: list[str]) -> bool:
    if name in READ_UNLESS:
        return not _given(args, READ_UNLESS[name])
    if name in READ_IF:
        return bool(re.fullmatch(READ_IF[name], " ".join(args)))
    if name == "git":
        return _git_reads(args)
    options = Options(args, "-e" if name == "sed" else "-F -v")
    scripts = options.values("-e") or options.operands[:1]
    flags = r"-[enErsuz]|--quiet" if name == "sed" else "-[Fv]"
    if UNKNOWN in "".join(scripts) or not all(re.fullmatch(flags, f) for f, _ in options.given):
        return False
    if name == "sed":
        return all(map(_SED_SCRIPT.fullmatch, scripts))
    return not any(map(_AWK_ACTS.search, scripts))


def _git_reads(args: list[str]) -> bool:
    general = Options(args, "-C -c", in_order=True)
    verb, *rest = general.operands or ["version"]
    allowed = ("-C", "-c", "-P", "--no-pager", "--no-optional-locks", "--version")
    acts = "--output --ext-diff --open-files-in-pager --help" + " -O" * (verb == "grep")
    if any(flag not in allowed for flag, _ in general.given) or _given(rest, acts):
        return False
    if not all(map(_GIT_DISPLAY_SETTING.fullmatch, general.values("-c"))):
        return False
    if verb in GIT_READ_IF:
        joined = "".join(f" {arg}" for arg in rest)
        return UNKNOWN not in joined and bool(re.fullmatch(GIT_READ_IF[verb], joined))
    return verb in GIT_READERS


def _given(args: list[str], names: str) -> bool:
    """Every argument is searched, since a `--` may be only the value of some option."""
    return Options([arg for arg in args if arg != "--"]).has(names)
