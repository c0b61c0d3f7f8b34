"""Reading unified diffs, and OpenAI's `*** Begin Patch` form, without trusting their counts."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise

from oracle_tui.answers.parsing.headers import with_usual_headers
from oracle_tui.answers.patch import Hunk, Patch, has_words, is_ellipsis

DIFF_START = re.compile(
    r"\s*(diff -|--- \S.*\n(\+\+\+ |@@)|Index: |From \w{7,40} Mon|\*\*\* \S+\n(--- |@@)"
    r"|(// |# )?\*\*\* (Begin Patch|\w+ File:))"
)

_GIT_LINE = "diff --git "
_HUNK = re.compile(r"@@+ *-(\d{1,9})(?:,(\d{1,9}))? +\+\d+(?:,(\d{1,9}))?")
_ENVELOPE = re.compile(r"\*\*\* (?:(Add|Update|Delete) File|(Move) to): *(.+)")
_GIT_FIELD = re.compile(
    r"(new file mode|deleted file mode|new mode|rename from|rename to|copy from|copy to) (.+)"
    r"|(index) \S+ (\d+)|(GIT binary patch|Binary files) ?(.*)"
)
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_DIFF_LINE = re.compile(r"diff --git |diff -[a-zA-Z]+ \S+ \S+|Index: \S+$|\*\*\* (Begin|End) Patch")
_AFTER_NAME = re.compile(
    r"\t| \d{4}-\d\d-\d\d \d\d:"
    r"| \((?:before|after|original|modified|updated|old|new|deleted)(?: file)?\)$"
)
_REGULAR_FILE = "100"  # How its mode begins, in git.
_GIT_PREFIXES = (("a", "b"), ("i", "w"), ("c", "w"), ("c", "i"))  # With diff.mnemonicPrefix too.
_EPOCH = re.compile(r"\s(1970-01-01|1969-12-31) \d\d:")
_NO_FILE = ("/dev/null", "dev/null", "a/dev/null", "b/dev/null")


def parse_patches(lines: list[str]) -> list[Patch]:
    """Hunks that come before any file's header give a patch with no name."""
    lines = with_usual_headers(lines)
    parser = _Parser(lines)
    while parser.position < len(lines):
        parser.read_next()
    for patch in parser.patches:
        for hunk in patch.hunks:
            # Empty lines that end a hunk are spacing, unless the header counts them in.
            while hunk.lines and not hunk.lines[-1] and not hunk.is_counted_right:
                hunk.lines.pop()
        if not patch.creates:
            patch.idle_lines = [x for hunk in patch.hunks if not hunk.changes for x in hunk.lines]
            patch.hunks = changing_hunks(patch.hunks)
    return [patch for patch in parser.patches if _does_something(patch)]


def split_lines(text: str) -> list[str]:
    """If only some lines end in CRLF, those are a CRLF file's, and keep their CR."""
    is_all_crlf = text.count("\r\n") == text.count("\n")
    return text.split("\r\n" if is_all_crlf else "\n")


def changing_hunks(hunks: list[Hunk]) -> list[Hunk]:
    """One that changes nothing only says where the next one is, as in `@@ class Cart:`."""
    changing, headings = [], []
    for hunk in (part for whole in hunks for part in _split_at_ellipses(whole)):
        headings += hunk.headings
        if hunk.changes:
            changing.append(replace(hunk, headings=headings))
            headings = []
        else:
            headings += filter(has_words, hunk.lines)
    return changing


def _split_at_ellipses(hunk: Hunk) -> Iterator[Hunk]:
    """A line such as `...` stands for context that was left out, unless the header counts it in."""
    parts = [list(lines) for is_gap, lines in groupby(hunk.lines, is_ellipsis) if not is_gap]
    # Between removed lines, it may stand for more lines to remove.
    is_in_removal = any(a[-1][:1] == b[0][:1] == "-" for a, b in pairwise(parts))
    if hunk.is_counted_right or is_in_removal or parts in ([], [hunk.lines]):
        yield hunk
        return
    yield Hunk(headings=hunk.headings)
    yield from map(Hunk, parts[:-1])
    yield replace(hunk, lines=parts[-1], start=None, counts=None, headings=[], scope="")


def _does_something(patch: Patch) -> bool:
    changes_mode = patch.is_executable is not None
    return bool(patch.hunks or not patch.only_edits or patch.flaw or changes_mode)


def _has_preamble(lines: list[str]) -> bool:
    """Whether prose, such as a commit's message, comes before the first file's header."""
    first = next(filter(str.strip, lines), "")
    headers = (line for line in lines if line.startswith(("@@", "diff ", "+++ ", "*** ")))
    return not first.startswith((" ", "+", "-")) and not next(headers, "@@").startswith("@@")


class _Parser:
    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        self.position = 0
        self.patches = [Patch()]
        self._hunk: Hunk | None = None
        self._old_read = self._new_read = 0
        """The hunk's lines so far, to compare with its header's counts."""
        self._after_git_line = False
        self._expects_body = not _has_preamble(lines)
        """Whether a hunk may begin here without its `@@` line."""

    def read_next(self) -> None:
        line = self._lines[self.position]
        self.position += 1
        if _DIFF_LINE.match(line):
            self._after_git_line = line.startswith(_GIT_LINE)
            self._begin(Patch(*_git_names(line)) if self._after_git_line else Patch())
            self._expects_body = line.startswith("***")
        elif self._is_name_pair(line):
            self._read_names(line[4:], self._peek()[4:])
        elif envelope := _ENVELOPE.fullmatch(line.rstrip()):
            self._read_envelope(envelope[1] or envelope[2], envelope[3])
        elif line.startswith("@@") and (line[2:3] in ("", " ", "-", "@") or not self._hunk):
            self._begin_hunk(line)
        elif self._after_git_line and (field := _GIT_FIELD.fullmatch(line.rstrip())):
            self._read_field(*(group for group in field.groups() if group is not None))
        elif self._hunk:
            self._read_body(self._hunk, line)
        elif self._starts_body(line):
            self._read_body(self._begin_hunk("@@"), line)

    def _starts_body(self, line: str) -> bool:
        """Whether a line before any `@@` is a hunk's, and not a header's or a remark."""
        if line.startswith((" ", "+", "-")):
            return self._expects_body or self._after_git_line
        is_field = line.startswith("index ") or _GIT_FIELD.fullmatch(line)
        is_remark = self._peek().startswith(("@@", "--- ", "diff ", "***"))
        return self._expects_body and bool(line.strip()) and not is_field and not is_remark

    def _peek(self, ahead: int = 0) -> str:
        """The next line to be read, or a later one. Empty past the end."""
        return "".join(self._lines[self.position + ahead : self.position + ahead + 1])

    def _begin(self, patch: Patch) -> None:
        self.patches.append(patch)
        self._hunk, self._expects_body = None, False

    def _is_name_pair(self, line: str) -> bool:
        """Inside a hunk, the two could also remove `-- a comment` and add `++ something`."""
        if not (line.startswith("--- ") and self._peek().startswith("+++ ")):
            return False
        is_named = line[4:] == self._peek()[4:] or line[4:].startswith(("a/", "/dev/null"))
        return not self._hunk or is_named or self._peek(1).startswith("@@")

    def _read_names(self, old: str, new: str) -> None:
        self.position += 1
        # `diff -N` names a deleted file, and dates it at the epoch.
        is_gone = bool(_EPOCH.search(new)) and self._peek().endswith(" +0,0 @@")
        old, new = _name(old), _name(new)
        names = _without_prefixes(old, new)
        # A `diff --git` line with no hunks may be followed by another file's plain header.
        announced = self.patches[-1].name if self._after_git_line else ""
        if not announced or not (announced.endswith(names[1]) or new.endswith(announced)):
            self._begin(Patch(*names))
        self._after_git_line, self._expects_body = False, True
        self.patches[-1].creates |= old in _NO_FILE
        self.patches[-1].deletes |= new in _NO_FILE or is_gone

    def _read_envelope(self, verb: str, name: str) -> None:
        if verb == "Move":
            self.patches[-1].new_name, self.patches[-1].renames = name, True
        else:
            self._begin(Patch(name, name, creates=verb == "Add", deletes=verb == "Delete"))
            self._after_git_line, self._expects_body = False, True

    def _read_field(self, field: str, value: str) -> None:
        patch = self.patches[-1]
        if field.startswith(("rename", "copy")):
            patch.renames, patch.copies = field.startswith("rename"), field.startswith("copy")
            if field.endswith("from"):
                patch.old_name = _name(value)
            else:
                patch.new_name = _name(value)
        elif field in ("GIT binary patch", "Binary files"):
            patch.flaw = None if patch.deletes else "binary changes are not supported"
        elif not value.startswith(_REGULAR_FILE):
            patch.flaw = "links and submodules are never changed"
        elif field != "index":
            patch.creates |= field == "new file mode"
            patch.deletes |= field == "deleted file mode"
            patch.is_executable = value == "100755"

    def _begin_hunk(self, header: str) -> Hunk:
        _, closed, heading = header.lstrip("@").partition("@@")
        heading = (heading if closed else header[2:]).strip()
        if not heading and not _HUNK.match(header):  # As in `@@ def total(): @@`.
            heading = header.strip("@ ")
        heading = heading if re.search(r"[^\W\d]", heading) else ""
        hunk = self._hunk = Hunk(headings=[heading] if heading else [], scope=heading)
        self._old_read = self._new_read = 0
        self._after_git_line = False
        if numbers := _HUNK.match(header):
            hunk.start = int(numbers[1])
            hunk.counts = int(numbers[2] or 1), int(numbers[3] or 1)
        self.patches[-1].hunks.append(hunk)
        return hunk

    def _read_body(self, hunk: Hunk, line: str) -> None:
        if line.startswith("\\ No newline"):
            last = hunk.lines[-1][:1] if hunk.lines else ""
            hunk.old_lacks_newline |= last != "+"
            hunk.new_lacks_newline |= last != "-"
            hunk.ends_file = True
        elif line == "*** End of File":
            hunk.ends_file = True
        elif self._is_trailer(line, hunk.counts == (self._old_read, self._new_read)):
            self._hunk, self._expects_body = None, False
        else:
            hunk.lines.append(line)
            self._old_read += 0 if line.startswith("+") else 1
            self._new_read += 0 if line.startswith("-") else 1

    def _is_trailer(self, line: str, is_complete: bool) -> bool:
        """Whether a mail's signature, or the next commit's text, follows a complete hunk."""
        if line.rstrip() == "--" and re.match(r"\d+\.\d+", self._peek()):
            return is_complete or not self._peek(1).strip()
        return is_complete and bool(re.match(r"(From|commit) \w{40}", line or self._peek()))


def _name(text: str) -> str:
    """A header's file name, without its quotes or timestamp."""
    if quoted := re.match(_QUOTED, text):
        unescaped = re.sub(rb"\\([0-3][0-7]{2}|.)", _unescape, os.fsencode(quoted[0][1:-1]))
        return os.fsdecode(unescaped)
    return _AFTER_NAME.split(text.strip())[0].strip()


def _unescape(escape: re.Match[bytes]) -> bytes:
    code = escape[1]
    controls = bytes.maketrans(b"abfnrtv", b"\a\b\f\n\r\t\v")
    return bytes([int(code, 8)]) if len(code) == 3 else code.translate(controls)


def _git_names(line: str) -> tuple[str, str]:
    """The names after `diff --git`. They may hold spaces, but then they are as a rule the same."""
    text = line.removeprefix(_GIT_LINE).strip()
    middle = len(text) // 2
    if text[middle : middle + 1] != " " and (split := re.search(r' "?b/| ', text)):
        middle = text.find(" b/") if " b/" in text else split.start()
    return _without_prefixes(_name(text[:middle]), _name(text[middle + 1 :]))


def _without_prefixes(old: str, new: str) -> tuple[str, str]:
    if old in _NO_FILE or new in _NO_FILE:
        name = re.sub("^[ab]/", "", new if old in _NO_FILE else old)
        return name, name
    (old_top, _, old_rest), (new_top, _, new_rest) = old.partition("/"), new.partition("/")
    if (old_top, new_top) in _GIT_PREFIXES:
        return old_rest or old, new_rest or new
    if old.removeprefix("a/").removesuffix(".orig") == new.removeprefix("b/").removesuffix(".new"):
        old = new = min(old.removesuffix(".orig"), new.removesuffix(".new"), key=len)
    return old, new
