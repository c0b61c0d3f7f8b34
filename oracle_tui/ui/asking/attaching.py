"""The dialog's attachments: adding and removing them, and the line that lists them."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from textual.content import Content

from oracle_tui.errors import OracleError
from oracle_tui.pack.attachments import AttachedFile, read_attachments
from oracle_tui.pack.file_kinds import is_text
from oracle_tui.pack.manifest import Redaction
from oracle_tui.pack.tokens import count_tokens
from oracle_tui.text import one_line, rounded, size
from oracle_tui.ui.asking.file_tree import SECRET_WARNING
from oracle_tui.ui.dialogs.entry import LineEntry, typed_path
from oracle_tui.ui.themes import MUTED
from oracle_tui.ui.widgets.labels import dotted, label
from oracle_tui.ui.window import Choice, Window

ADVICE = "A log, a picture or any other file. Type its path, or drop it here."


class _Checked(NamedTuple):
    amount: str
    file: AttachedFile


class Attachments:
    def __init__(self, project: Path) -> None:
        self._project = project
        self._checked: dict[str, _Checked] = {}
        self.secrets: set[str] = set()
        """Those that the person has let in."""

    @property
    def paths(self) -> list[str]:
        return list(self._checked)

    @property
    def redacted(self) -> list[Redaction]:
        return [found for checked in self._checked.values() for found in checked.file.redacted]

    @property
    def contents(self) -> list[bytes]:
        return [checked.file.content for checked in self._checked.values()]

    def line(self) -> Content:
        names = (
            label(one_line(Path(path).name, 30)) + label(f" {checked.amount}", MUTED)
            for path, checked in self._checked.items()
        )
        return label("With ", MUTED) + dotted(*names) if self._checked else label("")

    async def add(self, paths: Sequence[str]) -> None:
        for path in paths:
            self._checked[path] = await asyncio.to_thread(self._check, path)

    async def edit(self, app: Window) -> None:
        """Ask which file to add, or to take off."""
        if self._checked:
            removals = [Choice(f"Remove {path}", path) for path in self._checked]
            chosen = await app.choose("Attachments", [Choice("Attach another…", ""), *removals])
            if chosen != "":
                self._checked.pop(chosen or "", None)
                self.secrets.discard(chosen or "")
                return
        if not (typed := await app.ask(LineEntry("Attach a file", ADVICE))):
            return
        path = str(typed_path(typed, self._project))
        try:
            await self.add([path])
        except OracleError as error:
            if error.code != "attachment_secret":
                raise
            warning = f"{path}\n\n{SECRET_WARNING}"
            if await app.confirm("Send this secret file?", warning, "send it with this job"):
                self.secrets.add(path)
                await self.add([path])

    def _check(self, path: str) -> _Checked:
        """The others are read too, so that one too many is refused now."""
        others = [other for other in self._checked if other != path]
        file = read_attachments(self._project, [*others, path], self.secrets)[-1]
        if not is_text(file.content):
            return _Checked(size(len(file.content)), file)
        return _Checked(f"{rounded(count_tokens(file.content))} tokens", file)
