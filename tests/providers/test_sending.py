"""From an empty page to the site having exactly the right question, once."""

import asyncio
from pathlib import Path

import pytest

from oracle_tui.providers.browser import tab
from oracle_tui.standin.questions import Answer
from oracle_tui.standin.server import refusal
from tests.support.site_jobs import reached
from tests.support.waiting import until

pytestmark = pytest.mark.asyncio(loop_scope="module")

PROMPT = (
    "Why <b>this</b>?\n\n    def f():\n        return '$x' # 猫\n\nSee https://example.com/a_b."
)
BROKEN = refusal(500, "Out of order")
PRO = ("gpt-6-pro", "standard")


@pytest.mark.parametrize(
    ("switches", "preset", "model"),
    [
        ({}, "", PRO),
        (
            {"draft": "old words", "draft_attachment": True, "hidden_composer": True}
            | {"mode": "work", "menu_closes": True, "dialog": "announcement", "chip": "renamed"}
            | {"alarming_title": True, "stream": "inline"},
            "thinking_heavy",
            ("gpt-6-thinking", "max"),
        ),
        (
            {"locale": "de", "mode": "work", "draft_attachment": True, "workspace": True},
            "thinking_extended",
            ("gpt-6-thinking", "extended"),
        ),
        (
            {"mode": "absent", "slider_ticks": False, "models_list": False, "frames": "opaque"}
            | {"stream_status": False, "chip": "none", "stream": "endless", "history": False},
            "instant",
            ("gpt-6-instant", None),
        ),
        ({"shell": "old", "mode": "work", "draft_attachment": True}, "pro_standard", PRO),
        (
            {"shell": "old", "picker": "flat", "locale": "de", "resets_on_upload": True},
            "thinking_extended",
            ("gpt-6-thinking", "extended"),
        ),
        ({"resets_on_upload": True, "record_forms": ["paged"]}, "", PRO),
        ({"positions": 1}, "instant", ("gpt-6-instant", None)),
    ],
    ids=["plain", "cluttered", "german", "bare", "old", "flat", "reset", "spent"],
)
async def test_the_site_gets_the_question_the_pack_and_the_model(
    site, make_job, switches, preset, model
):
    site.switch(**switches)
    job = make_job(PROMPT, preset=preset)
    message, pack = job.message, job.job.pack
    await job.run()

    assert job.response == site.questions[0].answer.markdown
    [question] = site.questions
    assert question.text.strip() == message
    assert [file.sha256 for file in question.attachments] == [pack.sha256]
    assert (question.model, question.effort) == model
    assert (job.job.model.observed, job.job.model.verified) == (model[0], True)
    assert (job.job.source, job.job.warnings) == ("json", ())
    assert job.delivery.message_id == question.message_id
    assert job.delivery.chat_url == f"{site.url}c/{question.conversation_id}"
    assert set(site.events) <= {"dialog_closed"}


async def test_a_long_question_goes_whole_as_a_file(site, make_job):
    job = await make_job("\n".join(f"\tline {n}" for n in range(20_000))).run()

    [question] = site.questions
    [file] = [it for it in question.attachments if it.name.endswith(".md")]
    assert job.outcome == "complete"
    assert file.name in question.text
    assert Path(file.path).read_text() == job.message


async def test_it_waits_for_the_real_editor_and_for_a_slow_upload(site, make_job):
    site.switch(late_hydration=True, chip="none")
    site.gates.hydration.hold()
    site.gates.upload.hold()
    async with make_job().running() as task:
        await reached(site.gates.hydration)
        site.gates.hydration.release()
        await reached(site.gates.upload)
        assert not site.questions
        site.gates.upload.release()
        job = await task

    assert job.outcome == "complete"
    assert len(site.questions[0].attachments) == 1


async def test_a_rejected_upload_sends_nothing_and_gives_the_sites_reason(site, make_job):
    site.switch(upload="rejected")
    job = await make_job().run()

    assert (job.outcome, job.delivery.state, site.questions) == ("upload_rejected", "not_sent", [])
    assert "upload" in job.job.error.partition("did not take the pack:")[2].lower()


async def test_an_upload_is_tried_again_once_after_a_server_error(site, make_job):
    attempts = []
    site.routes.insert(0, ("POST /backend-api/files.*", lambda it: attempts.append(it) or BROKEN))
    job = await make_job().run()

    assert (job.outcome, len(attempts)) == ("upload_rejected", 2)
    assert "Out of order" in job.job.error


async def test_an_answer_made_without_the_pack_is_set_aside(site, make_job):
    site.switch(upload="dropped")
    site.script("A guess.")
    job = await make_job().run()

    assert job.outcome == "attachment_missing"
    assert not job.files.response.exists()
    assert (job.folder / "logs" / "answer-without-pack.md").read_text() == "A guess."


async def test_only_the_exact_row_will_do(site, make_job):
    site.switch(shell="old", picker="flat", rows=["Thinking", "Thinking Extended", "Pro Extended"])
    first = await make_job(preset="pro_extended").run()
    site.switch(rows=["Thinking", "Thinking Extended"])
    second = await make_job(preset="pro_extended").run()

    assert (first.outcome, first.delivery.picked) == ("complete", "Pro Extended")
    assert second.outcome == "model_unavailable"
    assert "Thinking, Thinking Extended" in second.job.needs.message
    assert len(site.questions) == 1


@pytest.mark.parametrize(
    ("switches", "reason"),
    [
        ({"positions": 4}, "usage_limit"),
        ({"positions": 1}, "usage_limit"),
        ({"positions": 3, "locked_tick": True}, "model_unavailable"),
    ],
)
async def test_a_missing_tier_pauses_unsent_and_goes_on_later(site, make_job, switches, reason):
    site.switch(**switches)
    position = site.position
    job = await make_job(preset="pro_extended").run()

    assert job.outcome == reason
    assert not (site.questions or site.uploads)
    assert bool(job.job.needs.wake_at) == (reason == "usage_limit")
    assert (site.position, site.events) == (position, [])


async def test_a_follow_up_joins_the_lasting_conversation(site, make_job):
    site.switch(frames="opaque")
    with site.gates.address, site.gates.thinking:
        first = make_job()
        task = asyncio.create_task(first.run())
        await until(lambda: first.delivery.state == "accepted")
    await task
    site.script("Second.")
    second = await make_job(follow_up=first.id).run()

    assert second.response == "Second."
    threads = {question.conversation_id for question in site.questions}
    assert threads == {first.delivery.conversation_id} == {second.delivery.conversation_id}
    assert second.delivery.parent_id == site.questions[0].answer_id


async def test_a_follow_up_waits_for_an_answer_that_the_page_does_not_show(
    site, make_job, monkeypatch
):
    monkeypatch.setattr(tab, "CONTROL_SECONDS", 2)
    site.switch(renamed=["stop"])
    with site.gates.midway:
        async with (first := make_job()).running():
            await until(lambda: first.delivery.conversation_id)
        second = make_job(conversation=first.delivery.conversation_id)
        task = asyncio.create_task(second.run())
        await until(lambda: "still answering" in second.files.log.read_text())
        assert len(site.uploads) == 1

    assert (await task).outcome == "complete"


async def test_a_deleted_conversation_gets_no_question(site, make_job, short_waits):
    job = await make_job(conversation="0a1b2c3d-0000-4000-8000-000000000000").run()

    assert (job.outcome, site.questions) == ("conversation_not_found", [])


async def test_a_conversation_that_cannot_be_read_for_now_is_tried_again(
    site, make_job, monkeypatch
):
    monkeypatch.setattr(tab, "CONTROL_SECONDS", 0.5)
    site.switch(read_status=429)
    job = make_job(conversation="0a1b2c3d-0000-4000-8000-000000000000")
    async with job.running() as task:
        await until(lambda: task.done() or job.job.phase == "backing_off")

    assert "cannot be opened yet" in job.files.log.read_text()


async def test_parallel_jobs_each_get_their_own_model_and_answer(site, make_job):
    site.switch(writing_seconds=0.5)
    site.compose = lambda question: Answer(f"{question.text[0]} {question.model}")
    jobs = make_job("A", preset="instant"), make_job("B", preset="pro_standard")
    await asyncio.gather(*(job.run() for job in jobs))

    assert [job.response for job in jobs] == ["A gpt-6-instant", "B gpt-6-pro"]


@pytest.mark.parametrize(
    ("send", "outcome"),
    [("too_long", "question_rejected"), ("blocked", "challenge"), ("capped", "usage_limit")],
)
async def test_a_refused_question_can_be_sent_again(site, make_job, send, outcome):
    site.switch(send=send)
    job = await make_job().run()
    assert (job.outcome, job.delivery.state) == (outcome, "not_sent")

    site.switch(send="accepted")
    assert (await job.run()).outcome == "complete"
    assert len(site.questions) == 1
