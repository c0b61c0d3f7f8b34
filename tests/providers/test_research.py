"""Deep research, web search and projects, from the accepted question to the saved answer."""

import pytest
from msgspec import structs

from oracle_tui.jobs.folder import Progress
from oracle_tui.standin.questions import Answer, Citation
from tests.support.cli import configure
from tests.support.site_jobs import reached
from tests.support.waiting import until

pytestmark = pytest.mark.asyncio(loop_scope="module")

REPORT = Answer("# Locks\n\nPrefer one writer. [^1]", [Citation("A", "https://example.com/a")])
SAVED = "# Locks\n\nPrefer one writer. ([A](https://example.com/a))"


@pytest.fixture(autouse=True)
def quick_looks():
    configure(worker={"pollMs": 100})


def progress(job):
    return job.files.read_progress() or Progress("", "")


async def test_a_research_shows_its_plan_and_outlasts_its_window(site, make_job, runner):
    site.script(REPORT)
    job = make_job(tool="research")
    with site.gates.midway:
        async with job.running():
            await until(lambda: "steps done" in progress(job).status)
            assert "- [x] Read the attached files" in progress(job).text
            assert not job.files.response.exists()
        await runner.release(job.id)

    assert ((await job.run()).response, job.job.warnings) == (SAVED, ())
    assert (len(site.questions), site.events) == (1, [])


async def test_a_clarifying_question_is_answered_by_a_follow_up(site, make_job):
    site.script(Answer("Which locks?", asks_back=True), REPORT)
    first = await make_job(tool="research").run()
    second = await make_job("Row locks", follow_up=first.id).run()

    assert (first.response, "--follow-up" in first.job.warnings[0]) == ("Which locks?", True)
    assert (second.response, second.job.asks_back) == (SAVED, False)


async def test_a_spent_allowance_pauses_the_research(site, make_job):
    site.switch(research_spent=True)

    assert (await make_job(tool="research").run()).outcome == "usage_limit"


@pytest.mark.parametrize("gate", ["thinking", "midway"])
async def test_cancelling_stops_the_plan_or_the_research(site, make_job, runner, gate):
    site.script(REPORT)
    job = make_job(tool="research")
    with getattr(site.gates, gate):
        async with job.running():
            await until(lambda: progress(job).text)
        await runner.stop(job)
        await until(lambda: site.questions[0].stopped)

    assert site.events == []


async def test_a_crash_at_the_press_is_recovered_in_a_project_by_the_message_id(
    site, make_job, runner
):
    site.switch(upload="dropped")  # So the pack's name is in no list of files.
    site.script("Mine.")
    job = make_job(chatProject="Oracle jobs")
    with site.gates.accept:
        async with job.running():
            await reached(site.gates.accept)
        await runner.release(job.id)
    job.record(structs.replace(job.delivery, conversation_id=None, chat_url=None))
    await job.run()

    [question] = site.questions
    assert (job.delivery.conversation_id, job.delivery.state) == (
        question.conversation_id,
        "accepted",
    )
