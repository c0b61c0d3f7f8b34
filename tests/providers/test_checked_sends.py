"""Jobs whose page sends late, wrongly or only for the user, and jobs with tools and projects."""

import asyncio
import json

import pytest

from oracle_tui.providers.browser import tab
from oracle_tui.providers.browser.chromium import Chromium
from oracle_tui.providers.site_data import overrides_path
from oracle_tui.standin.server import json_response
from tests.support.site_jobs import save_sign_in
from tests.support.standin import grok_site
from tests.support.waiting import until

pytestmark = pytest.mark.asyncio(loop_scope="module")

TAMPER = """{
  const stringify = JSON.stringify;
  JSON.stringify = (...parts) => stringify(...parts)?.replace(%s);
}"""
# Send becomes a tick box in the sidebar, which nothing marks as a way to send.
HIDE_SEND = """addEventListener("DOMContentLoaded", () => {
  document.head.innerHTML += "<style>form [type=submit] { display: none }</style>";
  const send = Object.assign(document.createElement("button"), { id: "odd", textContent: "Go" });
  send.onclick = () => document.querySelector("form [type=submit]").click();
  document.body.appendChild(document.createElement("aside")).append(send);
  addEventListener("keydown", (it) => it.key === "Enter" && it.stopPropagation(), true);
})"""


@pytest.fixture
def altered(runner, make_job):
    """A job whose pages first run a script."""

    async def make(script, **options):
        job = make_job(**options)
        await (await runner._open_job(job)).tab.page.add_init_script(script)
        return job

    return make


@pytest.fixture
def quick(monkeypatch):
    monkeypatch.setattr(tab, "REACTION_SECONDS", 0.4)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ('"gpt-6-pro", "gpt-6-mini"', "asked for gpt-6-mini"),
        (r'/"attachments":\[.*?\]/, `"attachments":[]`', "lacked an attached file"),
        (r'/"parts":\[.*?"\]/, `"parts":[""]`', "lacked the question"),
    ],
    ids=["model", "pack", "question"],
)
async def test_a_wrong_request_never_leaves(site, altered, change, words):
    job = await (await altered(TAMPER % change)).run()

    assert (job.outcome, job.delivery.state, site.questions) == ("site_changed", "not_sent", [])
    assert words in job.paused.message


async def test_a_wrong_frame_never_leaves(altered):
    with grok_site() as site:
        save_sign_in(site, "grok")
        script = TAMPER % '`"model":"heavy"`, `"model":"fast"`'
        job = await (await altered(script, provider="grok")).run()

        assert (job.outcome, job.delivery.state, site.questions) == ("site_changed", "not_sent", [])
        assert "asked for fast" in job.paused.message


async def test_an_unknown_model_goes_through_and_is_flagged(site, altered):
    job = await (await altered(TAMPER % '`"model":"gpt-6-pro"`, `"model":"orion"`')).run()

    assert (job.outcome, job.job.model.verified) == ("complete", False)
    assert (job.job.model.observed, "not be confirmed" in job.job.warnings[0]) == ("orion", True)


async def test_a_press_that_made_no_request_is_made_again(site, make_job, quick):
    site.switch(busy_after_seconds=1.5, upload_flow="reserved", suggestions="failing")
    job = await make_job().run()

    assert (job.outcome, [len(it.attachments) for it in site.questions]) == ("complete", [1])
    assert "made no request" in job.files.log.read_text()


async def test_a_slow_page_that_is_pressed_twice_sends_once(site, altered, quick):
    slow = """addEventListener("click", (event) => {
      if (event.target.type !== "submit" || event.isLate) return;
      event.preventDefault();
      event.stopPropagation();
      const late = Object.assign(new MouseEvent("click", { cancelable: true }), { isLate: true });
      setTimeout(() => event.target.dispatchEvent(late), 600);
    }, true)"""
    job = await (await altered(slow)).run()

    assert (job.outcome, len(site.questions)) == ("complete", 1)


async def test_a_saved_draft_is_no_send(site, altered):
    site.routes.insert(0, ("POST /draft", lambda _: json_response({})))
    save = """addEventListener("paste", ({ clipboardData }) => {
      const draft = { text: clipboardData.getData("text/plain"), model: "gpt-6-pro", files: [] };
      fetch("/draft", { method: "POST", body: JSON.stringify(draft) });
    }, true)"""
    job = await (await altered(save)).run()

    assert (job.outcome, job.delivery.message_id) == ("complete", site.questions[0].message_id)


async def test_max_is_not_taken_for_pro(site, make_job):
    site.switch(positions=6)
    job = await make_job().run()

    assert (job.outcome, site.uploads, site.position) == ("model_unavailable", {}, 1)
    assert "Max" in job.paused.message


async def test_the_accounts_own_model_is_put_back(site, make_job):
    await make_job().run()
    await make_job(preset="instant").run()

    assert [it.model for it in site.questions] == ["gpt-6-pro", "gpt-6-instant"]
    await until(lambda: site.position == 1)


async def test_a_send_by_hand_is_learned(site, altered, monkeypatch, quick):
    monkeypatch.setattr(Chromium, "has_display", True)
    job = await (await altered(HIDE_SEND)).run()
    assert (job.outcome, job.delivery.state) == ("site_changed", "not_sent")
    assert (job.folder / "logs" / "site_changed.png").read_bytes().startswith(b"\x89PNG")

    resumed = asyncio.create_task(job.paused.until())
    await job.page.click("#odd")
    assert await resumed
    assert (await job.run()).outcome == "complete"
    assert ((await (await altered(HIDE_SEND)).run()).outcome, len(site.questions)) == (
        "complete",
        2,
    )


async def test_attaching_by_hand_is_learned(site, altered, monkeypatch, quick):
    monkeypatch.setattr(Chromium, "has_display", True)
    site.switch(removed=["plus", "file_input"])
    # Only a button in the sidebar leads to the page's own handling of files.
    script = """addEventListener("DOMContentLoaded", () => {
      const clip = Object.assign(document.createElement("button"), { id: "odd", title: "Add" });
      clip.onclick = () => {
        const { onchange } = document.querySelector("form [type=file]");
        Object.assign(document.createElement("input"), { type: "file", onchange }).click();
      };
      document.body.appendChild(document.createElement("aside")).append(clip);
    })"""
    job = await (await altered(script)).run()
    assert (job.outcome, str(job.pack) in job.paused.message) == ("site_changed", True)

    resumed = asyncio.create_task(job.paused.until())
    async with job.page.expect_file_chooser() as chooser:
        await job.page.click("#odd")
    await (await chooser.value).set_files(job.pack)
    assert await resumed
    outcomes = (await job.run()).outcome, (await (await altered(script)).run()).outcome
    assert (outcomes, len(site.uploads)) == (("complete", "complete"), 2)


async def test_a_selector_of_the_users_comes_first(site, altered):
    overrides_path().write_text(json.dumps({"ChatGPT": {"Send": "#odd", "pickerRow": "li"}}))

    assert (await (await altered(HIDE_SEND)).run()).outcome == "complete"


async def test_a_tier_that_the_user_names_by_hand_is_learned(site, altered, monkeypatch):
    monkeypatch.setattr(Chromium, "has_display", True)
    site.switch(shell="old", picker="flat", models_list=False)
    site.switch(rows=["Instant", "Medium", "High", "Extra High", "Max", "Prodigy"])
    job = await (await altered("")).run()
    assert (job.outcome, "Prodigy" in job.paused.message) == ("site_changed", True)

    await job.page.click(".__composer-pill")
    await job.page.click("text=Prodigy")
    assert (await job.run()).outcome == "complete"
    site.position = 0
    assert (await (await altered("")).run()).outcome == "complete"
    assert [it.model for it in site.questions] == ["gpt-6-pro"] * 2


async def test_a_search_does_not_stay_on_for_the_next_job(site, make_job):
    first = await make_job(tool="search", preset="instant").run()
    await make_job(follow_up=first.id, tool="").run()

    assert [it.tool for it in site.questions] == ["search", None]


async def test_research_goes_into_a_project_with_the_pack_as_text(site, make_job):
    job = make_job(tool="research", chatProject="oracle JOBS")
    async with job.running() as task:
        await until(lambda: task.done() or job.delivery.state == "accepted")

    [question] = site.questions
    assert (question.tool, question.attachments[0].name[-3:]) == ("research", ".md")
    assert question.project and job.delivery.project_id


@pytest.mark.parametrize(
    ("switches", "project", "outcome", "words"),
    [
        ({}, "Oracle", "invalid_chat_project", "Recipes, Oracle jobs (old), Oracle jobs"),
        ({"leaves_project": True}, "Recipes", "site_changed", "not for the project Recipes"),
    ],
    ids=["unknown", "left"],
)
async def test_no_question_goes_outside_its_project(
    site, make_job, switches, project, outcome, words
):
    site.switch(**switches)
    job = await make_job(chatProject=project).run()

    assert (job.outcome, site.questions) == (outcome, [])
    assert words in job.files.log.read_text()


async def test_a_job_sends_its_list_of_files(site, make_job, tmp_path):
    (log := tmp_path / "run.log").write_text("failed\n")
    (picture := tmp_path / "shot.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(99))
    bare = await make_job(no_files=True).run()
    full = await make_job(attachments=(str(log), str(picture))).run()

    assert (bare.outcome, full.outcome) == ("complete", "complete")
    endings = [sorted(file.name[-3:] for file in it.attachments) for it in site.questions]
    assert endings == [[], ["log", "png", "zst"]]
