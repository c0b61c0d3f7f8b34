"""Where a job's patches are: in its answer's fenced blocks, and in the files saved with it."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO, NamedTuple

from oracle_tui.answers.parser import parse_patches
from oracle_tui.answers.patch import Patch
from oracle_tui.errors import OracleError
from oracle_tui.jobs.record import Job
from oracle_tui.jobs.store import JobStore
from oracle_tui.text import size

LARGEST_SOURCE = 32 * 1024 * 1024

_ENDINGS = (".patch", ".diff")
_OPENER = re.compile(r"([ \t>]*(?:(?:[-*+]|\d+[.)]) +)?)(`{3,}|~{3,})([^`]*)")
_DIFF_LINE = re.compile(r"(?m)^(@@|diff --git |\+|-[^ \n-]|--[ -]\S)")
_NEXT_PATCH = re.compile(r"(?i)(```|~~~)( *u?diff| *patch|\w*\n(.*<<.*\n)?(diff -|--- |\*\*\* ))")
_HUNK_HEADER = re.compile(r"[\s>]*@@ .*@@")
_DIFF_START = re.compile(r"\s*(diff -|--- \S|Index: |From \w{40} |\*\*\* (Begin Patch|\w+ File:))")
_HERE_DOCUMENT = re.compile(
    r"""\b(?:git apply|apply_patch|patch -p\d|\.patch|\.diff)\b.*<<-? *['"]?(\w+)"""
)
_ONLY_A_NAME = re.compile(r"(?i)[\s#*>\d.)-]*?(?:(?:file|in):? )?[*`]*([\w./-]+\.\w+)[*`:\s]*")
_NAME_IN_INFO = re.compile(r"""(?:^\w+[: ]|(?:title|file|filename|path)=["']?)([\w./-]+\.\w+)""")
_NAME_IN_SENTENCE = re.compile(r"`((?:[\w.-]+/)+[\w.-]+\.\w+)(?::[\d-]+)?`")
_TITLE_LINE = re.compile(r"(?i)(?:#|//|---|\+\+\+) (?:file: )?(?:[ab]/)?([\w./-]+\.\w+)\s*")


class _Block(NamedTuple):
    info: str
    lines: list[str]
    caption: str
    is_closed: bool


def job_patches(store: JobStore, job: Job) -> list[Patch]:
    """Each patch once, though an answer often prints the one that it also offers as a file."""
    folder = store.folder(job.id)
    patches: list[Patch] = []
    for name in job.artifact_names:
        try:
            saved = list(_patches_in_file(folder.artifacts / name))
        except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
            saved = [Patch(name, name, flaw=f"this saved file cannot be opened ({error})")]
        patches += [replace(patch, source=name) for patch in saved]
    with folder.response.open("rb") as answer:
        patches += patches_in_answer(_read(answer))
    return _without_repeats(patches)


def patches_in_answer(answer: str) -> list[Patch]:
    lines = _split(answer)
    if _DIFF_START.match(answer):
        return parse_patches(lines)
    patches: list[Patch] = []
    unread = _count_hunks(lines)
    for block in _blocks(lines):
        diff = _diff_lines(block)
        title = _TITLE_LINE.fullmatch(diff[0][:300]) if diff else None
        has_title = title and not "".join(diff[1:2]).startswith(("--- ", "+++ "))
        found = parse_patches(diff[1:] if has_title else diff)
        unread -= _count_hunks(diff)
        for patch in found:
            if not patch.name:
                name = title[1] if title else _name_beside(block, patch, patches)
                patch.old_name = patch.new_name = name
        if found and not block.is_closed:
            found[-1].flaw = "the answer ends in the middle of this patch"
        # With no file and no hunk header, a diff block is only an illustration.
        is_meant = any(line.startswith("@@") for line in block.lines)
        patches += [patch for patch in found if patch.name or is_meant]
    if patches and unread > 0:
        patches.append(Patch(flaw="the answer has more hunks, outside any diff block"))
    return patches


def _name_beside(block: _Block, patch: Patch, earlier: list[Patch]) -> str:
    """The file that the fence or the line above it names, for a diff without a header."""
    if named := _NAME_IN_INFO.search(block.info) or _ONLY_A_NAME.fullmatch(block.caption):
        return named[1]
    # A sentence proves less, so the hunk's own lines have to confirm the file.
    if not all(hunk.old for hunk in patch.hunks):
        return ""
    mentioned: list[str] = _NAME_IN_SENTENCE.findall(block.caption)
    if earlier and "same file" in block.caption:
        return earlier[-1].name
    return mentioned[0] if len(mentioned) == 1 else ""


def _count_hunks(lines: list[str]) -> int:
    return sum(bool(_HUNK_HEADER.match(line)) for line in lines)


def _blocks(lines: list[str]) -> Iterator[_Block]:
    """Not CommonMark's rule, by which a context line that holds a fence would end the block."""
    caption, position = "", 0
    while position < len(lines):
        line = lines[position]
        position += 1
        if not (opener := _OPENER.fullmatch(line)):
            caption = line[:300] if line.strip() else caption
            continue
        margin, fence, info = opener.groups()
        indent = re.compile(rf"[ \t>]{{0,{len(margin)}}}")
        end = _closing_line(lines, position, re.compile(rf"{indent.pattern}{fence}\s*"))
        body = [indent.sub("", line, count=1) for line in lines[position:end]]
        yield _Block(info.strip()[:300], body, caption, end < len(lines))
        caption, position = "", end + 1


def _closing_line(lines: list[str], start: int, closer: re.Pattern[str]) -> int:
    """A Markdown file's fence may be context that lost its prefix: then the diff goes on."""
    fences = (n for n in range(start, len(lines)) if closer.fullmatch(lines[n]))
    closing = next(fences, len(lines))
    names = [line for line in lines[start:closing] if line.startswith("+++ ")]
    if not any(re.search(r"\.(md|mdx|markdown)\b", name) for name in names):
        return closing
    previous = closing
    for fence in fences:
        # A fence that did not end the diff may open the next block instead.
        between = "\n".join(lines[previous + (previous == closing) : fence])
        another = _NEXT_PATCH.search(between)
        if _DIFF_LINE.search(between, 0, another.start() if another else len(between)):
            closing = fence
        elif another:
            break
        previous = fence
    return closing


def _diff_lines(block: _Block) -> list[str]:
    if block.info.lower().startswith(("diff", "patch", "udiff")):
        return block.lines
    for position, line in enumerate(block.lines):
        if "<<" in line and (here := _HERE_DOCUMENT.search(line[:300])):
            rest = [*block.lines[position + 1 :], here[1]]
            end = rest.index(here[1])
            return rest[:end]
    return block.lines if _DIFF_START.match("".join(block.lines[:3])) else []


def _patches_in_file(path: Path) -> Iterator[Patch]:
    """The patches in a saved file, or in the members of a saved zip."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            for name in sorted(n for n in archive.namelist() if n.lower().endswith(_ENDINGS)):
                with archive.open(name) as member:
                    yield from parse_patches(_split(_read(member)))
    elif path.is_file():
        with path.open("rb") as file:
            start = file.peek()[:200].decode("utf-8-sig", errors="replace")
            if path.name.lower().endswith(_ENDINGS) or _DIFF_START.match(start):
                yield from parse_patches(_split(_read(file)))


def _read(file: IO[bytes]) -> str:
    content = file.read(LARGEST_SOURCE + 1)
    if len(content) > LARGEST_SOURCE:
        raise OracleError(
            "patch_too_large",
            f"{file.name} is larger than {size(LARGEST_SOURCE)}.",
            "Apply it with `git apply`.",
        )
    return content.decode("utf-8-sig", errors="surrogateescape")


def _split(text: str) -> list[str]:
    """If only some lines end in CRLF, those are a CRLF file's, and keep their CR."""
    is_all_crlf = text.count("\r\n") == text.count("\n")
    return text.split("\r\n" if is_all_crlf else "\n")


def _without_repeats(patches: list[Patch]) -> list[Patch]:
    """A repeat has the same lines, or the same changes as a hunk from another source."""
    kept, wholes = [], set()
    sources: dict[tuple[str, ...], str] = {}
    for patch in patches:
        had_hunks = bool(patch.hunks)
        patch.hunks = [
            hunk
            for hunk in patch.hunks
            if sources.setdefault((patch.name, *hunk.changes), patch.source) == patch.source
        ]
        whole = (patch.old_name, patch.new_name, *("\n".join(h.lines) for h in patch.hunks))
        if whole not in wholes and (patch.hunks or not had_hunks):
            wholes.add(whole)
            kept.append(patch)
    return kept
