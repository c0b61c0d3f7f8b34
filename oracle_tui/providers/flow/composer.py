"""Puts a question and its files into the page's composer, and reads them back."""

import re
from math import inf
from pathlib import Path

from oracle_tui.providers.browser.tab import Missing
from oracle_tui.providers.flow.uploads import Uploads
from oracle_tui.providers.site import Site

PASTE_LENGTH = 4000  # A much longer paste is turned into an attachment.
ECHO_SECONDS = 1.0

_READ = """(page, selectors) => {
  const [editor] = page.find(selectors);
  return editor?.value ?? editor?.innerText ?? "";
}"""
_PASTE = """(page, { selectors, pieces }) => {
  const [editor] = page.find(selectors);
  editor?.focus();
  return pieces.every((piece) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", piece);
    // ProseMirror drops the blank lines of plain text, but keeps those of its own kind of HTML.
    const paragraph = (textContent) => Object.assign(document.createElement("p"), { textContent });
    const paragraphs = piece.split(/\\r?\\n/).map(paragraph);
    paragraphs[0].dataset.pmSlice = "1 1 []";
    clipboardData.setData("text/html", paragraphs.map((it) => it.outerHTML).join(""));
    const paste = new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true });
    return editor && !editor.dispatchEvent(paste);
  });
}"""
# Such a button may show only under the pointer.
_REMOVE_ONE = "(page, selectors) => page.find(selectors).at(-1)?.click()"


class Composer:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._tab = site.tab
        self.uploads = Uploads(site)
        self.files: list[Path] = []
        """What this job has put, or asked the user to put, into the composer."""
        self._can_paste = True

    async def attach(self, files: list[Path]) -> None:
        """Start uploading `files`, in place of whatever a restored draft holds."""
        await self._remove_attachments()
        self.files = files
        await self.uploads.expect(files)
        await self._tab.expect("file_input")
        file_input = self._tab.locator("file_input").first
        takes_several = len(files) == 1 or await file_input.evaluate("input => input.multiple")
        for group in [files] if takes_several else [[file] for file in files]:
            await file_input.set_input_files(group)

    async def write(self, text: str) -> bool:
        """Whether the editor took `text` unharmed. Keys are never typed: a newline would send."""
        await self.erase()
        # A paste that failed once may have become an attachment, and would again.
        self._can_paste = self._can_paste and await self._paste(text)
        if self._can_paste:
            return True
        await self.erase()
        await self._tab.locator("editor").first.focus()
        await self._tab.page.keyboard.insert_text(text)
        return await self._comes_to_hold(text)

    async def erase(self) -> None:
        await self._tab.expect("editor")
        if not await self.holds(""):
            await self._tab.locator("editor").first.press("ControlOrMeta+A")
            await self._tab.page.keyboard.press("Delete")
            if not await self._comes_to_hold(""):
                raise Missing("editor", "could not be emptied")

    async def holds(self, text: str) -> bool:
        return _lines(await self._tab.run(_READ, self._tab.data.controls["editor"])) == _lines(text)

    async def _paste(self, text: str) -> bool:
        pieces = [text[at : at + PASTE_LENGTH] for at in range(0, len(text), PASTE_LENGTH)]
        options = {"selectors": self._tab.data.controls["editor"], "pieces": pieces}
        return await self._tab.run(_PASTE, options) and await self._comes_to_hold(text)

    async def _comes_to_hold(self, text: str) -> bool:
        if await self.holds(text):
            return True
        async for _ in self._tab.watch("editor", seconds=ECHO_SECONDS):
            if await self.holds(text):
                return True
        return False

    async def _remove_attachments(self) -> None:
        left = inf
        async for snapshot in self._tab.watch("attachment_remove"):
            if not snapshot["attachment_remove"]:
                return
            if len(snapshot["attachment_remove"]) < left:
                left = len(snapshot["attachment_remove"])
                await self._tab.run(_REMOVE_ONE, self._tab.data.controls["attachment_remove"])
        raise Missing("attachment_remove", "left a file from an earlier draft")


def _lines(text: str) -> list[str]:
    """`text` without what editors change harmlessly: blank lines, and the kind of spaces."""
    squeezed = (" ".join(line.split()) for line in re.sub("[\u200b\ufeff]", "", text).split("\n"))
    return [line for line in squeezed if line]
