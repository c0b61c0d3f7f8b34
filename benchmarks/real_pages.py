"""Runs the finder on saved pages of real chat sites: `python -m benchmarks.real_pages DIR`.

Each page's own ids and labels say what is right. The finder sees the page after all its ids,
classes, data attributes and labels have been removed. Scripts and the network are off.
"""

import asyncio
import sys
from pathlib import Path
from types import SimpleNamespace

from playwright.async_api import async_playwright

from benchmarks.harness import report, scratch_home
from oracle_tui.config import Config
from oracle_tui.providers import site_data
from oracle_tui.providers.browser.tab import Tab
from oracle_tui.providers.chatgpt import tiers
from oracle_tui.providers.executable import require_browser
from oracle_tui.providers.sending.attaching import plus_buttons, unmarked_buttons
from oracle_tui.providers.sending.send_button import SendButton
from oracle_tui.providers.sending.tier_names import TierNames
from oracle_tui.providers.sending.triggers import ranked_triggers

RIGHT = {
    "editor": '#prompt-textarea, #userInput, .ProseMirror, .ql-editor, [data-testid*="composer"]'
    ":is(textarea, [contenteditable])",
    "picker": "#model-select-trigger, [data-codex-intelligence-trigger], .__composer-pill,"
    ' [data-testid="model-switcher-dropdown-button"]',
    "plus": '#composer-plus-btn, [aria-label="Add files and more"], button[aria-label="Attach"]',
    "send": '[data-testid$="send-button"], [data-testid="chat-submit"], button[aria-label="Send"],'
    ' button[aria-label="Submit"], button.send-button',
}
# The pages were saved without their style sheets.
STYLE = "<style>.hidden, .cdk-visually-hidden, [class*=fallbackText] { display: none }</style>"
DISGUISE = """(page, right) => {
  const keys = (css) => page.find([css]).map(page.key, page);
  const found = Object.fromEntries(Object.entries(right).map(([name, css]) => [name, keys(css)]));
  for (const element of page.all("body *")) {
    if (getComputedStyle(element).display === "none") element.style.display = "none";
    for (const name of element.getAttributeNames())
      if (/^(id|class|name|title|placeholder|aria-label|data-.*)$/.test(name))
        element.removeAttribute(name);
  }
  return found;
}"""


async def first_choices(tab):
    snapshot = await tab.look("pressable", "picker", "send")
    names = TierNames(tiers.tier_of, tiers.TIERS)
    found = {
        "editor": [await tab.current("editor")],
        "picker": [it for _, it in ranked_triggers(tab, snapshot, names)],
        "plus": plus_buttons(tab, snapshot["pressable"])
        or unmarked_buttons(tab, snapshot["pressable"], None),
        "send": [it for _, it in SendButton(tab).ranked(snapshot)],
    }
    return {name: elements[0].key for name, elements in found.items() if elements and elements[0]}


async def main(folder):
    right = total = 0
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=require_browser(Config()))
        for path in sorted(folder.glob("*.html")):
            page = await browser.new_page(offline=True)
            html = path.read_text(encoding="utf-8").replace("<script", "<script type=off")
            await page.set_content(STYLE + html, wait_until="domcontentloaded")
            tab = Tab(page, "http://localhost/", site_data.built_in("chatgpt"), SimpleNamespace())
            wanted = {name: it for name, it in (await tab.run(DISGUISE, RIGHT)).items() if it}
            chosen = await first_choices(tab)
            missed = [name for name, keys in wanted.items() if chosen.get(name) not in keys]
            right, total = right + len(wanted) - len(missed), total + len(wanted)
            if wanted:
                print(f"{path.name:<50}{', '.join(wanted):<30}missed {', '.join(missed) or '-'}")
            await page.close()
    report(f"controls ranked first, of {total}", 100 * right / total, "%")


if __name__ == "__main__":
    with scratch_home():
        asyncio.run(main(Path(sys.argv[1])))
