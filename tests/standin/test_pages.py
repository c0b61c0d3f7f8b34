"""The page really shows its faults, so that a driver which passes has met them."""

import re
from typing import get_args

import pytest
from playwright.sync_api import expect

from oracle_tui.standin.questions import Answer, File
from oracle_tui.standin.switches import Control
from tests.support.standin import chatgpt_site

PACK = {"name": "pack.zip", "mimeType": "application/zip", "buffer": b"bytes"}
PASTE = """(editor, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
}"""


def open_site(page, site):
    page.context.clear_cookies()
    page.context.add_cookies(site.cookies())
    page.goto(site.url)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def send(page, text="Why?"):
    page.get_by_role("textbox").fill(text)
    page.keyboard.press("Enter")


def test_a_question_through_the_new_shell(page):
    with chatgpt_site(mode="work", draft="old", hidden_composer=True, menu_closes=True) as site:
        site.switch(late_busy_sign=False)
        site.script(Answer("First half. TAIL-OK", files=[File("fix.patch", b"patch")]))
        open_site(page, site)
        button(page, "Chat").click()
        for _ in range(2):  # The menu closes after the first step.
            button(page, "Select ChatGPT model").click()
            page.locator("[data-reasoning-slider]").press("ArrowRight")
        expect(page.get_by_role("status")).to_have_text("6 Extra High, 4 of 5.")
        page.keyboard.press("Escape")
        page.get_by_role("textbox", name="Ask ChatGPT").fill("One\n\n  two")
        with site.gates.upload:
            page.get_by_label("Attach files").set_input_files(PACK)
            expect(button(page, "Send")).to_be_disabled()
        with site.gates.midway:
            with site.gates.address:
                button(page, "Send").click()
                expect(page.locator("[data-turn-key]")).to_contain_text("First")
                assert "/c/local-chatgpt%3A" in page.url
            [question] = site.questions
            page.wait_for_url(f"**/c/{question.conversation_id}")
            page.reload()
            expect(button(page, "Stop")).to_be_visible()
        expect(page.locator("[data-chatgpt-selection-message-id]")).to_contain_text("TAIL-OK")
        button(page, "Open preview of fix.patch").focus()
        with page.expect_download() as download:
            button(page, "Download file").click()

        assert download.value.path().read_bytes() == b"patch"
        assert (question.model, question.effort) == ("gpt-6-thinking", "max")
        assert (question.text, question.attachments[0].name) == ("One\n\n  two", "pack.zip")
        assert site.record_reads == 0


def test_a_frozen_page_looks_finished_until_it_is_reloaded(page):
    with chatgpt_site(display="frozen") as site:
        site.script("First half. TAIL-OK")
        open_site(page, site)
        answer = page.locator("[data-chatgpt-selection-message-id]")
        with site.gates.midway:
            send(page)
            expect(answer).to_have_text("First hal")
        expect(button(page, "Regenerate response")).to_be_visible()
        expect(answer).to_have_text("First hal")
        page.wait_for_url(f"**/c/{site.questions[0].conversation_id}")
        page.reload()
        expect(answer).to_have_text("First half. TAIL-OK")


def test_obstacles_come_and_go_with_their_switches(page):
    with chatgpt_site(challenge=True, late_hydration=True, positions=1, locale="de") as site:
        open_site(page, site)
        assert page.title() == "Just a moment..."
        with site.gates.hydration:
            site.switch(challenge=False, dialog="throttle", upload="rejected")
            button(page, "Verstanden").click()
            expect(page.locator("#pending-home-input")).to_be_visible()
        page.locator("[data-codex-intelligence-trigger]").click()
        expect(page.locator("[data-model-picker-view=advanced] [data-disabled]")).to_have_text(
            ["Mittel", "Hoch"]
        )
        page.locator(".ProseMirror").evaluate(PASTE, "x" * 10_001)
        expect(page.get_by_role("alert")).to_contain_text("not supported")
        assert [upload.size for upload in site.uploads.values()] == [10_001]


@pytest.mark.parametrize("shell", ["new", "old"])
def test_every_control_can_be_renamed_and_still_works(page, shell):
    controls, seen = set(get_args(Control)), set()

    def renamed(name):
        found = page.locator(f"[data-renamed={name}]").last
        found.wait_for(state="attached")
        seen.update(page.evaluate("[...document.all].map((element) => element.dataset.renamed)"))
        return found

    with chatgpt_site(shell=shell, renamed=controls) as site:
        open_site(page, site)
        renamed("picker").click()
        page.get_by_role("menuitem", name="Untitled").press("ArrowRight")
        renamed("file_input").set_input_files(PACK)
        renamed("editor").fill("Why?")
        with site.gates.thinking:
            renamed("send").click()
            renamed("stop")
        renamed("copy")

        assert seen == controls | {None}
        assert site.questions[0].effort == "extended"


def choose_tool(page, title):
    button(page, "Add files and more").click()
    page.get_by_text(title).click()


@pytest.mark.parametrize("shell", ["new", "old"])
def test_research_outlasts_its_turn_and_is_stopped_in_its_frame(page, shell):
    with chatgpt_site(shell=shell) as site, site.gates.midway:
        open_site(page, site)
        choose_tool(page, "Web search")
        page.get_by_role("textbox").fill("Why?")
        expect(page.get_by_role("textbox")).to_have_text("Why?")  # The chip went with the text.
        choose_tool(page, "Deep research")
        with site.gates.thinking:
            page.get_by_role("textbox").press("Enter")
            card = page.frame_locator('[title="internal://deep-research"]').frame_locator("#root")
            expect(button(card, "Start")).to_be_visible()
        expect(page.get_by_text("I have started the research")).to_be_visible()
        expect(page.get_by_role("textbox")).to_have_text("Deep research")
        button(card, "Stop research").click()
        site.wait_until(lambda: site.questions[0].stopped)

        assert (site.questions[0].tool, site.questions[0].text[:4]) == ("research", "Why?")


def test_a_chat_begun_on_the_page_of_a_project_belongs_to_it(page):
    with chatgpt_site() as site:
        open_site(page, site)
        page.get_by_role("link", name="Oracle jobs", exact=True).click()
        page.get_by_role("textbox", name="New chat in Oracle jobs").fill("Why?")
        page.keyboard.press("Enter")
        page.wait_for_url(re.compile(r"/g/g-p-\w{32}-oracle-jobs/c/[\da-f-]{36}$"))
        assert site.questions[0].project == "Oracle jobs"
