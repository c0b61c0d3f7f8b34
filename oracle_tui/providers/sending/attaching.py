"""Hands files to the page: by a file input, a drop, a button's file chooser or a paste.

A way counts once the page shows the file or starts to upload it. The editor is empty meanwhile, so
that no press can send anything.
"""

import mimetypes
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

from playwright.async_api import FileChooser

from oracle_tui.providers.browser import tab as tabs
from oracle_tui.providers.browser.tab import Element, Missing, Tab
from oracle_tui.providers.sending import menus
from oracle_tui.providers.sending.uploads import Uploads

MOST_ROWS = 2

Way = Callable[[Path], Awaitable[bool]]
"""Offers a file to the page. False if there was nothing to offer it to."""

_SHOWN_TIMES = """(page, name) =>
  page.control("attachment").length + page.text(document.body).split(name).length"""
_NEW_INPUT = '() => Object.assign(document.createElement("input"), { type: "file" })'
_TRANSFER = """(input, kind) => {
  const [editor] = window[Symbol.for("oracle-tui")].control("editor");
  const data = new DataTransfer();
  for (const file of input.files) data.items.add(file);
  const options = { bubbles: true, cancelable: true, composed: true };
  const drag = (type) =>
    !editor.dispatchEvent(new DragEvent(type, { ...options, dataTransfer: data }));
  if (!editor) return false;
  if (kind === "paste")
    return !editor.dispatchEvent(new ClipboardEvent("paste", { ...options, clipboardData: data }));
  drag("dragenter");
  const isWelcome = drag("dragover");
  drag(isWelcome ? "drop" : "dragleave");
  return isWelcome;
}"""


class Attacher:
    def __init__(self, tab: Tab, uploads: Uploads) -> None:
        self._tab = tab
        self._uploads = uploads
        self._chooser: FileChooser | None = None

    async def attach(self, files: Sequence[Path]) -> None:
        await self._uploads.expect(files)
        for file in files:
            # The page may have been starting, or a dialog may have come in the way.
            if not (await self._attach(file) or await self._attach(file)):
                raise Missing("file_input")

    async def likeliest_way(self) -> str:
        """For `doctor`, which attaches nothing."""
        snapshot = await self._tab.look("file_input", "pressable")
        if any(not it.accept for it in snapshot["file_input"]):
            return "a file input"
        if not plus_buttons(self._tab, snapshot["pressable"]):
            raise Missing("file_input")
        return "a button that may open a file chooser"

    async def _attach(self, file: Path) -> bool:
        tab, stem = self._tab, file.name[:16]
        before = await tab.run(_SHOWN_TIMES, stem), self._uploads.begun
        async for name, way in self._ways(file):
            if not await way(file):
                continue
            # A page that takes a file may show nothing of it for a few seconds.
            seconds = tabs.REACTION_SECONDS * (1 if name in ("drop", "paste") else 2)
            async for _ in tab.watch("attachment", seconds=seconds):
                if self._uploads.begun > before[1] or await tab.run(_SHOWN_TIMES, stem) > before[0]:
                    tab.learned.put("attaching", name)
                    return True
        return False

    async def _ways(self, file: Path) -> AsyncIterator[tuple[str, Way]]:
        """The one that worked last comes first, and pressing an unknown button last."""
        names = ["input", "drop", "outer input", "button", "paste", "any input", "any button"]
        last = self._tab.learned.get("attaching", str)
        tried: set[int] = set()
        for name in sorted(names, key=lambda it: it != last or it.startswith("any")):
            if name in ("drop", "paste"):
                yield name, partial(self._transfer, name)
                continue
            control = "file_input" if name.endswith("input") else "pressable"
            found = self._candidates(name, (await anext(self._tab.watch(control)))[control], file)
            for element in (it for it in found if it.key not in tried):
                tried.add(element.key)
                yield name, partial(self._set if control == "file_input" else self._press, element)

    def _candidates(self, way: str, elements: list[Element], file: Path) -> list[Element]:
        if way.endswith("button"):
            return plus_buttons(self._tab, elements, or_first=way == "any button")
        if way == "any input":
            return [it for it in elements if it.place != "aside" and "image" not in it.accept]
        is_overridden = len(self._tab.data.controls["file_input"]) > 1
        places = ("composer",) if way == "input" and not is_overridden else ("composer", "page")
        fitting = [it for it in elements if it.place in places and accepts(it.accept, file)]
        return sorted(
            fitting, key=lambda it: (not self._tab.recalls("attach", it), bool(it.accept))
        )

    async def _set(self, element: Element, file: Path) -> bool:
        if handle := await self._tab.handle(element):
            await handle.set_input_files(file)
        return bool(handle)

    async def _transfer(self, kind: str, file: Path) -> bool:
        carrier = (await self._tab.page.evaluate_handle(_NEW_INPUT)).as_element()
        assert carrier
        await carrier.set_input_files(file)
        return bool(await carrier.evaluate(_TRANSFER, kind))

    async def _press(self, button: Element, file: Path) -> bool:
        """Follow a button, and the likeliest rows of its menu, to a file chooser or a new input."""
        tab, pressed = self._tab, [button]
        inputs = {it.key for it in (await tab.look("file_input"))["file_input"]}

        def on_chooser(chooser: FileChooser) -> None:
            self._chooser = chooser
            tab.wake()

        def has_reacted(now: list[Element]) -> bool:
            return bool(self._chooser or menus.new(now))

        tab.page.on("filechooser", on_chooser)
        try:
            with tab.on_obstacles(None):
                now = await menus.open_by(tab, button, has_reacted)
                if not has_reacted(now):
                    now = await menus.open_by(tab, button, has_reacted, second_way=True)
                while (
                    not (is_taken := await self._give(file, inputs)) and len(pressed) <= MOST_ROWS
                ):
                    if not menus.new(now):
                        now = await menus.open_by(tab, button, has_reacted)
                    if not (row := self._next_row(menus.new(now), pressed)):
                        break
                    pressed.append(row)
                    now = await menus.open_submenu(tab, row, lambda _: self._chooser)
                await (self._finish_dialog() if is_taken else menus.close(tab, button))
        finally:
            tab.page.remove_listener("filechooser", on_chooser)
        if is_taken:
            tab.remember("attach", button.remembered, pressed[-1].remembered)
        return is_taken

    async def _give(self, file: Path, old_inputs: set[int]) -> bool:
        chooser, self._chooser = self._chooser, None
        if chooser and accepts(await chooser.element.get_attribute("accept") or "", file):
            await chooser.set_files(file)
            return True
        inputs = (await self._tab.look("file_input"))["file_input"]
        fresh = [it for it in inputs if it.key not in old_inputs and accepts(it.accept, file)]
        return bool(fresh) and await self._set(fresh[0], file)

    def _next_row(self, rows: list[Element], pressed: list[Element]) -> Element | None:
        """A row that speaks of files, or else the first, which is where menus keep that one."""
        tab, done = self._tab, {it.remembered for it in pressed}
        rows = [it for it in rows if it.enabled and it.chosen is None and _is_harmless(tab, it)]
        likely = [it for it in rows if tab.recalls("attach", it)]
        likely += [it for it in rows if tab.says("attach", it)]
        return next((it for it in likely or rows[:MOST_ROWS] if it.remembered not in done), None)

    async def _finish_dialog(self) -> None:
        """A dialog for uploads may wait for its Done."""
        now = menus.new(await menus.pressables(self._tab))
        done = [
            it for it in now if it.place == "dialog" and self._tab.data.says("confirm", it.title)
        ]
        if done and not self._tab.is_harmful(done[-1]):
            await self._tab.press(done[-1])


def plus_buttons(tab: Tab, elements: list[Element], *, or_first: bool = False) -> list[Element]:
    """The composer's buttons that may offer files and tools, likeliest first."""

    def score(it: Element) -> int:
        is_known = tab.recalls("attach", it)
        if it.place != "composer" and not is_known:
            return 0
        return 4 * is_known + 2 * tab.says("attach", it) + (it.opens and len(it.text) < 3)

    usable = [
        it
        for it in elements
        if it.enabled and it.chosen is None and not it.options and _is_harmless(tab, it)
        if not (it.text and tab.recalls("picker", it, any_text=bool(it.name)))
    ]
    if or_first:
        own = [it for it in usable if it.place == "composer"]
        return sorted(own, key=lambda it: (not it.opens, -it.from_corner))[:MOST_ROWS]
    return sorted(filter(score, usable), key=score, reverse=True)


def accepts(accept: str, file: Path) -> bool:
    """Whether an input with this `accept` takes the file."""
    kind, packing = mimetypes.guess_type(file.name)
    kind = f"application/{packing}" if packing else kind or ""
    entries = [it.strip().lower() for it in accept.split(",") if it.strip()]
    name = file.name.lower()
    return not entries or any(name.endswith(it) or fnmatch(kind or "a/a", it) for it in entries)


def _is_harmless(tab: Tab, element: Element) -> bool:
    is_other = any(tab.says(kind, element) for kind in ("voice", "dismiss", "send", "stop"))
    return not tab.is_harmful(element) and (tab.says("attach", element) or not is_other)
