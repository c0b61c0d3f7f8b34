"""Reading the files and diffs out of a shell script's here-documents. Nothing is ever run."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from oracle_tui.answers.patch import Listing, Patch
from oracle_tui.text import one_line

HERE_DOCUMENT = re.compile(
    r"""(?<!<)<<(?P<tabs>-?) *(?P<quote>['"\\]?)(?P<end>[A-Za-z_]\w*)['"]?"""
)
LONGEST_COMMAND = 300

_APPLIES_PATCH = re.compile(r"(?!.* (-R|--reverse)\b).*(git apply|patch\b|\.diff\b)")
_WORD = r"""(?:"([^"]+)"|'([^']+)'|([^\s<>|;&]+))"""
_WRITES = re.compile(rf"\btee +(-a +)?{_WORD}|\bcat +(?:- +)?>(>?) *{_WORD}")
_CHANGES_FOLDER = re.compile(r"(?:^|&& )(?:cd|pushd) +([\w.][\w./-]*)")
_MAKES_EXECUTABLE = re.compile(r"chmod +(?:[ua]?\+x|755) +(.+)")
_CHANGES_FILES = re.compile(
    r"(?:^|&& |; )(?:git +)?(?:mv|rm|cp|ln|touch|apply|patch|sed +-\w*i|perl +-\w*i"
    r"|(?:echo|printf|cat|jq|awk|sed)\b.*[^2&-]>(?!&| */dev/))"
)


@dataclass
class ScriptChanges:
    diffs: list[list[str]] = field(default_factory=list)
    files: list[Patch] = field(default_factory=list)
    other_changes: list[str] = field(default_factory=list)
    """The commands that would change files in some other way."""

    def as_unrun(self) -> list[Patch]:
        """They hold up the script's own files, which would be only a part of its change."""
        if not self.other_changes:
            return []
        flaw = f"commands are never run, such as `{one_line(self.other_changes[0], 60)}`"
        return [Patch(flaw=flaw, is_optional=not self.files)]


def read_script(lines: list[str]) -> ScriptChanges:
    script, folder, rest = ScriptChanges(), "", iter(lines)
    for line in rest:
        command = line[:LONGEST_COMMAND].strip()
        if command.startswith("#"):
            continue
        if entered := _CHANGES_FOLDER.search(command):
            folder = posixpath.join(folder, entered[1])
        if opener := HERE_DOCUMENT.search(command):
            body, is_closed = _body(opener, rest)
            if _APPLIES_PATCH.match(command) and not re.search(r"patch\w*\.(?!patch)\w", command):
                script.diffs.append(body)
            elif target := _WRITES.search(command.replace(opener[0], "")):
                patch = _file(target, folder, body, is_literal=bool(opener["quote"]))
                if line[0].isspace() or "||" in command:
                    patch.question = "the script may write it only in some cases"
                patch.flaw = patch.flaw if is_closed else "its here-document does not end"
                script.files.append(patch)
            else:
                script.other_changes.append(command)
        elif executable := _MAKES_EXECUTABLE.fullmatch(command):
            names = {_path(folder, name) for name in executable[1].split()}
            for patch in script.files:
                patch.is_executable = True if patch.name in names else patch.is_executable
        elif _CHANGES_FILES.search(command):
            script.other_changes.append(command)
    return script


def _body(opener: re.Match[str], rest: Iterator[str]) -> tuple[list[str], bool]:
    """A here-document's lines, and whether it ends."""
    body: list[str] = []
    for written in rest:
        line = written.lstrip("\t") if opener["tabs"] else written
        if line.rstrip() == opener["end"]:
            return body, True
        body.append(line)
    return body, False


def _file(target: re.Match[str], folder: str, body: list[str], *, is_literal: bool) -> Patch:
    groups = target.groups()
    appends, *names = groups[:4] if target[0].startswith("tee") else groups[4:]
    name = _path(folder, next(filter(None, names)))
    patch = Patch(name, name, is_optional=name.startswith(("/", "~")))
    if not is_literal:
        text = "\n".join(body)
        if re.search(r"\$[\w{(]|`", re.sub(r"(?s)\\.", "", text)):
            patch.question = "a shell would have expanded the $ or ` in it, which stay as they are"
        body = re.sub(r"\\([$`\\])|\\\n", r"\1", text).split("\n")
    if "$" in name:
        patch.flaw = "its path depends on a shell variable"
    patch.listing = Listing(body, extent="appended" if appends else "whole", is_labelled=True)
    return patch


def _path(folder: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(folder, name))
