"""Finding every change that an answer's text offers, and the file that each one is for."""

import re
from collections.abc import Collection, Iterator

from oracle_tui.answers.parsing import intent, search_replace
from oracle_tui.answers.parsing.blocks import Block, Paragraph, prose_and_blocks
from oracle_tui.answers.parsing.diffs import DIFF_START, parse_patches, split_lines
from oracle_tui.answers.parsing.file_names import SHELLS, FileNames, is_written_in
from oracle_tui.answers.parsing.scripts import read_script
from oracle_tui.answers.patch import Listing, Patch

_HUNK_START = re.compile(rf"[\s>]*(@@( .*@@|\s*$)|{search_replace.START}$)")
_NOT_CODE = (
    "text",
    "txt",
    "plaintext",
    "output",
    "log",
    "mermaid",
    "powershell",
    "cmd",
    "",
    *SHELLS,
)
_COUNTER_EXAMPLE = "the answer seems to show it as what not to do"


def patches_in_answer(answer: str, paths: Collection[str] = ()) -> list[Patch]:
    """`paths` are the project's, which tell a file's name from any other word."""
    lines = split_lines(answer)
    if DIFF_START.match(answer):
        return parse_patches(lines)
    if not any(
        mark in answer for mark in ("```", "~~~", "+++ ", " SEARCH", "*** ", "diff --", "\n    ")
    ):
        return []
    reader = _Reader(FileNames(paths))
    for part in prose_and_blocks(lines):
        if isinstance(part, Paragraph):
            reader.read_prose(part)
        else:
            reader.read_block(part)
    patches = reader.finish()
    if _count_hunks(lines) > reader.hunks_read and any(not p.is_optional for p in patches):
        patches.append(Patch(flaw="the answer has more hunks, outside any diff block"))
    return patches


class _Reader:
    def __init__(self, names: FileNames) -> None:
        self._names = names
        self._alternatives = intent.Alternatives()
        self._patches: list[Patch] = []
        self._last: list[Patch] = []
        """Those of the block before."""
        self._prose: list[str] = []
        """Since that block."""
        self._warning_level = 0
        """Of the heading, if the answer is under one that warns against its own content."""
        self.hunks_read = 0

    def read_prose(self, prose: Paragraph) -> None:
        text, level = prose
        self._names.read_prose(text, level)
        self._alternatives.read_prose(text, level)
        if level and not 0 < self._warning_level < level:
            self._warning_level = level if intent.warns_against(text) else 0
        if not self._prose and not level and intent.warns_against_last(text):
            _hold_back(self._last)
        last = self._last[-1] if self._last and not self._prose else Patch()
        if last.listing and not last.name and (name := intent.name_for_last(text)):
            last.old_name = last.new_name = name
            last.listing.is_called_new = True
            self._names.end_block()
        self._prose.append(text)

    def read_block(self, block: Block) -> None:
        self._names.read_info(block.info)
        if not any(map(str.strip, block.lines)):
            return
        patches = self._patches_in(block)
        if patches and not block.is_closed:
            patches[-1].flaw = "the answer ends in the middle of this patch"
        lead_in = self._lead_in()
        for patch in patches:
            patch.line, patch.lead_in = block.line, lead_in
        if self._warning_level or intent.warns_against(lead_in):
            _hold_back(patches)
        self._alternatives.add(patches)
        self._patches += patches
        self._last, self._prose = patches, []
        self._names.end_block()

    def finish(self) -> list[Patch]:
        """Beside diffs for the same file, plain code is likely to be their explanation."""
        diffed = {patch.name for patch in self._patches if patch.hunks and not patch.is_optional}
        names = {name.rpartition("/")[2] for name in diffed}
        for patch in self._patches:
            listing = patch.listing
            is_loose = listing and listing.extent == "unknown" and not listing.is_labelled
            if not is_loose and not (patch.hunks and patch.is_optional):
                continue
            if patch.name.rpartition("/")[2] in names or (diffed and not patch.name):
                patch.is_optional = True
                patch.question = patch.question or "it may only explain the answer's diffs"
        self._alternatives.mark()
        return self._patches

    def _lead_in(self) -> str:
        """The last prose, with the one before it if that is just the file's name."""
        is_only_name = self._prose and self._prose[-1].strip("*`: ") == self._names.label
        return " ".join(self._prose[-2:-1] if is_only_name else self._prose[-1:])

    def _patches_in(self, block: Block) -> list[Patch]:
        if block.is_diff or _has_marked_lines(block.lines):
            return self._diff(block.lines)
        is_own_file = self._names.label.endswith((".sh", ".bash")) or (
            block.lines[0].startswith("#!") and self._names.label
        )
        if block.language in ("", *SHELLS) and not is_own_file:
            script = read_script(block.lines)
            patches = [patch for diff in script.diffs for patch in self._diff(diff)]
            if patches or script.files or (block.language and script.other_changes):
                return [*patches, *script.files, *script.as_unrun()]
        return [patch for lines in self._titled(block) for patch in self._listing(block, lines)]

    def _diff(self, lines: list[str]) -> list[Patch]:
        names = self._names
        self.hunks_read += _count_hunks(lines)
        if re.fullmatch(search_replace.START, "".join(lines[:1]).lstrip()):
            patches = search_replace.parse_search_replace(lines)
        else:
            has_header = "".join(lines[1:2]).startswith(("--- ", "+++ ", "*** ", "diff "))
            first = "".join(lines[:1])
            if title := not has_header and first[:1] not in " +-" and names.title_in(first):
                names.take(title)
            patches = parse_patches(lines[1:] if title else lines)
            if not patches:
                return [Patch(flaw="no line of this diff has a + or a -", is_optional=True)]
        for patch in patches:
            # The topic proves less than a label, so the patch needs old lines that can confirm it.
            can_confirm = all(hunk.old for hunk in patch.hunks)
            if not patch.name:
                name = names.mentioned or (names.topic if can_confirm else "")
                patch.old_name = patch.new_name = name
            # With no file and no hunk header, a diff block may be only an illustration.
            patch.is_optional = not patch.name and not _count_hunks(lines)
            names.topic = patch.name
        return patches

    def _titled(self, block: Block) -> Iterator[list[str]]:
        """The block's code, split where comments name files. Each is the label meanwhile."""
        lines, names = block.lines, self._names
        if not names.title_in(lines[0]):
            yield lines
            return
        starts = [
            index
            for index, line in enumerate(lines)
            if not index
            or (not lines[index - 1].strip() and line[:1].strip() and names.title_in(line))
        ]
        for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
            names.take(names.title_in(lines[start]))
            self._prose[-1:] = [" ".join([*self._prose[-1:], lines[start]])]
            yield lines[start + 1 : end]

    def _listing(self, block: Block, lines: list[str]) -> list[Patch]:
        names, said = self._names, " ".join(self._prose[-2:])
        name = names.mentioned or names.topic
        name = name if is_written_in(name, block.language) else ""
        lines = _without_blank_edges(lines)
        is_offered = bool(name and names.mentioned) or (
            block.language not in SHELLS and re.search(r"(?i)\bfile\b", self._lead_in())
        )
        if not lines or (block.language in _NOT_CODE and not is_offered):
            return []
        listing = Listing(lines, block.language, is_labelled=bool(name and names.label))
        patch = Patch(name, name, listing=listing, is_optional=not listing.is_labelled)
        if name and names.mentioned:
            listing.is_called_new = intent.calls_it_new(said, name)
            listing.is_labelled |= name == names.heading
            if intent.calls_it_whole(said, name):
                listing.extent, patch.is_optional = "whole", False
            elif intent.calls_it_a_part(self._lead_in()):
                listing.is_labelled, patch.is_optional = False, True
        patch.is_optional |= name.startswith(("/", "~"))
        if listing.extent == "unknown" and intent.only_describes(self._lead_in()):
            patch.is_optional, patch.question = True, "the answer may only be describing the code"
        if block.may_go_on:
            patch.question = "a fence inside it may have cut it short"
        old = self._last[-1] if self._last and len(self._prose) == 1 else None
        if old and old.listing and intent.pairs_old_with_new(old.lead_in, self._prose[0]):
            listing.replaces = old.listing.lines
            self._patches = [earlier for earlier in self._patches if earlier is not old]
            old.is_optional, patch.is_optional = True, not name
        return [patch]


def _hold_back(patches: list[Patch]) -> None:
    for patch in patches:
        patch.question, patch.is_optional = _COUNTER_EXAMPLE, True


def _has_marked_lines(lines: list[str]) -> bool:
    """Whether a block in some other language is a diff all the same."""
    marks = {line[0] for line in lines if line.strip()}
    starts_hunk = any(map(_HUNK_START.match, lines[:2])) and bool(marks & {"+", "-"})
    return starts_hunk or ({"+", "-"} <= marks <= {"+", "-", " "})


def _without_blank_edges(lines: list[str]) -> list[str]:
    filled = [index for index, line in enumerate(lines) if line.strip()]
    return lines[filled[0] : filled[-1] + 1] if filled else []


def _count_hunks(lines: list[str]) -> int:
    return sum(bool(_HUNK_START.match(line)) for line in lines)
