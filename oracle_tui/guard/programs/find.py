"""`find` and `fd`: their tests are tried on the protected paths below each starting point."""

import os
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import takewhile

from oracle_tui.guard.calls import Call, Discard, Effect, Harm, Outcome, Output, absolute
from oracle_tui.guard.markers import ALL_FILES, UNKNOWN, plain, regex_matches
from oracle_tui.guard.options import Options
from oracle_tui.guard.path_check import TEMPORARY
from oracle_tui.guard.programs.launchers import for_each

RUNNERS = ("-exec", "-execdir", "-ok", "-okdir")
_BY_NAME = ("-name", "-iname", "-path", "-ipath", "-wholename", "-iwholename")
_ATTRIBUTES = ("-user", "-group", "-uid", "-gid", "-perm")
_PRINTERS = ("-print", "-print0", "-printf")
# Tests that pick out a few odd files, and tests that most of any tree can pass.
_NARROW = re.compile(r"-(empty|false|nouser|nogroup|size|i?lname|inum|samefile|links)")
_BROAD = re.compile(r"-([acmB](time|min)|[ac]?newer\w*|user|group|[ug]id|perm|fstype|used)")
_TAKES_VALUE = re.compile(
    rf"{_BROAD.pattern}|-(i?(l?name|path|wholename|regex)|x?type|size|inum|samefile|links"
    r"|m(in|ax)depth|regextype|f?printf|fprint0?|fls)"
)

Term = list[str]


@dataclass
class _Evaluation:
    """The expression, evaluated for one file. A result of None could go either way.

    Each method uses up the `terms` that it reads. Those that `find` would get to, rather than
    skip by a short circuit, are added to `reached`.
    """

    path: str
    is_folder: bool
    is_temporary: bool
    is_repair: bool
    terms: list[Term]
    reached: list[Term] = field(default_factory=list)

    def any_of(self, is_reached: bool) -> bool | None:
        result = self._all_of(is_reached)
        while self.terms and self.terms[0][0] in ("-o", "-or", ","):
            goes_on = self.terms.pop(0) == [","] or not result
            other = self._all_of(is_reached and goes_on)
            result = result or other or (None if None in (result, other) else False)
        return result

    def _all_of(self, is_reached: bool) -> bool | None:
        result: bool | None = True
        while self.terms and self.terms[0][0] not in ("-o", "-or", ",", ")"):
            other = self._operand(is_reached and result is not False)
            result = False if False in (result, other) else result and other
        return result

    def _operand(self, is_reached: bool) -> bool | None:
        term = self.terms.pop(0) if self.terms else ["-true"]
        if term[0] in ("!", "-not"):
            result = self._operand(is_reached)
            return None if result is None else not result
        if term[0] == "(":
            result = self.any_of(is_reached)
            del self.terms[:1]
            return result
        if is_reached:
            self.reached.append(term)
        return self._test(term)

    def _test(self, term: Term) -> bool | None:
        name, value = term[0], plain(term[-1])
        subject = self.path.rpartition("/")[2] if name in ("-name", "-iname") else self.path
        if name.startswith("-i"):
            subject, value = subject.lower(), value.lower()
        if name in _BY_NAME:
            return fnmatchcase(subject, re.sub(r"\\(.)", r"[\1]", value))
        if name in ("-regex", "-iregex"):
            # An unescaped bracket is far more often a group than part of a file's name.
            is_extended = bool(re.search(r"(?<!\\)\(", value))
            return regex_matches(value, subject, is_extended=is_extended, is_whole=True)
        if name in ("-type", "-xtype"):
            return ("d" if self.is_folder else "f") in value
        if name == "-executable":
            return self.is_folder
        if self.is_repair and name in _ATTRIBUTES and not _is_usual(value):
            return False
        if _BROAD.fullmatch(name) or term == ["-size", "+0"]:
            return False if self.is_temporary else None
        return None if name in RUNNERS else not _NARROW.fullmatch(name)


def _is_usual(attribute: str) -> bool:
    """Whether most files of a tree may have this owner, group or mode."""
    usual = (UNKNOWN, os.environ.get("USER"), str(os.getuid()), "root", "0", "staff", "wheel")
    return attribute in usual or bool(re.fullmatch("0?(6[46]4|7[57]5)", attribute))


def _is_repair(terms: list[Term]) -> bool:
    """Whether all that it does is set owners or modes."""
    actions = [term for term in terms if term[0] in (*RUNNERS, "-delete")]
    return bool(actions) and all({"chown", "chgrp", "chmod"} & {*term[1:3]} for term in actions)


def find(call: Call) -> Iterator[Outcome]:
    args = [arg for arg in call.args if not re.fullmatch(r"-[HLPEXdsx]|-O\d|--", arg)]
    roots = list(takewhile(lambda arg: not arg.startswith(("-", "(", "!")), args))
    terms = terms_of(call.args[call.args.index(roots[-1]) + 1 :] if roots else args)
    if not any(term[0] in (*RUNNERS, *_PRINTERS, "-delete") for term in terms):
        terms = [["("], *terms, [")"], ["-print"]]
    reached = [pair for root in roots or ["."] if root for pair in _walk(call, root, terms)]
    if ["-delete"] in terms:
        yield from (Discard(f"{root}/{UNKNOWN}") for root in roots or ["."])
    for term in terms:
        paths = [path for path, other in reached if other is term]
        if term[0] == "-delete":
            yield from (Effect(Harm.DELETE, path) for path in paths)
        elif term[0] in RUNNERS:
            yield from for_each(call, term[1:], "{}", [*paths, UNKNOWN] if paths else [])
        elif term[0] in _PRINTERS:
            yield Output("".join(f"{path}\n" for path in [*paths, UNKNOWN]))


def terms_of(args: list[str]) -> list[Term]:
    """The expression's tests, actions and operators, each with its own arguments."""
    terms, rest = [], iter(args)
    for arg in rest:
        if arg in RUNNERS:
            term = [arg]
            for word in rest:
                if word == ";" or (word == "+" and term[-1] == "{}"):
                    break
                term.append(word)
            terms.append(term)
        else:
            terms.append([arg, next(rest, "")] if _TAKES_VALUE.fullmatch(arg) else [arg])
    return terms


def _walk(call: Call, root: str, terms: list[Term]) -> Iterator[tuple[str, Term]]:
    """Each protected path from `root` down, paired with each term that is evaluated for it."""
    limits = {term[0]: int(term[-1]) for term in terms if re.fullmatch(r"\d{1,9}", term[-1])}
    location = absolute(root, call.cwd)
    is_temporary = location.removeprefix("/private") in TEMPORARY
    is_repair = _is_repair(terms)
    waiting = deque([(root, 0, call.paths.is_folder(location))])
    while waiting:
        path, depth, is_folder = waiting.popleft()
        evaluation = _Evaluation(path, is_folder, is_temporary, is_repair, list(terms))
        if depth >= limits.get("-mindepth", 0):
            evaluation.any_of(is_reached=True)
        yield from ((path, term) for term in evaluation.reached)
        is_last = ["-prune"] in evaluation.reached or depth == limits.get("-maxdepth")
        if is_folder and not is_last:
            inside = call.paths.inside(absolute(path, call.cwd))
            waiting += [(f"{path.rstrip('/')}/{p.name}", depth + 1, p.is_folder) for p in inside]


def fd(call: Call) -> Iterator[Outcome]:
    """Translated into the `find` that does the same."""
    own = list(takewhile(lambda arg: not re.fullmatch("-[xX]|--exec(-batch)?", arg), call.args))
    command = call.args[len(own) + 1 :]
    options = Options(own, "-e -t -d -E --extension --type --max-depth --exclude")
    pattern, *roots = options.operands or ["."]
    name = "*" if pattern in ("", ".", ".*", "*") else re.sub(r"[\\^$]", "", pattern)
    tests = ["-name", f"{ALL_FILES}." if options.has("-e --extension") else name]
    if not options.has("-H -u --hidden --unrestricted"):
        tests = ["-name", ".*", "-prune", "-o", *tests]
    if command and "{}" not in command:
        command.append("{}")
    action = ["-exec", *command, ";"] if command else ["-print"]
    yield call.running(["find", *(roots or ["."]), "-mindepth", "1", *tests, *action])
