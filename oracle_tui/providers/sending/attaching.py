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
from oracle_tui.providers.sending.composer import Composer
from oracle_tui.providers.sending.send_button import LIKELY, NEAR_PIXELS, SendButton
from oracle_tui.providers.sending.uploads import Uploads

WAYS = ("input", "drop", "outer input", "hover", "button", "paste", "any input", "any button")
"""What is surest and does least comes first."""
MOST_BUTTONS = 2
MOST_ROWS = 8

Way = Callable[[Path], Awaitable[bool]]
"""Offers a file to the page. False if there was nothing to offer it to."""

_SHOWN_TIMES = """(page, name) =>
  page.control("attachment").length + page.text(document.body).split(name).length"""
# Some pages make their input only as the pointer or the focus reaches its control.
_REACH_FOR_INPUT = """async (page) => {
  const inputs = page.control("file_input");
  const hasNew = async () => {
    await new Promise((resolve) => setTimeout(resolve, 10));
    return page.control("file_input").some((it) => !inputs.includes(it));
  };
  const beside = page.pressables().filter((it) => page.placeOf(it) === "composer");
  const parts = [...new Set([...page.shown(page.composer()), ...beside])].slice(0, 80);
  const stops = parts.filter((it) => it.tabIndex >= 0);
  parts.filter((it) => !it.ariaHasPopup).forEach((it) => page.hover(it));
  while (!(await hasNew()) && stops.length) stops.shift().focus();
}"""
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
                    tab.learned.put("attaching", "button" if name == "any button" else name)
                    return True
        return False

    async def _ways(self, file: Path) -> AsyncIterator[tuple[str, Way]]:
        """The one that worked last comes first."""
        last = self._tab.learned.get("attaching", str)
        tried: set[int] = set()
        for name in sorted(WAYS, key=lambda it: it != last):
            if name in ("drop", "paste"):
                yield name, partial(self._transfer, name)
                continue
            is_button = name.endswith("button")
            found = await (self._buttons(name) if is_button else self._inputs(name, file))
            for element in (it for it in found if it.key not in tried):
                tried.add(element.key)
                yield name, partial(self._press if is_button else self._set, element)

    async def _inputs(self, way: str, file: Path) -> list[Element]:
        tab = self._tab
        if way == "hover":
            await tab.run(_REACH_FOR_INPUT)
        inputs = (await anext(tab.watch("file_input")))["file_input"]
        if way == "any input":
            return [it for it in inputs if it.place != "aside" and "image" not in it.accept]
        is_overridden = len(tab.data.controls["file_input"]) > 1
        places = ("composer",) if way == "input" and not is_overridden else ("composer", "page")
        fitting = [it for it in inputs if it.place in places and accepts(it.accept, file)]
        return sorted(fitting, key=lambda it: (it.place != "composer", bool(it.accept)))

    async def _buttons(self, way: str) -> list[Element]:
        """Where nothing marks the button, it is at the other end of the composer from Send."""
        tab = self._tab
        if way == "button":
            return plus_buttons(tab, (await anext(tab.watch("pressable")))["pressable"])
        composer, send = Composer(tab), SendButton(tab)
        await send.note_idle()
        await composer.write(".")
        ranked = send.ranked(await tab.look("pressable", "send"))
        woken = next((it for score, it in ranked if score >= LIKELY), None)
        await composer.erase()
        return unmarked_buttons(tab, await menus.pressables(tab), woken)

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
        tab = self._tab

        def on_chooser(chooser: FileChooser) -> None:
            self._chooser = chooser
            tab.wake()

        tab.page.on("filechooser", on_chooser)
        try:
            with tab.on_obstacles(None):
                path = await self._search(button, file)
                await (self._finish_dialog() if path else menus.close(tab, button))
        finally:
            tab.page.remove_listener("filechooser", on_chooser)
        if path:
            tab.remember("attach", *(it.remembered for it in path))
        return bool(path)

    async def _search(self, button: Element, file: Path) -> list[Element]:
        """Press on through whatever a button unfolds. Gives the presses that led to an input."""
        tab = self._tab
        inputs = {it.key for it in (await tab.look("file_input"))["file_input"]}

        def has_reacted(now: list[Element]) -> bool:
            return bool(self._chooser or menus.new(now))

        now = await menus.open_by(tab, button, has_reacted)
        if await self._give(file, inputs):
            return [button]
        if second_way := not menus.new(now):
            now = await menus.open_by(tab, button, has_reacted, second_way=True)
        tried: list[Element] = []
        openers: list[Element] = []
        while not await self._give(file, inputs):
            if tried and not menus.new(now):
                again = menus.find_again(button, now) or button
                now = await menus.open_by(tab, again, has_reacted, second_way=second_way)
            shown = {it.key for it in now}
            if len(tried) == MOST_ROWS or not (row := self._next_row(now, tried, openers)):
                return []
            tried.append(row)
            now = await menus.open_submenu(tab, row, lambda _: self._chooser)
            if any(it.key not in shown for it in menus.new(now)):
                openers.append(row)
        return [button, *openers, *tried[-1:]]

    async def _give(self, file: Path, old_inputs: set[int]) -> bool:
        chooser, self._chooser = self._chooser, None
        if chooser and accepts(await chooser.element.get_attribute("accept") or "", file):
            await chooser.set_files(file)
            return True
        inputs = (await self._tab.look("file_input"))["file_input"]
        fresh = [it for it in inputs if it.key not in old_inputs and accepts(it.accept, file)]
        return bool(fresh) and await self._set(fresh[0], file)

    def _next_row(
        self, now: list[Element], tried: list[Element], openers: list[Element]
    ) -> Element | None:
        """One that worked before or speaks of files, else the first, then one that leads deeper."""
        tab = self._tab
        rows = [
            it
            for it in menus.new(now)
            if it.enabled and it.chosen is None and _is_harmless(tab, it)
        ]
        done = {(it.remembered, it.from_corner) for it in tried}
        fresh = [it for it in rows if (it.remembered, it.from_corner) not in done]
        fresh.sort(key=lambda it: (not tab.recalls("attach", it), not tab.says("attach", it)))
        deeper = [it for it in rows if any(it.remembered == one.remembered for one in openers)]
        return next(iter(fresh + deeper), None)

    async def _finish_dialog(self) -> None:
        """A dialog for uploads may wait for its Done."""
        now = menus.new(await menus.pressables(self._tab))
        done = [
            it for it in now if it.place == "dialog" and self._tab.data.says("confirm", it.title)
        ]
        if done and not self._tab.is_harmful(done[-1]):
            await self._tab.press(done[-1])


def plus_buttons(tab: Tab, elements: list[Element]) -> list[Element]:
    """The composer's buttons that seem to offer files and tools, likeliest first."""

    def score(it: Element) -> int:
        is_known = tab.recalls("attach", it) and bool(it.name or it.text or it.place == "composer")
        if it.place != "composer" and not is_known:
            return 0
        signs = 4 * is_known + 2 * tab.says("attach", it) + (it.opens and len(it.text) < 3)
        return signs * (1 + (it.place == "composer"))

    return sorted(filter(score, _usable(tab, elements)), key=score, reverse=True)


def unmarked_buttons(tab: Tab, elements: list[Element], send: Element | None) -> list[Element]:
    """The composer's buttons that open something, then those farthest from Send."""
    corner = send.from_corner if send else 0
    own = [it for it in _usable(tab, elements) if it.place == "composer"]
    own = [it for it in own if not (send and it.key == send.key)]
    own.sort(key=lambda it: (not it.opens, -abs(it.from_corner - corner)))
    # Dictation and voice sit beside Send, and must not be started.
    return [it for it in own if it.opens or abs(it.from_corner - corner) > NEAR_PIXELS][
        :MOST_BUTTONS
    ] or own[:1]


def _usable(tab: Tab, elements: list[Element]) -> list[Element]:
    return [
        it
        for it in elements
        if it.enabled and (it.chosen is None or not it.text) and _is_harmless(tab, it)
        if not (
            it.options
            or it.slider
            or (it.text and tab.recalls("picker", it, any_text=bool(it.name)))
        )
    ]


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
