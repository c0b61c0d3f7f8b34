"""Telling source and prose from data, and from what the secret check cannot read into."""

import json
import os
import re
from collections import Counter
from collections.abc import Collection
from functools import cache

from oracle_tui.text import decoded

OPAQUE = "archive, document or database"
DATA = "untracked data"
BUNDLE_START = "# Project files, packed by oracle-tui"
"""The first line of a Markdown pack, which is no prose of the project."""

_LARGEST_WRITTEN = 1024 * 1024
"""Source or prose beyond this size was not written by a person."""
_LARGEST_SETTINGS = 256 * 1024
_FEWEST_RECORDS = 5
_FEWEST_ROWS_IN_PROSE = 30
_FEWEST_REPEATS = 20
_FEWEST_FIELDS = 3


def _endings(text: str) -> frozenset[str]:
    return frozenset(text.split())


CODE_ENDINGS = _endings("""
    adb ads asm astro bash bat bzl c cc cjs clj cljc cljs cmake cmd coffee cpp cr cs cshtml css cts
    cu cue cxx d dart el elm erb erl ex exs f f90 fish fs fsx gd gleam glsl go gradle graphql groovy
    h haml hh hlsl hpp hrl hs hxx java jl js jsx kt kts lean less lisp lua m mjs mk ml mli mm mts
    nim nix pas php pl pm proto ps1 psm1 purs pxd py pyi pyx qml r rake razor rb rego rkt rs s sass
    sbt scala scm scss sh sol sv svelte swift tcl tf ts tsx v vb vhd vim vue wgsl zig zsh
""")
_PROSE = _endings("adoc asciidoc markdown md mdx org qmd rmd rst tex typ")
_DATA = _endings("""
    bak backup csv dat dump eml geojson gpx ics jsonl kml ldif log mbox ndjson ofx old orig out psv
    qif tab tsv vcf
""")
_OPAQUE = _endings("""
    7z aab aar accdb apk br bz2 dbf deb dmg doc docx ear epub feather gem gz ipa iso jar lz4 lzma
    mdb npz numbers nupkg odp ods odt pages parquet pdf ppt pptx pst rar rdb realm rpm tar tgz war
    whl xls xlsm xlsx xz zip zst
""")
_OPAQUE_START = re.compile(
    rb"""PK\x03\x04 | \x1f\x8b | BZh\d1AY | \xfd7zXZ | \x28\xb5\x2f\xfd | \x04\x22\x4d\x18
    | 7z\xbc\xaf | Rar!\x1a | MSCF\0 | !<arch>\ndebian | \xed\xab\xee\xdb | .{257}ustar[\0\ ]
    | \#\ v\d\ git\ bundle | PACK\0\0\0
    | %PDF- | \xd0\xcf\x11\xe0 | !BDN
    | SQLite\ format | REDIS\d{4} | PGDMP | PAR1 | ARROW1 | Obj\x01 | \x89HDF | .{8}DUCK
    | \0\x01\0\0Standard
    """,
    re.VERBOSE | re.DOTALL,
)
_ADDRESS = re.compile(r"(?<=[\w.+-])@[\w-]{1,60}\.[a-z]{2,}")
_SQL_ROW = re.compile(r"(?:\bvalues|\),)\s*\(\s*[-\d'\"]", re.IGNORECASE)
_SQL_DUMP = re.compile(r"^COPY .* FROM stdin|^-- Dumping data", re.IGNORECASE | re.MULTILINE)
_LOGGED = re.compile(r".{0,50}\d\d:\d\d:\d\d")
_FIELD = re.compile(
    r"""\b(\w{1,40}) (?: ["']?\ ?:\ *[^\s{\[] | \ ?=\ ?["'\d] | >[^\s<] )""", re.VERBOSE
)
"""A name with a plain value, in JSON, YAML, TOML or XML."""
_SOURCE_LINE = re.compile(r"[ \t#<]|//|/\*|-- |.*[;{]$")
_QUOTED = re.compile(r'"[^"]*"')
_SEPARATORS = (r",(?! )", r";(?! |$)", r"(?<=\S)\t", r"\|")


def ending(path: str) -> str:
    """`py` for `src/App.PY`. Nothing for `Makefile` or `.gitignore`."""
    _, dot, after = path.rpartition("/")[2].lstrip(".").rpartition(".")
    return after.lower() if dot else ""


def is_code(path: str) -> bool:
    return ending(path) in CODE_ENDINGS


def is_opaque(path: str) -> bool:
    """Whether this file is a container or compressed, so that no scan can see what it holds."""
    kind = ending(path)
    return kind not in CODE_ENDINGS and (
        kind in _OPAQUE or bool(_OPAQUE_START.match(_start(path, 512)))
    )


def is_binary(path: str) -> bool:
    return not is_text(_start(path, 8192))


def is_text(content: bytes) -> bool:
    return b"\0" not in content and not _OPAQUE_START.match(content)


def is_data(path: str, size: int, tracked_endings: Collection[str]) -> bool:
    """Whether this file is something other than source, a project's settings or prose.

    An unknown ending counts as source if the project tracks such files, or by its looks.
    """
    kind, name = ending(path), path.rpartition("/")[2]
    is_tooling = name in _known_names() or name.partition(".")[0] in _known_names()
    is_written = kind in CODE_ENDINGS or kind in _PROSE or kind == "ipynb" or is_tooling
    if kind in _DATA or size > (_LARGEST_WRITTEN if is_written else _LARGEST_SETTINGS):
        return True
    if kind in CODE_ENDINGS or is_tooling:
        return False
    content = _start(path, _LARGEST_SETTINGS)
    if b"\0" in content or content.startswith(BUNDLE_START.encode()):
        return True
    text = decoded(content)
    is_known = is_written or not kind or kind in tracked_endings or kind in _text_endings()
    return not (is_known or _looks_like_source(text)) or (
        kind != "ipynb" and _holds_records(text, kind)
    )


def _looks_like_source(text: str) -> bool:
    """Whether many of its lines are indented, comments or markup, or end as statements do."""
    lines = [line for line in text.splitlines()[:500] if line.strip()]
    return sum(bool(_SOURCE_LINE.match(line)) for line in lines) > len(lines) / 5


def _holds_records(text: str, kind: str) -> bool:
    """Whether the text is a table, a log, a database's rows or a list of people."""
    lines = [line for line in text.splitlines()[:500] if line.strip()]
    if kind in _PROSE:
        return len(lines) >= _FEWEST_ROWS_IN_PROSE and _is_table(lines)
    return (
        len(_ADDRESS.findall(text)) >= _FEWEST_RECORDS
        or bool(_SQL_DUMP.search(text))
        or len(_SQL_ROW.findall(text)) >= 4 * _FEWEST_RECORDS
        or _is_list_of_objects(text)
        or _repeats_its_fields(text)
        or (len(lines) >= _FEWEST_RECORDS and (_is_table(lines) or _is_log(lines)))
    )


def _is_table(lines: list[str]) -> bool:
    """Whether nearly every line has the same number of columns."""
    rows = [_QUOTED.sub("_", line).rstrip().rstrip(",") for line in lines]
    for separator in _SEPARATORS:
        [(columns, alike)] = Counter(len(re.split(separator, row)) for row in rows).most_common(1)
        if columns > 1 and alike >= 0.8 * len(rows):
            return True
    return False


def _is_log(lines: list[str]) -> bool:
    return sum(bool(_LOGGED.match(line)) for line in lines) > len(lines) / 2


def _is_list_of_objects(text: str) -> bool:
    """Whether this is JSON that is mostly one list of objects with the same keys."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        return False
    for value in document.values() if isinstance(document, dict) else [document]:
        if isinstance(value, list) and len(value) >= _FEWEST_RECORDS:
            shapes = Counter(tuple(item) for item in value if isinstance(item, dict))
            is_uniform = max(shapes.values(), default=0) >= 0.8 * len(value)
            if is_uniform and len(str(value)) >= 0.8 * len(str(document)):
                return True
    return False


def _repeats_its_fields(text: str) -> bool:
    """Whether nearly all of it is the same few fields again and again, in whatever notation."""
    fields = Counter(_FIELD.findall(re.sub(r"</[^<>]*>", "", text)))
    most = max(fields.values(), default=0)
    regular = [times for times in fields.values() if times >= 0.8 * most]
    return (
        most >= _FEWEST_REPEATS
        and len(regular) >= _FEWEST_FIELDS
        and sum(regular) >= 0.9 * fields.total()
    )


def _start(path: str, size: int) -> bytes:
    """Nothing if the file has just gone; packing reports that."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except OSError:
        return b""
    try:
        return os.read(descriptor, size)
    finally:
        os.close(descriptor)


@cache
def _known_names() -> frozenset[str]:
    """Files of build tools and linters, such as `go.sum` and `Dockerfile`."""
    from identify.extensions import NAMES

    return frozenset([*NAMES, "package.json", "composer.json", "package-lock.json"])


@cache
def _text_endings() -> frozenset[str]:
    from identify.extensions import EXTENSIONS
    from pygments.lexers import get_all_lexers

    highlighted = (ending(name) for _, _, names, _ in get_all_lexers(False) for name in names)
    known = (kind for kind, tags in EXTENSIONS.items() if "text" in tags)
    return frozenset([*highlighted, *known, "dist", "example", "sample", "template", "tmpl", "tpl"])
