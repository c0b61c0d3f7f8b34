"""What paths tell: a file's role, its module's name, and which files a question names."""

import re
from collections import defaultdict
from collections.abc import Iterable
from enum import Enum, auto
from math import sqrt
from typing import NamedTuple

from oracle_tui.pack.file_kinds import CODE_ENDINGS

_TEST = re.compile(
    r"(?i:(?:^|[/._-])(?:tests?|specs?|testdata|fixtures?|unittests?|e2e)[/._-])|[a-z]Tests?\.\w+$"
)
_TEST_AFFIX = re.compile(r"^tests?[_-]|^Test(?=[A-Z])|[_-](?:tests?|spec)$|(?:Tests?|Spec)$")
_GENERATED = re.compile(
    r"[.-]lock(?:\.json|\.yaml)?$|[.-](?:min|bundle|pb|generated)\.\w+$|\.(?:map|svg|sum|snap)$"
    r"|(?:^|/)(?:vendor|third_?party|3rdparty|node_modules|dist)/"
)
_EXAMPLE = re.compile(r"(?i)(?:^|/)(?:examples?|samples?|demos?|docs?|tutorials?|benchmarks?)/")
_FOLDER_MODULES = ("__init__", "index", "mod")
# Python writes `"a.py", line 3`; most others write `a.go:3`.
_MENTION = re.compile(r"""([\w@+.\\/-]++)(?:(["'],? line \d| in \S+\()|(:(?:line )?\d))?""")


class FileRole(Enum):
    SOURCE = auto()
    EXAMPLE = auto()
    TEST = auto()
    OTHER = auto()
    """Documents, settings and data."""
    GENERATED = auto()


def role_of(path: str) -> FileRole:
    if _GENERATED.search(path):
        return FileRole.GENERATED
    if _TEST.search(path):
        return FileRole.TEST
    if not is_code(path):
        return FileRole.OTHER
    return FileRole.EXAMPLE if _EXAMPLE.search(path) else FileRole.SOURCE


def is_code(path: str) -> bool:
    return path.rpartition(".")[2].lower() in CODE_ENDINGS


def module_of(path: str) -> str:
    """The name that a file goes by, which its test shares: `UserStore` for `UserStoreTest.java`."""
    folder, _, name = path.rpartition("/")
    stem = name.lstrip(".").partition(".")[0]
    return folder.rpartition("/")[2] if stem in _FOLDER_MODULES else _TEST_AFFIX.sub("", stem)


def folded(name: str) -> str:
    """One spelling for `UserStore`, `user_store` and `user-stores`."""
    return name.lower().replace("_", "").replace("-", "").removesuffix("s")


class Mentions(NamedTuple):
    named: dict[str, float]
    """The files that a text names, from 1 for the only one down to nearly 0 for one of many."""
    frames: list[str]
    """Those in a stack trace, the innermost first."""


def find_mentions(text: str, paths: Iterable[str]) -> Mentions:
    by_name = defaultdict(list)
    for path in paths:
        by_name[path.rpartition("/")[2].lower()].append(path)
    named: dict[str, float] = {}
    inward, outward = [], []
    for written, python_line, line in dict.fromkeys(_MENTION.findall(text)):
        parts = [
            part for part in re.split(r"[\\/]", written.lower().strip("@").rstrip(".")) if part
        ]
        parts = [part for part in parts if part.strip(".")]
        if not parts or parts[-1] not in by_name:
            continue
        shared = {path: _shared_ending(parts, path) for path in by_name[parts[-1]]}
        most = max(shared.values())
        best = [path for path in shared if shared[path] == most]
        if most == 1 and len(parts) > 1:  # Under another folder, it is a library's namesake.
            best = [path for path in best if "/" not in path]
        for path in best:
            named[path] = max(named.get(path, 0), 1 / len(best))
        if python_line:
            inward += best
        elif line:
            outward += best
    named = {path: sureness / sqrt(len(named)) for path, sureness in named.items()}
    return Mentions(named, list(dict.fromkeys(inward[::-1] + outward)))


def _shared_ending(parts: list[str], path: str) -> int:
    pairs = list(zip(parts[::-1], path.lower().split("/")[::-1], strict=False))
    return next((count for count, (one, other) in enumerate(pairs) if one != other), len(pairs))
