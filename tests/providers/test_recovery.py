"""A question is sent at most once and never lost, wherever the job is cut off."""

import psutil
import pytest
from msgspec import structs

from oracle_tui.providers.contract import Delivery
from tests.support.site_jobs import reached
from tests.support.waiting import until

pytestmark = pytest.mark.asyncio(loop_scope="module")


def own_process(is_it):
    return next(it for it in psutil.Process().children(recursive=True) if is_it(it.cmdline()))


@pytest.mark.parametrize(
    ("is_follow_up", "has_history"),
    [(False, True), (False, False), (True, True)],
    ids=["history", "sidebar", "follow-up"],
)
async def test_a_crash_at_the_click_is_recovered_by_the_packs_name(
    site, make_job, runner, is_follow_up, has_history
):
    site.switch(history=has_history)
    site.script("Earlier.", "Mine.", "Later.")
    earlier = await make_job("The same words").run()
    job = make_job("The same words", follow_up=earlier.id if is_follow_up else None)
    with site.gates.accept:
        async with job.running():
            await reached(site.gates.accept)
        await runner.release(job.id)
    assert job.delivery.state == "attempted"
    job.record(structs.replace(job.delivery, message_id=None))
    await make_job("The same words", preset="instant").run()

    assert (await job.run()).response == "Mine."
    assert len(site.questions) == 3


async def test_a_question_stored_despite_an_error_is_collected(site, make_job):
    site.switch(send="unconfirmed", markdown_escapes=True)  # The stored text then differs too.
    job = await make_job().run()

    assert [job.response] == [question.answer.markdown for question in site.questions]


async def test_a_question_without_a_trace_is_left_to_the_user(site, make_job, short_waits):
    site.switch(send="lost")
    job = await make_job().run()
    assert job.outcome == "unsure_if_sent"

    site.switch(send="accepted")
    assert ((await job.run()).outcome, site.questions) == ("unsure_if_sent", [])
    job.save(job.job.changed(delivery=job.job.unsent))
    assert ((await job.run()).outcome, len(site.questions)) == ("complete", 1)


async def test_a_conversation_named_by_hand_gives_its_last_answer(site, make_job):
    site.script("Theirs.")
    thread = (await make_job().run()).delivery.conversation_id
    job = make_job()
    job.record(Delivery("attempted", thread, by_hand=True))

    assert (await job.run()).response == "Theirs."
    assert "does not carry this job's pack" in job.job.warnings[0]


@pytest.mark.parametrize("flag", ["--no-startup-window", "run-driver"], ids=["browser", "driver"])
async def test_a_process_killed_halfway_costs_nothing(site, make_job, flag):
    site.script("First half. " * 50 + "TAIL-OK")
    job = make_job()
    site.gates.midway.hold()
    async with job.running() as task:
        await reached(site.gates.midway)
        await until(lambda: job.delivery.state == "accepted")
        own_process(lambda command: flag in " ".join(command)).kill()
        await until(lambda: site.page_loads > 1)
        site.gates.midway.release()
        await task

    assert job.response.endswith("TAIL-OK")
    assert len(site.questions) == 1
