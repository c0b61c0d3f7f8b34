"""What went into a pack, what stayed out and why. A job keeps it as `pack.json`."""

from msgspec import Struct, field

from oracle_tui.pack.narrowing import Narrowing

README = ".oracle/README.md"
DIFF = ".oracle/changes.diff"
WORK_NOTES = (".ouroboros/goal.md", ".ouroboros/work.md")
PROJECT_NOTES = ".ouroboros/memory/PROJECT.md"
ALWAYS_PACKED = (*WORK_NOTES, PROJECT_NOTES)
"""They go with any choice of files, unless they are ignored or the work has ended."""
SECRET = "secret"
"""The one reason for leaving a file out that naming the file does not override."""


class PackedFile(Struct, frozen=True):
    path: str
    bytes: int
    sha256: str
    """Of the file as it was on disk, so that later edits can be noticed."""


class LeftOut(Struct, frozen=True):
    path: str
    """A folder that stays out whole ends in a slash."""
    reason: str


class Redaction(Struct, frozen=True):
    """Where a secret was replaced by a marker. Never the value."""

    path: str
    line: int
    kind: str


class Pruned(Struct, frozen=True, rename="camel"):
    relative_path: str
    bytes: int


class Manifest(Struct, frozen=True, rename="camel", kw_only=True):
    files: list[PackedFile]
    bytes: int
    """The archive's size."""
    initial_bytes: int
    """Its size before pruning."""
    sha256: str
    """Of the archive. The same tree always gives the same archive."""
    changed: list[str] = []
    """The paths in `.oracle/changes.diff`."""
    left_out: list[LeftOut] = []
    changes_left_out: list[LeftOut] = []
    """Pending changes that are not in the diff."""
    redacted: list[Redaction] = []
    pruned: list[Pruned] = []
    narrowing: Narrowing = field(default_factory=Narrowing)
    why: dict[str, str] = {}
    """For files that were chosen by the question: what ties each to it. The best come first."""
    tokens: int | None = None
    """Of all the text in the pack, if it was counted."""
