"""Private keys, however they are wrapped, quoted, commented or cut short."""

import re
from collections.abc import Iterator

from oracle_tui.pack.secret_check.rule import Located, Rule, Span

KIND = "private-key"

_HEADER = r"BEGIN[ A-Z0-9]* PRIVATE KEY(?: BLOCK)? ?----+|Private-Lines: \d+"
_BASE64 = "[A-Za-z0-9+/]"
# As in a kubeconfig: "-----BEGIN ", then "PRIVATE" at each of its three alignments.
_HEADER_IN_BASE64 = f"LS0tLS1CRUdJTi{_BASE64}{{0,16}}(?:UFJJVkFUR|BSSVZBVE|QUklWQVRF)"
# The version and the fields after it, in PKCS #8, PKCS #1 and SEC 1.
_FIRST_FIELDS = "MII[B-J]..IBA(?:DANBgkqhkiG9w0B|AK|AJB)|MIGHAgEAMBMG|MC4CAQAwBQYDK2V|MHcCAQEEI"
_WRAP = r"""["' +\\]*(?:\r?\n|\\n)[ \t"']*"""
_WITHOUT_HEADER = (
    f"(?:{_HEADER_IN_BASE64}|{_FIRST_FIELDS}){_BASE64}{{40,}}"
    f"(?:{_WRAP}{_BASE64}{{40,}})*(?:(?:{_WRAP}{_BASE64}+)?=+)?"
)
_LONGEST_KEY = 60_000
_LAST_LINE_TO_FOOTER = 200
_SHORTEST_FULL_LINE = 40
_SHORTEST_RANDOM_RUN = 16

_LINE = re.compile(rb"(.*?)(?:\\+[nr]|&#\w+;|[\r\n]|\Z)")
_PEM_FIELD = re.compile(rb"\W*(?:Proc-Type|DEK-Info|Version|Comment|Charset): [^-]*(?:-[^-]+)*")
_RUN = re.compile(rb"(?:[A-Za-z0-9+/=]|\\/)+")
_RUN_AFTER_ESCAPE = re.compile(rb"(?<!\\)[A-Za-z0-9+/=]{2,}")
_PLAIN_BODY = re.compile(rb"(?:[A-Za-z0-9+/=\r\n]|\\[nr])*-?")
_BOUNDARY = re.compile(rb"---- ?(?:(END)|BEGIN)|Private-(?:MAC|Lines)")


def _after_headers(data: bytes) -> Iterator[Located]:
    for header in re.finditer(_HEADER.encode(), data):
        yield from ((header.start(), span) for span in _body(data, header.end()))


def _without_headers(data: bytes) -> Iterator[Located]:
    for key in re.finditer(_WITHOUT_HEADER.encode(), data):
        yield from (
            (key.start(), run.span()) for run in _RUN_AFTER_ESCAPE.finditer(data, *key.span())
        )


def _body(data: bytes, start: int) -> Iterator[Span]:
    """The spans of key material after a header that ends at `start`.

    Code that only mentions a header has none, and so is left as it is.
    """
    boundary = _BOUNDARY.search(data, start, start + _LONGEST_KEY)
    end = boundary.start() if boundary else start + _LONGEST_KEY
    has_footer = bool(boundary and boundary[1])
    is_plain_block = has_footer and _PLAIN_BODY.fullmatch(data, start, end)
    has_begun = False
    for line in _LINE.finditer(data, start, end):
        runs = [run for run in _RUN.finditer(data, *line.span(1)) if run[0].strip(b"+/")]
        material = [run for run in runs if _is_material(run[0])]
        if not runs or (not material and _PEM_FIELD.fullmatch(line[1])):
            continue
        # The last line of a key, and a PGP checksum, are short.
        is_before_footer = has_footer and end - line.start() < _LAST_LINE_TO_FOOTER
        is_tail = has_begun and (len(runs) == 1 or is_before_footer)
        if is_plain_block or (not material and is_tail):
            material = [max(runs, key=lambda run: (run[0].endswith(b"="), len(run[0])))]
        elif material and has_footer and line.end() == end:  # The whole key may be on one line.
            material = runs[runs.index(material[0]) :]
        if not material:
            return
        has_begun = has_footer or _is_material(material[-1][0])
        yield from (run.span() for run in material)


def _is_material(run: bytes) -> bool:
    """Whether these base64 characters are part of a key: many of them, or in mixed case."""
    if len(run) >= _SHORTEST_FULL_LINE:
        return True
    capitals_and_digits = len(re.findall(rb"[A-Z0-9]", run))
    return len(run) >= _SHORTEST_RANDOM_RUN and len(run) / 4 < capitals_and_digits < len(run)


RULES = (
    Rule(KIND, _HEADER, locate=_after_headers),
    Rule(KIND, f"{_HEADER_IN_BASE64}|{_FIRST_FIELDS}", locate=_without_headers),
)
