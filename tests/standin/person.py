"""Someone who uses a rebuilt page with the mouse and keyboard, knowing only how it looks."""

import re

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
        return [it.textContent.replace(" ▾", ""), hint].includes(words);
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
        announcement = self.changes["announcement"]
        if announcement != "late":
            self.close(announcement)
        self.click("Ask Grok anything" if self.is_grok else "Ask ChatGPT")
        self.page.keyboard.insert_text(text)
        if announcement == "late":
            self.close(announcement)
        self.choose(tier, "Auto" if self.is_grok else "Medium")
        self.attach()
        while not self.site.questions:  # Send is grey until the upload ends.
            if place := self.page.evaluate(FIND, [None, "Send"]):
                self.page.mouse.click(*place)

    def close(self, announcement):
        match announcement:
            case "bare_overlay":
                self.click("Not now")
            case _:
                self.click(icon="Close")

    def choose(self, tier, current):
        match self.changes["picker"]:
            case "select":
                self.page.get_by_role("combobox").last.select_option(label=tier)
            case "radios":
                self.click(tier)
            case _:
                self.click(current)
                self.click(tier)

    def attach(self):
        steps = {"menu_row": ["Add photos & files"], "dialog": ["Browse"]}
        with self.page.expect_file_chooser() as chooser:
            self.click(icon="Attach" if self.is_grok else "Add files")
            for words in steps.get(self.changes["upload"], ()):
                self.click(words)
        chooser.value.set_files(PACK)
        self.page.get_by_text(re.compile("pack.zip")).wait_for()

    def click(self, words=None, icon=None):
        self.page.locator("main > :last-child > *").wait_for()
        sought = [self.site.words.get(words, words), icon]
        place = self.page.evaluate(FIND, sought)
        assert place, f"{sought} is not on the screen"
        self.page.mouse.click(*place)
