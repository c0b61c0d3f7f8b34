"""Someone who uses a rebuilt page with the mouse and keyboard, knowing only how it looks."""

import re

from tests.support.waiting import wait_for

PACK = {"name": "pack.zip", "mimeType": "application/zip", "buffer": b"bytes"}
# The middle of the last thing on the screen that shows these words or this icon.
FIND = """async ([words, label]) => {
    const { icon } = await import("/assets/rebuilt/kit.js");
    const path = label && icon(label).svg.match(/ d="(.*?)"/)[1];
    const all = (root) =>
        [...(root?.querySelectorAll("*") ?? [])].flatMap((it) => [it, ...all(it.shadowRoot)]);
    const shows = (it) => {
        const drawn = [it.getAttribute("d"), decodeURIComponent(it.style.backgroundImage)];
        if (label && it.textContent === icon(label).glyph) return true;
        if (label) return drawn.some((text) => text?.includes(path));
        const hint = it.placeholder ?? getComputedStyle(it, "::before").content.split('"')[1];
        return [it.textContent.replace(/ [▾›]/, ""), hint].includes(words);
    };
    const boxes = all(document).filter(shows).map((it) => it.getBoundingClientRect());
    const box = boxes.findLast(({ x, width }) => width && x >= 0 && x < innerWidth);
    return box && [box.x + box.width / 2, box.y + box.height / 2];
}"""


class Person:
    def __init__(self, page, site):
        self.page, self.site = page, site
        self.changes = site.switches.rebuild.changes
        self.is_grok = site.name == "grok"

    def ask(self, text, tier):
        announcement = self.changes.get("announcement")
        if announcement not in ("late", None):
            self.close(announcement)
        self.click("Ask Grok anything" if self.is_grok else "Ask ChatGPT")
        self.page.keyboard.insert_text(text)
        if announcement == "late":
            self.close(announcement)
        self.choose(tier, "Auto" if self.is_grok else "Medium")
        self.attach()
        wait_for(self.has_sent)

    def has_sent(self):
        """Send is grey until the upload ends, so it may take several tries."""
        if not self.site.questions and (place := self.page.evaluate(FIND, [None, "Send"])):
            self.page.mouse.click(*place)
        return self.site.questions

    def close(self, announcement):
        match announcement:
            case "bare_overlay" | "native":
                self.click("Not now")
            case "two":
                self.click("Not now")
                self.click("Not now")
            case "tour":
                self.click("Skip")
            case _:
                self.click(icon="Close")

    def choose(self, tier, current):
        match self.changes.get("picker"):
            case None if not self.is_grok:
                self.click(current)
                for _ in range(3):
                    self.page.locator("[aria-describedby]").press("ArrowRight")
                self.page.keyboard.press("Escape")
            case "select":
                self.page.get_by_role("combobox").last.select_option(label=tier)
            case "radios" | "pills" | "tabs":
                self.click(tier)
            case "range":
                for _ in range(3):
                    self.page.locator("[type=range]").last.press(
                        "ArrowLeft" if self.changes.get("words") == "ar" else "ArrowRight"
                    )
            case "submenu":
                self.click(current)
                self.click("Thinking effort")
                self.click(tier)
            case "sheet":
                self.click(current)
                self.click(tier)
                self.click(icon="Close")
            case _:
                self.click(current)
                self.click(tier)

    def attach(self):
        steps = {
            None: ["Add photos & files"],
            "menu_row": ["Add photos & files"],
            "dialog": ["Browse"],
            "unmarked_popup": ["Attach files"],
            "tray": ["Add photos & files"],
            "submenu": ["Attach files", "Add photos & files"],
            "drop_zone": ["Drop files here"],
        }
        with self.page.expect_file_chooser() as chooser:
            self.click(icon="Attach" if self.is_grok else "Add files")
            for words in steps.get(self.changes.get("upload"), ()):
                self.click(words)
        chooser.value.set_files(PACK)
        self.page.get_by_text(re.compile("pack.zip")).wait_for()

    def click(self, words=None, icon=None):
        sought = [self.site.words.get(words, words), icon]
        place = wait_for(lambda: self.page.evaluate(FIND, sought))
        self.page.mouse.click(*place)
