"""Secrets that are known by what holds them: a column, a file, a cookie or a Kubernetes Secret."""

import re
from collections.abc import Callable, Iterator

from oracle_tui.pack.secret_check.names import SECRET_MEANINGS, Meaning, meaning_of
from oracle_tui.pack.secret_check.rule import FileType, FoundSecret, Located, Rule
from oracle_tui.pack.secret_check.value_checks import (
    is_invented,
    is_key,
    is_mixed_case_key,
    is_placeholder,
    is_random_key,
    is_unquoted_password,
)

_LONGEST_VALUE = 4096
_LONGEST_LONE_VALUE = 512
_SHORTEST_PASSWORD = 6
_TITLE = r"""["'`*]*[A-Za-z_][\w ./-]{0,40}(?:\([\w ]+\))?["'`*]*"""
_CSV_HEADING = re.compile(
    rf"(?:\xef\xbb\xbf)?\s*((?:{_TITLE})?([,;\t]) *{_TITLE}(?:\2 *{_TITLE})*\2?)\r?\n".encode()
)
_LINE = re.compile(rb".+")
_MARKDOWN_TABLE = re.compile(rb"(?m)^(.++)\n[ |:+]*+-[ |:+-]*+\r?\n((?:[^|\n]*+\|.*+\n?)+)")
_INSERT = re.compile(rb"(?i)\binsert\s+into\s+\S+\s*\(([^()]+)\)\s*values")
_SQL_VALUE = rb"'(?:[^'\\]|\\.|'')*+'|\"[^\"]*+\"|\([^()]*+\)|[^,()'\"]"
_SQL_ROW = re.compile(rb"[\s,]*+\(((?:%b|,)*+)\)" % _SQL_VALUE)
_CONTENT = re.compile(rb"""[\s"'`*]*+(?:(?:\w++\(|[NE])')?(.*?)(?:'\))?["'`*]*+\s*+\Z""")

_KUBERNETES_SECRET = r"""(?m)^ *kind: *["']?Secret["']? *\r?$"""
_DOCUMENT = re.compile(rb"(?m)(?:^(?!---).*\n?)+")
_DATA = re.compile(rb"(?m)^( *)(?:data|stringData): *\r?\n((?:\1 .*\n?|\r?\n)*)")
# One word on its key's line, or base64 on the next. A settings file is left to the other rules.
_ENTRY = re.compile(
    rb"""(?m)^ +[\w.-]+: +(?:[|>]-?\s+(?=[\w+/=]{16}))?["']?([^\s"']{6,})["']? *(?:#.*)?\r?$"""
)

_FLAT_OBJECT = re.compile(rb"\{[^{}]*+\}")
_COOKIE_FLAG = r"""(?i)["']http_?only["']\s*:"""
_COOKIE_VALUE = re.compile(rb"""["']value["']\s*:\s*["']([^\s"'\\]{16,})["']""")

Columns = dict[int, Callable[[str], bool]]
"""For each column that holds secrets, how to tell one."""


def csv_heading(data: bytes) -> bytes:
    """The first line of a file, if it heads a column of secrets."""
    heading = _CSV_HEADING.match(data)
    return heading[0] if heading and _secret_columns(heading[1], heading[2]) else b""


def find_in_file(data: bytes, path: str) -> Iterator[FoundSecret]:
    """The secret columns of a CSV file, and the value of a file that holds nothing else."""
    if len(data) < _LONGEST_LONE_VALUE and len(words := data.split()) == 1:
        word = words[0].removeprefix(b"\xef\xbb\xbf")
        value = word.decode(errors="replace")
        names = path.replace("/", ".").split(".")[-3:]
        is_named = {meaning_of(name) for name in names} & {*SECRET_MEANINGS}
        is_alone = re.fullmatch(r"[^=:,;()\[\]{}<>\"']+=*", value)
        if is_alone and ((is_named and _is_password(value)) or is_mixed_case_key(value)):
            yield FoundSecret(at := data.index(word), at + len(word), "secret", at)
    elif heading := csv_heading(data):
        yield from find_in_rows(data, len(heading), heading)


def find_in_rows(data: bytes, start: int, heading: bytes) -> Iterator[FoundSecret]:
    if titles := _CSV_HEADING.match(heading):
        columns = _secret_columns(titles[1], separator := titles[2])
        cell = re.compile(rb' *"(?:[^"]|"")*+"|[^%b]*' % separator)
        for row in _LINE.finditer(data, start):
            for at, span in _in_row(data, row.span(), cell, columns):
                yield FoundSecret(*span, "password", at)


def _in_markdown(data: bytes) -> Iterator[Located]:
    for table in _MARKDOWN_TABLE.finditer(data):
        if columns := _secret_columns(table[1], b"|"):
            for row in _LINE.finditer(data, *table.span(2)):
                yield from _in_row(data, row.span(), re.compile(rb"[^|]*"), columns)


def _in_sql(data: bytes) -> Iterator[Located]:
    cell = re.compile(rb"(?:%b)*+" % _SQL_VALUE)
    for insert in _INSERT.finditer(data):
        columns, position = _secret_columns(insert[1], b","), insert.end()
        while columns and (row := _SQL_ROW.match(data, position)):
            found = _in_row(data, row.span(1), cell, columns)
            yield from ((at, span) for at, span in found if data[at - 1] in b"'\"")
            position = row.end()


def _in_kubernetes(data: bytes) -> Iterator[Located]:
    """The values of a Secret are secret whatever their names."""
    for document in _DOCUMENT.finditer(data):
        if re.search(_KUBERNETES_SECRET.encode(), document[0]):
            for section in _DATA.finditer(data, *document.span()):
                for entry in _ENTRY.finditer(data, *section.span(2)):
                    if not is_placeholder(entry[1].decode(errors="replace")):
                        yield entry.start(), entry.span(1)


def _in_cookies(data: bytes) -> Iterator[Located]:
    """As browsers and their test tools export them. A long value may be a sign-in."""
    for cookie in _FLAT_OBJECT.finditer(data):
        value = re.search(_COOKIE_FLAG.encode(), cookie[0]) and _COOKIE_VALUE.search(cookie[0])
        if value and not is_placeholder(value[1].decode(errors="replace")):
            start = cookie.start()
            yield start, (start + value.start(1), start + value.end(1))


def _secret_columns(heading: bytes, separator: bytes) -> Columns:
    titles = [title.decode(errors="replace") for title in heading.split(separator)]
    meanings = [meaning_of(title) if len(title.split()) <= 3 else None for title in titles]
    return {index: _CHECKS[meaning] for index, meaning in enumerate(meanings) if meaning in _CHECKS}


def _in_row(
    data: bytes, row: tuple[int, int], cell: re.Pattern[bytes], columns: Columns
) -> Iterator[Located]:
    position, end = row
    for index in range(max(columns) + 1):
        if position > end or not (found := cell.match(data, position, end)):
            return
        position = found.end() + 1
        is_judged = index in columns and found.end() - found.start() < _LONGEST_VALUE
        content = is_judged and _CONTENT.match(data, *found.span())
        if content and columns[index](content[1].decode(errors="replace")):
            yield content.start(1), content.span(1)


def _is_password(value: str) -> bool:
    is_plain = len(value) >= _SHORTEST_PASSWORD and is_unquoted_password(value)
    return is_plain or is_invented(value) or is_random_key(value)


_CHECKS: dict[Meaning | None, Callable[[str], bool]] = {
    Meaning.PASSWORD: _is_password,
    Meaning.KEY: lambda value: is_key(value) or is_random_key(value),
}
_SECRET_TITLE = "(?i:pass|pwd|secret|token|key|credential)"

RULES = (
    Rule("kubernetes-secret", _KUBERNETES_SECRET, locate=_in_kubernetes),
    Rule("cookie", _COOKIE_FLAG, locate=_in_cookies),
    Rule(
        "password",
        rf"{_SECRET_TITLE}.*\n[ |:+]*---[ :-]*\|",
        locate=_in_markdown,
        files=FileType.TEXT,
    ),
    Rule("password", rf"{_SECRET_TITLE}[^()]*\)\s*(?i:values)", locate=_in_sql),
)
