"""Finding the patches in an answer's text, and the file of each one that has no header."""

import re
from collections.abc import Collection, Iterator
from itertools import takewhile

from oracle_tui.answers.parsing import search_replace
from oracle_tui.answers.parsing.blocks import Block, prose_and_blocks
from oracle_tui.answers.parsing.diffs import DIFF_START, parse_patches, split_lines
from oracle_tui.answers.patch import Patch

LONGEST_LINE_READ = 300
"""How much of a line is searched for a name or a command."""

_HUNK_START = re.compile(rf"[\s>]*(@@( .*@@|\s*$)|{search_replace.START}$)")
_HERE_DOCUMENT = re.compile(r"""<<-? *['"]?(\w+)""")
_APPLIES_PATCH = re.compile(r"(?!.* (-R|--reverse)\b).*(git apply|patch\b|\.diff\b)")
_PATH = r"[\w./@+()\[\]-]+"
_ONLY_A_NAME = re.compile(rf"(?i)[\s#*/>\d.)-]*?(?:(?:file|in):? )?[*`]*({_PATH})[*`:\s]*")
_NAME_IN_INFO = re.compile(rf"""(?:^\w+[: ](?!\w+=)|(?:title|file|filename|path)=["']?)({_PATH})""")
_NAME_IN_SENTENCE = re.compile(rf"(?:`|\*\*)({_PATH})(?::[\d–-]+)?(?:`|\*\*)")
_TITLE_LINE = re.compile(rf"(?i)(?:#|//|---|\+\+\+) (?:file: )?(?:[ab]/)?({_PATH})\s*")
_HAS_EXTENSION = re.compile(r".*\.[a-zA-Z]\w*")


def patches_in_answer(answer: str, sent: Collection[str] = ()) -> list[Patch]:
    """`sent` are the packed paths, which tell a file's name from any other word."""
    lines = split_lines(answer)
    if DIFF_START.match(answer):
        return parse_patches(lines)
    names, patches = _FileNames(sent), []
    unread = _count_hunks(lines)
    for part in prose_and_blocks(lines):
        if isinstance(part, str):
            names.read_prose(part[:LONGEST_LINE_READ])
            continue
        names.read_label(_NAME_IN_INFO.search(part.info[:LONGEST_LINE_READ]))
        for diff in _diffs(part):
            found = _named_patches(diff, names)
            if found and not part.is_closed:
                found[-1].flaw = "the answer ends in the middle of this patch"
            # With no file and no hunk header, a diff block is only an illustration.
            patches += [patch for patch in found if patch.name or _count_hunks(diff)]
            unread -= _count_hunks(diff)
        if part.lines:
            names.label = ""
    if patches and unread > 0:
        patches.append(Patch(flaw="the answer has more hunks, outside any diff block"))
    return patches


class _FileNames:
    """Which file the answer is speaking of, as it is read from the top."""

    def __init__(self, sent: Collection[str]) -> None:
        self._known = {*sent, *(path.rpartition("/")[2] for path in sent)}
        self.label = ""
        """A name that stands alone, right above a block or at its start."""
        self.topic = ""
        """The file last named under the present heading."""

    def read_prose(self, line: str) -> None:
        if not line.strip():
            return
        self.label = ""
        mentioned = {
            name
            for name in _NAME_IN_SENTENCE.findall(line)
            if name in self._known or ("/" in name and _HAS_EXTENSION.fullmatch(name))
        }
        if mentioned or line.startswith("#"):
            self.topic = mentioned.pop() if len(mentioned) == 1 else ""
        if (bare := line.strip("#*`: ")) in self._known:  # Whatever characters it has.
            self.label = self.topic = bare
        else:
            self.read_label(_ONLY_A_NAME.fullmatch(line))

    def read_label(self, match: re.Match[str] | None) -> bool:
        """Whether the match is a file's name, which then becomes the label."""
        if match and (match[1] in self._known or _HAS_EXTENSION.fullmatch(match[1])):
            self.label = self.topic = match[1]
            return True
        return False

    def fill_in(self, patch: Patch) -> None:
        # The topic proves less than a label, so the patch needs old lines that can confirm it.
        can_confirm = all(hunk.old for hunk in patch.hunks)
        if not patch.name:
            patch.old_name = patch.new_name = self.label or (self.topic if can_confirm else "")
        self.topic = patch.name


def _named_patches(diff: list[str], names: _FileNames) -> list[Patch]:
    first, second = [*diff, "", ""][:2]
    if re.fullmatch(search_replace.START, first):
        patches = search_replace.parse_search_replace(diff)
    else:
        title = _TITLE_LINE.fullmatch(first[:LONGEST_LINE_READ])
        has_title = not second.startswith(("--- ", "+++ ")) and names.read_label(title)
        patches = parse_patches(diff[1:] if has_title else diff)
    for patch in patches:
        names.fill_in(patch)
    return patches


def _diffs(block: Block) -> list[list[str]]:
    """The block if it is a diff, or else the diffs that it feeds to a command."""
    lines = block.lines
    is_labelled = block.info.lower().startswith(("diff", "patch", "udiff"))
    if is_labelled or _starts_diff(lines):
        return [lines]
    # A comment may come first.
    return _here_documents(lines) or ([lines] if _starts_diff(lines[1:]) else [])


def _starts_diff(lines: list[str]) -> bool:
    return bool(DIFF_START.match("\n".join(lines[:3])))


def _here_documents(lines: list[str]) -> list[list[str]]:
    documents, rest = [], iter(lines)
    for line in rest:
        command = line[:LONGEST_LINE_READ]
        if (opener := _HERE_DOCUMENT.search(command)) and _APPLIES_PATCH.match(command):
            documents.append(_lines_before(opener[1], rest))
    return documents


def _lines_before(end: str, lines: Iterator[str]) -> list[str]:
    return list(takewhile(lambda line: line != end, lines))


def _count_hunks(lines: list[str]) -> int:
    return sum(bool(_HUNK_START.match(line)) for line in lines)
