"""Puts a question into the page's editor, of whichever kind, and reads it back."""

import re
from math import inf

from oracle_tui.providers.browser import tab as tabs
from oracle_tui.providers.browser.tab import Missing, Tab

PASTE_LENGTH = 4000  # A much longer paste is turned into an attachment.

# With and without the chips that an editor makes of a link, a tool or its placeholder.
_READ = """(page) => {
  const [editor] = page.control("editor");
  const plain = (node) => {
    if (node.nodeType === Node.TEXT_NODE) return node.data;
    if (node.contentEditable === "false" || !node.checkVisibility?.()) return "";
    const text = [...node.childNodes].map(plain).join("");
    const isInline = !node.matches("br") && getComputedStyle(node).display === "inline";
    return isInline ? text : `\\n${text}\\n`;
  };
  return editor ? [editor.value ?? editor.innerText, editor.value ?? plain(editor)] : [];
}"""
_PASTE = """(page, pieces) => {
  const [editor] = page.control("editor");
  editor?.focus();
  return editor?.isContentEditable && pieces.every((piece) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", piece);
    // ProseMirror drops the blank lines of plain text, but keeps those of its own kind of HTML.
    const paragraph = (textContent) => Object.assign(document.createElement("p"), { textContent });
    const paragraphs = piece.split(/\\r?\\n/).map(paragraph);
    paragraphs[0].dataset.pmSlice = "1 1 []";
    clipboardData.setData("text/html", paragraphs.map((it) => it.outerHTML).join(""));
    const options = { clipboardData, bubbles: true, cancelable: true, composed: true };
    return !editor.dispatchEvent(new ClipboardEvent("paste", options));
  });
}"""
_FOCUS = """(page) => {
  const [editor] = page.control("editor");
  editor?.focus();
  return Boolean(editor) && page.holds(editor, editor.getRootNode().activeElement);
}"""
_REMOVE_ONE = (
    '(page) => page.control("attachment_remove").slice(-1).forEach((it) => page.press(it))'
)


class Composer:
    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._can_paste = True

    async def write(self, text: str) -> bool:
        """Whether the editor took `text` unharmed. Keys are never typed: a newline would send."""
        await self.erase()
        # A paste that failed once may have become an attachment, and would again.
        self._can_paste = self._can_paste and await self._paste(text)
        if self._can_paste:
            return True
        await self.erase()
        await self._focus()
        await self._tab.page.keyboard.insert_text(text)
        return await self._comes_to_hold(text)

    async def erase(self) -> None:
        while not (readings := await self._tab.run(_READ)):
            await self._tab.expect("editor")
        if _lines(readings[0]):
            await self._focus()
            await self._tab.page.keyboard.press("ControlOrMeta+A")
            await self._tab.page.keyboard.press("Delete")
            if not await self._comes_to_hold(""):
                raise Missing("editor", "could not be emptied")

    async def holds(self, text: str) -> bool:
        return _lines(text) in map(_lines, await self._tab.run(_READ) or [""])

    async def remove_attachments(self) -> None:
        left = inf
        async for snapshot in self._tab.watch("attachment_remove"):
            if not snapshot["attachment_remove"]:
                return
            if len(snapshot["attachment_remove"]) < left:
                left = len(snapshot["attachment_remove"])
                await self._tab.run(_REMOVE_ONE)
        raise Missing("attachment_remove", "left a file from an earlier draft")

    async def _focus(self) -> None:
        """Keys must never reach another field, such as that of a dialog that has just come up."""
        async for _ in self._tab.watch("editor"):
            if await self._tab.run(_FOCUS):
                return
            await self._tab.page.keyboard.press("Escape")  # An open menu keeps the focus.
        raise Missing("editor", "did not take the focus")

    async def _paste(self, text: str) -> bool:
        pieces = [text[at : at + PASTE_LENGTH] for at in range(0, len(text), PASTE_LENGTH)]
        return bool(await self._tab.run(_PASTE, pieces)) and await self._comes_to_hold(text)

    async def _comes_to_hold(self, text: str) -> bool:
        if await self.holds(text):
            return True
        has_reacted = text and not await self.holds("")
        seconds = 3 * tabs.MOMENT_SECONDS if has_reacted else tabs.REACTION_SECONDS
        async for _ in self._tab.watch("editor", seconds=seconds):
            if await self.holds(text):
                return True
        return False


def _lines(text: str) -> list[str]:
    """`text` without what editors change harmlessly: blank lines, and the kind of spaces."""
    squeezed = (" ".join(line.split()) for line in re.sub("[\u200b\ufeff]", "", text).split("\n"))
    return [line for line in squeezed if line]
