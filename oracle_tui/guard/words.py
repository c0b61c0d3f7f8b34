"""Splits a stretch of shell source into words, and each word into its text and expansions.

tree-sitter finds the commands, but not their words: it cuts `$a/$b/` in two, and it overlooks
backticks in a heredoc or in `${x:-...}`.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from oracle_tui.text import without_surrogates


class Text(NamedTuple):
    text: str
    quoted: bool = False


class Variable(NamedTuple):
    """`${name[subscript]<operator><operand>}`. A `#` or `!` before the name is part of it."""

    name: str
    quoted: bool
    subscript: str = ""
    operator: str = ""
    operand: "Word" = ()


class Substitution(NamedTuple):
    """Source that runs inside a word. `opener` is `$(`, `<(`, `>(` or `$((`."""

    opener: str
    source: str
    quoted: bool


class Array(NamedTuple):
    items: "list[Word]"


Part = Text | Variable | Substitution | Array
Word = tuple[Part, ...]


class Assignment(NamedTuple):
    name: str
    appends: bool
    value: Word


NEGATED_GLOB = re.compile(r"!\([\w|.*/-]*\)")
"""A pattern such as `!(keep)`, which is taken for `*`."""

_QUOTE = Text('"', quoted=True)
_BLANKS = re.compile(r"(?:[ \t\n]|\\\n|(?<=[ \t\n])#[^\n]*)*")
_PLAIN = re.compile(r"""[^\\'"`$<>(){}|&; \t\n]+(?!(?<=!)\()""")
_PLAIN_IN_QUOTES = re.compile(r'[^\\"`$}]+')
_SINGLE_QUOTED = re.compile(r"'([^']*)'")
_C_QUOTED = re.compile(r"\$'((?:[^\\']|\\.)*)'", re.DOTALL)
_BACKTICKS = re.compile(r"`((?:[^\\`]|\\.)*)`", re.DOTALL)
_OPENER = re.compile(r"\$\(\(?|[<>]\(")
_VARIABLE = re.compile(r"\$([A-Za-z_]\w*|[\d@*#?$!-])", re.ASCII)
_BRACED = re.compile(r"\$\{([#!]?(?:\w+|[@*#?$!-]))(\[[\w@*-]*\])?(:?[-=?+]|%%?|##?|)", re.ASCII)
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\+?)=", re.ASCII)
_C_ESCAPE = re.compile(r"\\(?:x[\da-fA-F]{1,2}|u[\da-fA-F]{4}|[0-7]{1,3}|[abfnrtv\\'\"])")


def unescape(text: str) -> str:
    """`text` with its C escapes applied, as in `$'...'` and `printf`."""
    return _C_ESCAPE.sub(
        lambda escape: without_surrogates(escape[0].encode().decode("unicode_escape")), text
    )


def assignment(word: Word) -> Assignment | None:
    """`word` taken apart, if it is like `name=value` or `name+=value`."""
    match word:
        case (Text(text, quoted=False), *rest) if found := _ASSIGNMENT.match(text):
            if start_of_value := text[found.end() :]:
                rest.insert(0, Text(start_of_value))
            return Assignment(found[1], bool(found[2]), tuple(rest))
    return None


def split_assignments(words: list[Word]) -> tuple[list[Assignment], list[Word]]:
    """The assignments that a command starts with, and its other words."""
    assignments = []
    for word in words:
        if not (found := assignment(word)):
            break
        assignments.append(found)
    return assignments, words[len(assignments) :]


class Lexer:
    """Reads words from `source`. `end_of` says where the substitution at an offset ends.

    `is_exact` turns false at anything that bash might read in another way.
    """

    def __init__(self, source: str, end_of: Callable[[int], int | None]) -> None:
        self.is_exact = True
        self._source = source
        self._end_of = end_of
        self._at = self._end = 0

    def words(self, start: int, end: int) -> list[Word]:
        self._at, self._end = start, end
        return self._words(closer="")

    def heredoc(self, start: int, end: int) -> Word:
        """The body of an unquoted heredoc."""
        self._at, self._end = start, end
        return self._parts(stops="", quoted=True)

    def _words(self, closer: str) -> list[Word]:
        words = []
        while (blanks := self._take(_BLANKS)) and self._next() not in ("", closer):
            # To bash, a line break ends the command that the grammar took to go on.
            self.is_exact &= bool(closer) or "\n" not in blanks[0].replace("\\\n", "")
            words.append(self._parts(stops=f" \t\n{closer}", quoted=False))
        return words

    def _parts(self, stops: str, quoted: bool) -> Word:
        parts: list[Part] = []
        while (character := self._next()) and character not in stops:
            parts += self._part(character, quoted)
        return tuple(parts)

    def _part(self, character: str, quoted: bool) -> Word:
        if plain := self._take(_PLAIN_IN_QUOTES if quoted else _PLAIN):
            return (Text(plain[0], quoted),)
        if expansion := self._expansion(quoted):
            return (expansion,)
        if not quoted and (string := self._string()):
            return (string,)
        self._at += 1
        if character == "\\":
            return self._escaped(quoted)
        return (Text(character, quoted),) if quoted else self._after_special(character)

    def _string(self) -> Text | None:
        """`'...'`, `$'...'` or `!(...)`."""
        if self._take(NEGATED_GLOB):
            self.is_exact = False
            return Text("*")
        if string := self._take(_SINGLE_QUOTED):
            return Text(string[1], quoted=True)
        if string := self._take(_C_QUOTED):
            return Text(unescape(string[1]), quoted=True)
        return None

    def _after_special(self, character: str) -> Word:
        """What the unquoted `character` that was just read opens, or else the character."""
        if character == '"':
            return self._closed(self._parts(stops='"', quoted=True)) or (Text("", quoted=True),)
        if character == "(" and self._source[self._at - 2] == "=":
            return self._closed((Array(self._words(closer=")")),))
        if character == "$" and self._next() == '"':
            return ()
        self.is_exact &= character in "${} "
        return (Text(character),)

    def _expansion(self, quoted: bool) -> Part | None:
        start = self._at
        if variable := self._take(_VARIABLE):
            return Variable(variable[1], quoted)
        if braced := self._take(_BRACED):
            operand = self._closed(self._parts(stops="}", quoted=quoted))
            if quoted and _QUOTE in operand:
                self.is_exact = False
                operand = tuple(part for part in operand if part != _QUOTE)
            return Variable(braced[1], quoted, braced[2] or "", braced[3], operand)
        if ticks := self._take(_BACKTICKS):
            return Substitution("$(", re.sub(r"\\([\\`$])", r"\1", ticks[1]), quoted)
        if opener := self._take(_OPENER):
            self._at = self._end_of(start) or self._balanced_end(start)
            return Substitution(opener[0], self._source[start + 2 : self._at - 1], quoted)
        self.is_exact &= not self._source.startswith(("${", "$[", "$\\\n", "`"), start)
        return None

    def _escaped(self, quoted: bool) -> Word:
        character = self._next()
        self._at += 1
        if character == "\n":
            return ()
        if quoted and character not in '$`"\\':
            return (Text(f"\\{character}", quoted=True),)
        return (Text(character, quoted=True),)

    def _balanced_end(self, start: int) -> int:
        """A guess by counting brackets, for a substitution that the grammar overlooked."""
        self.is_exact = False
        depth = 0
        for bracket in re.compile("[()]").finditer(self._source, start, self._end):
            depth += 1 if bracket[0] == "(" else -1
            if depth == 0:
                return bracket.end()
        return self._end + 1

    def _closed(self, word: Word) -> Word:
        """Step over the quote or bracket that ends `word`."""
        self.is_exact &= bool(self._next())
        self._at += 1
        return word

    def _next(self) -> str:
        return self._source[self._at] if self._at < self._end else ""

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self._source, self._at, max(self._at, self._end)):
            self._at = match.end()
        return match
