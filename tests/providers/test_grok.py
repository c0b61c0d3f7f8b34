"""Grok jobs from end to end, on the stand-in and on variations of it."""

import asyncio
import hashlib
from datetime import timedelta

import pytest

from oracle_tui.providers.browser.chromium import Chromium
from oracle_tui.providers.grok.site import Grok
from oracle_tui.standin.grok import record, sending
from oracle_tui.standin.questions import Answer, Citation, File
from oracle_tui.standin.server import json_response, refusal
from oracle_tui.text import now
from tests.support.site_jobs import reached, save_sign_in
from tests.support.standin import grok_site
from tests.support.waiting import until

pytestmark = pytest.mark.asyncio(loop_scope="module")

PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(256))
EXACT = "# Plan\n\n1. Mind the *rate limit*.\n\n```diff\n-a\n+\tb  \n```\n\nTAIL-OK"
HALVED = "First half. " * 40 + "TAIL-OK"
SEND_LOOKS_READY = """void setInterval(() => {
  const send = document.querySelector("[data-testid=chat-submit]");
  if (send) send.disabled = false;
}, 5)"""


@pytest.fixture
def site():
    with grok_site() as site:
        save_sign_in(site, "grok")
        yield site


@pytest.fixture
def ask(make_job):
    return lambda prompt=None, **options: make_job(prompt, provider="grok", **options)


@pytest.fixture
def short_grok_waits(short_waits, monkeypatch):
    monkeypatch.setattr(Grok, "silent_seconds", 0.5)


def serve(site, route, document):
    """Give one endpoint another reply; with None it is gone."""
    reply = refusal(404, "Not Found") if document is None else json_response(document)
    site.routes.insert(0, (route, lambda *_: reply))


def without_attachments(monkeypatch):
    whole = record.user_response
    monkeypatch.setattr(
        record,
        "user_response",
        lambda question: {k: v for k, v in whole(question).items() if not k.startswith("file")},
    )


async def test_heavy_answers_with_exact_text_citations_and_files(site, ask):
    files = [File("fix é.patch", b"+a"), File("gone.txt", expired=True)]
    citations = [Citation("A", "https://example.com/a"), Citation("B", "https://b.org/x_(y)")]
    site.script(Answer(f"So.[^1] [^2]\n{EXACT}", citations, files, [PNG]))
    job = ask()
    pack = hashlib.sha256(job.pack.read_bytes()).hexdigest()
    await job.run()

    links = "[example.com](https://example.com/a) [b.org](https://b.org/x_%28y%29)"
    assert job.response == f"So. {links}\n{EXACT}"
    assert (job.job.source, job.job.model.observed, job.job.model.verified) == (
        "json",
        "heavy",
        True,
    )
    [question] = site.questions
    assert [(it.name[-7:], it.sha256) for it in question.attachments] == [(".tar.gz", pack)]
    assert (job.delivery.message_id, job.delivery.sent_model) == (question.message_id, "heavy")
    saved = {path.name: path.read_bytes() for path in job.files.artifacts.iterdir()}
    assert saved == {"fix é.patch": b"+a", "image-1.png": PNG}
    assert [it.display_name for it in job.files.read_artifacts() if it.error] == ["gone.txt"]


async def test_a_signed_address_may_be_on_another_host(site, ask, monkeypatch):
    site.switch(upload_flow="direct")
    monkeypatch.setattr(site, "origin", lambda _: f"http://assets.{site.host}:{site.port}")
    site.script(Answer("", files=[File("out.zip", PNG)]))
    job = await ask().run()

    assert "out.zip" in job.response
    assert (job.files.artifacts / "out.zip").read_bytes() == PNG


@pytest.mark.parametrize(
    "switches",
    [
        {"transport": "lines", "shell": "old", "uppercase_sender": False, "chip": "renamed"},
        {"locale": "de", "session": "login_buttons", "terms_gate": "passing", "chip": "none"},
        {"resets_on_upload": True, "draft": "Old", "draft_attachment": True, "display": "frozen"},
    ],
    ids=["earlier-app", "german", "restless"],
)
async def test_a_thread_is_asked_and_followed_up(site, ask, switches):
    site.switch(**switches)
    site.script("One.", "Two.")
    first = await ask().run()
    second = await ask(follow_up=first.id).run()

    assert (first.response, second.response, second.job.model.verified) == ("One.", "Two.", True)
    sent = [(it.conversation_id, it.model, len(it.attachments)) for it in site.questions]
    assert sent == [(first.delivery.conversation_id, "heavy", 1)] * 2


async def test_nothing_but_the_page_and_a_bare_record_is_needed(site, ask, monkeypatch):
    site.switch(frames="opaque", models_list=False, history=False)
    serve(site, "POST /rest/rate-limits", ["unfamiliar"])
    serve(site, "POST .*/load-responses", None)
    without_attachments(monkeypatch)
    site.script(EXACT)
    job = await ask("Why? " * 2000).run()

    assert (job.response, job.job.source, job.job.model.verified) == (EXACT, "json", True)


async def test_the_opening_stub_and_a_late_address_are_outwaited(site, ask):
    site.switch(opening_stub=True, display="quiet")
    site.script(HALVED)
    job = ask()
    site.gates.thinking.hold()
    with site.gates.address:
        async with job.running() as task:
            await until(lambda: site.record_reads >= 4)
            assert job.delivery.conversation_id == site.questions[0].conversation_id
            site.gates.thinking.release()
            await task

    assert job.response == HALVED


@pytest.mark.parametrize(
    ("model", "warning"), [("grok-4-fast", "grok-4-fast answered"), ("grok-4", "not be confirmed")]
)
async def test_an_answer_not_shown_to_be_heavys_is_flagged(site, ask, model, warning):
    site.script(Answer("OK", resolved_model=model))
    job = await ask().run()

    assert (job.response, job.job.model.observed, job.job.model.verified) == ("OK", model, False)
    assert warning in job.job.warnings[0]


async def test_a_plan_without_heavy_gets_nothing(site, ask, short_grok_waits):
    site.switch(heavy="listed")
    job = await ask().run()
    assert job.outcome == "model_unavailable"

    site.switch(heavy="errors")
    locked = {"id": "heavy", "availability": {"requiresUpgrade": {}}}
    serve(site, "POST /rest/modes", {"modes": [locked]})
    assert ((await job.run()).outcome, site.questions, site.uploads) == (
        "model_unavailable",
        [],
        {},
    )


async def test_a_spent_allowance_waits_for_its_reset(site, ask):
    site.switch(heavy="exhausted")
    job = await ask().run()
    assert (job.outcome, "at most 2h" in job.paused.message) == ("usage_limit", True)

    serve(site, "POST /rest/rate-limits", {"remainingQueries": 0, "waitTimeSeconds": 5400})
    await job.run()
    assert timedelta(minutes=80) < job.paused.wake_at - now() <= timedelta(minutes=90)
    assert not site.uploads


async def test_a_limit_met_only_on_sending_pauses_the_job_unsent(site, ask, monkeypatch):
    site.switch(send="lost")
    spent = {"type": "error", "error": {"kind": "usage_limit_reached"}}
    monkeypatch.setattr(sending, "_events", lambda *_: [spent])
    job = await ask().run()

    assert (job.outcome, job.delivery.state) == ("usage_limit", "not_sent")


@pytest.mark.parametrize(
    "error", ["You have reached your weekly limit", ""], ids=["told", "silent"]
)
async def test_a_limit_met_after_the_question_was_stored_pauses_it_sent(
    site, ask, short_grok_waits, error
):
    site.script(Answer("", error=error))
    async with (job := ask()).running() as task:
        with site.gates.accept:
            await reached(site.gates.accept)
            site.switch(heavy="granted" if error else "exhausted")
        await task

    assert (job.outcome, job.delivery.state) == ("usage_limit", "accepted")
    assert "regenerate" in job.paused.message
    assert ((await job.run()).outcome, len(site.questions)) == ("usage_limit", 1)


async def test_an_outage_during_the_upload_backs_off(site, ask):
    site.switch(upload_flow="direct")

    def fail_once(request):
        site.routes.pop(0)
        return refusal(503, "Service Unavailable")

    site.routes.insert(0, ("POST /http/upload-file-v2/direct", fail_once))
    job = await ask().run()

    assert (job.outcome, len(site.questions[0].attachments)) == ("complete", 1)
    assert "put off the upload" in job.files.log.read_text()


@pytest.mark.parametrize("switches", [{}, {"read_status": 403}], ids=["record", "stream"])
async def test_a_broken_answer_fails_with_the_sites_words(site, ask, short_grok_waits, switches):
    site.switch(**switches)
    site.script(Answer(HALVED, error="Das hat nicht geklappt"))
    job = await ask().run()

    assert (job.outcome, site.events, job.files.response.exists()) == ("answer_broken", [], False)
    assert "Das hat nicht geklappt" in job.job.error


async def test_a_turn_that_ends_without_a_word_is_given_up(site, ask, short_grok_waits):
    site.script("")
    job = await ask().run()

    assert (job.outcome, "wrote nothing" in job.job.error) == ("answer_broken", True)


async def test_an_upload_is_waited_out_though_send_looks_ready(site, ask):
    site.switch(upload_seconds=2)
    job = ask()
    async with job.running() as task:
        await until(lambda: site.uploads)
        await job.page.evaluate(SEND_LOOKS_READY)
        await task

    assert (job.outcome, len(site.questions[0].attachments)) == ("complete", 1)


@pytest.mark.parametrize(
    ("upload", "code"), [("rejected", "upload_rejected"), ("dropped", "attachment_missing")]
)
async def test_no_answer_counts_without_the_pack(site, ask, upload, code):
    site.switch(upload=upload)

    assert (await ask().run()).outcome == code
    assert len(site.questions) == (upload == "dropped")


@pytest.mark.parametrize(
    ("switches", "source"),
    [({"locale": "de", "november": True}, "copy"), ({"shell": "old", "removed": ["copy"]}, "dom")],
)
async def test_the_page_stands_in_for_the_record(
    site, ask, short_waits, no_record, switches, source
):
    site.switch(read_status=403, **switches)
    site.script(Answer("**Sure**:\n\n```\nx = 1\n```", preamble="Checking the rate limit code"))
    job = await ask().run()

    assert (job.response, job.job.source) == ("**Sure**:\n\n```\nx = 1\n```", source)
    assert (job.job.model.verified, site.events) == (False, [])


@pytest.mark.parametrize("is_bare", [False, True], ids=["history", "sidebar"])
async def test_a_crash_at_the_click_is_recovered(site, ask, runner, monkeypatch, is_bare):
    if is_bare:
        site.switch(history=False)
        without_attachments(monkeypatch)
    site.script("Earlier.", "Mine.", "Later.")
    await ask("The same words").run()
    job = ask("The same words")
    with site.gates.accept:
        async with job.running():
            await reached(site.gates.accept)
        await runner.release(job.id)
    assert (job.delivery.state, job.delivery.conversation_id) == ("attempted", None)
    await ask(f"What did job {job.job.short_id} say?").run()

    assert ((await job.run()).response, len(site.questions)) == ("Mine.", 3)


async def test_a_lost_question_is_left_to_the_user(site, ask, short_waits):
    site.switch(send="lost")

    assert ((await ask().run()).outcome, site.questions) == ("unsure_if_sent", [])


async def test_cancelling_stops_the_answer(site, ask, runner):
    site.script(HALVED)
    job = ask()
    with site.gates.midway:
        async with job.running():
            await reached(site.gates.midway)
            await until(lambda: job.delivery.state == "accepted")
        await runner.stop(job)
        await until(lambda: site.questions[0].stopped)


async def test_a_guest_gets_no_question(site, ask):
    site.account.token = "replaced"

    assert ((await ask().run()).outcome, site.uploads) == ("sign_in", {})


@pytest.mark.parametrize("gate", [{"terms_gate": "blocking"}, {"dialog": "age"}])
async def test_a_gate_is_left_to_the_user(site, ask, short_waits, monkeypatch, gate):
    monkeypatch.setattr(Chromium, "has_display", True)
    site.switch(**gate)
    job = await ask().run()
    assert (job.outcome, site.events, site.uploads) == ("challenge", [], {})

    resumed = asyncio.create_task(job.paused.until())
    await job.page.locator("form.ui-card button, [role=dialog] button").last.click()
    assert await resumed
    assert (await job.run()).outcome == "complete"


async def test_renamed_controls_are_found_by_meaning(site, ask):
    site.switch(renamed=["form", "editor", "file_input", "send", "picker", "menu", "answer"])
    job = await ask().run()

    assert [(job.response, "heavy")] == [(it.answer.markdown, it.model) for it in site.questions]


async def test_doctor_walks_the_site_without_sending(site, ask, runner):
    await ask().run()
    checks = await runner.examine("grok")

    assert [it.name for it in checks if it.status != "ok"] == ["upload, stop, files"]
    assert (
        "Heavy, Build, 20 Heavy questions left" in {it.name: it.detail for it in checks}["picker"]
    )
    assert len(site.questions) == 1
