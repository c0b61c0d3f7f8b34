"""The body of a PEM private key, however it is wrapped, quoted, commented or cut short."""

import re
from collections.abc import Iterator

HEADER = r"BEGIN[ A-Z0-9]* PRIVATE KEY(?: BLOCK)? ?----+|Private-Lines: \d+"
LONGEST = 60_000

_LINE = re.compile(rb"(.*?)(?:\\+[nr]|&#\w+;|[\r\n]|\Z)")
_FIELD = re.compile(rb"\W*(?:Proc-Type|DEK-Info|Version|Comment|Charset): [^-]*(?:-[^-]+)*")
_RUN = re.compile(rb"(?:[A-Za-z0-9+/=]|\\/)+")
_PLAIN_BODY = re.compile(rb"(?:[A-Za-z0-9+/=\r\n]|\\[nr])*-?")
_BOUNDARY = re.compile(rb"---- ?(?:(END)|BEGIN)")


def key_body(data: bytes, start: int) -> Iterator[tuple[int, int]]:
    """The spans of key material after a header that ends at `start`.

    Code that only mentions a header has none, and so is left as it is.
    """
    boundary = _BOUNDARY.search(data, start, start + LONGEST)
    end = boundary.start() if boundary else start + LONGEST
    footer = boundary and boundary[1]
    is_plain_block = footer and _PLAIN_BODY.fullmatch(data, start, end)
    has_begun = False
    for line in _LINE.finditer(data, start, end):
        runs = [run for run in _RUN.finditer(data, *line.span(1)) if run[0].strip(b"+/")]
        material = [run for run in runs if _is_material(run[0])]
        if not runs or (not material and _FIELD.fullmatch(line[1])):
            continue
        # The last line of a key, and a PGP checksum, are short.
        is_tail = has_begun and (len(runs) == 1 or (footer and end - line.start() < 200))
        if is_plain_block or (not material and is_tail):
            material = [max(runs, key=lambda run: (run[0].endswith(b"="), len(run[0])))]
        elif material and footer and line.end() == end:
            material = runs[runs.index(material[0]) :]
        if not material:
            return
        has_begun = bool(footer) or _is_material(material[-1][0])
        yield from (run.span() for run in material)


def _is_material(run: bytes) -> bool:
    capitals = len(re.findall(rb"[A-Z0-9]", run))
    return len(run) >= 40 or (len(run) >= 16 and capitals * 4 > len(run) > capitals)
