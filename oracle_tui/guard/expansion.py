"""Turns words into arguments as bash does: variables, braces, `~` and splitting."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase

from oracle_tui.guard.calls import TooComplex
from oracle_tui.guard.markers import AS_WILDCARDS, UNKNOWN, plain
from oracle_tui.guard.words import Array, Part, Substitution, Text, Variable, Word

MOST_BRACE_RESULTS = 10_000
LONGEST_VALUE = 4 * 1024 * 1024
LONGEST_BRACE_EXPANSION = 4 * LONGEST_VALUE
LONGEST_PATH = 4096

# Unquoted syntax, marked so that the same characters in quotes or in a value stay text.
_SYNTAX = _OPEN, _COMMA, _CLOSE, _TILDE = "\ufde0", "\ufde1", "\ufde2", "\ufde3"
_BREAK = "\ufde4"  # Where a word splits into arguments.
_EMPTY_QUOTES = "\ufde5"  # Keeps `""` as an argument, where an empty value would vanish.
_UNQUOTED_SOURCE = AS_WILDCARDS | str.maketrans("{,}~", "".join(_SYNTAX))
_UNQUOTED_VALUE = AS_WILDCARDS | str.maketrans(" \t\n", _BREAK * 3)
_FINISHED = str.maketrans("".join(_SYNTAX) + _BREAK, "{,}~ ", _EMPTY_QUOTES)
_CHOICES = re.compile(f"{_OPEN}([^{_OPEN}{_CLOSE}{_COMMA}]*{_COMMA}[^{_OPEN}{_CLOSE}]*){_CLOSE}")
_RANGE = re.compile(rf"{_OPEN}(\w+)\.\.(\w+){_CLOSE}")
_HOME = re.compile(rf"^(\w+=)?{_TILDE}([\w.+{UNKNOWN}-]*)(?=/|$)")


@dataclass
class Expander:
    """`lookup` gives a variable's values, or None if it is unset."""

    lookup: Callable[[str], list[str] | None]
    substitute: Callable[[Substitution], str]
    assign: Callable[[str, list[str]], None]

    def arguments(self, words: list[Word]) -> list[str]:
        return [
            self._finish(argument)
            for word in words
            for choice in _brace_choices(self._marked(word))
            for argument in choice.split(_BREAK)
            if argument
        ]

    def text(self, word: Word) -> str:
        """A word that is not split, such as the value in an assignment."""
        return plain(self._finish(self._marked(word)))

    def _marked(self, word: Word) -> str:
        marked = "".join(map(self._part, word))
        if len(marked) > LONGEST_VALUE:
            raise TooComplex
        return marked

    def _part(self, part: Part) -> str:
        match part:
            case Text(text, quoted):
                return (text or _EMPTY_QUOTES) if quoted else text.translate(_UNQUOTED_SOURCE)
            case Array(items):
                return _BREAK.join(self.arguments(items))
            case Substitution():
                values = [self.substitute(part).rstrip("\n")]
            case Variable():
                values = self._variable(part)
        if part.quoted:
            return _BREAK.join(value or _EMPTY_QUOTES for value in values)
        return " ".join(values).translate(_UNQUOTED_VALUE)

    def _values(self, name: str, subscript: str) -> list[str] | None:
        """Those of `$name`, `${name[subscript]}` or the indirect `${!name}`."""
        values = self.lookup(name)
        if re.match(r"!\w", name) and not subscript and (pointer := self.lookup(name[1:])):
            values = self.lookup(pointer[0])
        if not values or name in ("@", "*") or subscript in ("[@]", "[*]"):
            return values
        index = subscript[1:-1] or "0"
        return values[int(index) :][:1] if re.fullmatch(r"\d{1,9}", index) else [UNKNOWN]

    def _variable(self, variable: Variable) -> list[str]:
        name, _, subscript, operator, operand_word = variable
        operand = self.text(operand_word)
        values = self._values(name, subscript)
        is_set = values is not None and (any(values) or not operator.startswith(":"))
        values = [""] if values is None else values
        match operator.removeprefix(":"):
            case "":
                return [_rewritten(value, operand) for value in values] if operand_word else values
            case "=" if not is_set:
                self.assign(name, [operand])
                return [operand]
            case "-" | "=":
                return values if is_set else [operand]
            case "+":
                return [operand if is_set else ""]
            case "?" if not is_set:  # bash stops here, so what follows runs only with a value.
                self.assign(name, [UNKNOWN])
                return [UNKNOWN]
            case "?":
                return values
        return [_trimmed(value, operator, operand) for value in values]

    def _finish(self, marked: str) -> str:
        return _HOME.sub(self._home, marked).translate(_FINISHED)

    def _home(self, tilde: re.Match[str]) -> str:
        assignment, user = tilde[1] or "", tilde[2]
        if variable := {"": "HOME", "+": "PWD", "-": "OLDPWD"}.get(user):
            return assignment + (self.lookup(variable) or [UNKNOWN])[0]
        return assignment + posixpath.expanduser(f"~{user}").replace("~", "/home/", 1)


def _brace_choices(marked: str) -> list[str]:
    """The words that braces make. A range stands for its two ends."""
    if _OPEN not in marked:
        return [marked]
    finished, waiting = [], [_RANGE.sub(rf"{_OPEN}\1{_COMMA}\2{_CLOSE}", marked)]
    while waiting:
        word = waiting.pop()
        if braces := _CHOICES.search(word):
            before, after = word[: braces.start()], word[braces.end() :]
            waiting += [before + choice + after for choice in reversed(braces[1].split(_COMMA))]
        else:
            finished.append(word)
        results = len(finished) + len(waiting)
        if results > MOST_BRACE_RESULTS or results * len(marked) > LONGEST_BRACE_EXPANSION:
            raise TooComplex
    return finished


def _rewritten(value: str, form: str) -> str:
    """`${value,,}`, `${value^^}`, `${value:start:length}` and `${value/old/new}`."""
    if UNKNOWN in value + form or len(value + form) > LONGEST_PATH:
        return UNKNOWN
    if form in (",,", "^^"):
        return value.lower() if form == ",," else value.upper()
    if cut := re.fullmatch(r":(\d{1,9})(?::(\d{1,9}))?", form):
        return value[int(cut[1]) :][: int(cut[2] or len(value))]
    if swap := re.fullmatch(r"/(/?)([^/*?[#%\\]+)(?:/([^/]*))?", form):
        return value.replace(swap[2], swap[3] or "", -1 if swap[1] else 1)
    return UNKNOWN


def _trimmed(value: str, operator: str, pattern: str) -> str:
    """`${value%pattern}` and its three relatives."""
    if UNKNOWN in value or len(value) > LONGEST_PATH:
        return UNKNOWN
    cuts = range(len(value) + 1)
    for cut in reversed(cuts) if operator in ("%", "##") else cuts:
        kept, dropped = value[:cut], value[cut:]
        if operator.startswith("#"):
            kept, dropped = dropped, kept
        if fnmatchcase(dropped, pattern):
            return kept
    return value
