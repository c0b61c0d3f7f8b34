"""What needs a person pauses the job, which goes on by itself once the need is met."""

import asyncio
import json

import pytest

from oracle_tui.config_files import load_config
from oracle_tui.errors import OracleError
from oracle_tui.providers import sign_ins
from oracle_tui.providers.browser.chromium import Chromium
from oracle_tui.providers.site_data import overrides_path
from tests.support.site_jobs import reached
from tests.support.waiting import until

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest.fixture
def with_display(monkeypatch):
    """Pages are kept for the user as if there were a display. The test then plays the user."""
    monkeypatch.setattr(Chromium, "has_display", True)


async def test_without_a_sign_in_the_site_is_not_even_opened(site, make_job):
    sign_ins.forget("chatgpt", load_config())
    job = await make_job().run()

    assert (job.outcome, site.page_loads) == ("sign_in", 0)


@pytest.mark.parametrize("session", ["revoked", "login_buttons", "chooser", "error"])
async def test_a_guest_composer_gets_no_question(site, make_job, session):
    site.switch(session=session)
    job = await make_job().run()

    assert (job.outcome, site.questions) == ("sign_in", [])
    assert not sign_ins.is_signed_in("chatgpt", load_config())


async def test_signing_in_in_the_jobs_window_resumes_it(site, make_job, with_display):
    sign_ins.update("chatgpt", load_config(), cookies=[site.cookies()[0] | {"value": "stale"}])
    job = await make_job().run()
    resumed = asyncio.create_task(job.paused.until())
    await job.page.goto(f"{site.url}auth/login")
    await job.page.click("button")

    assert await resumed
    assert sign_ins.is_signed_in("chatgpt", load_config())
    assert (await job.run()).outcome == "complete"


async def test_a_sign_out_halfway_pauses_and_then_collects(site, make_job, short_waits):
    job = make_job()
    with site.gates.midway:
        running = asyncio.create_task(job.run())
        await until(lambda: job.delivery.conversation_id)
        site.switch(session="revoked")
        assert (await running).outcome == "sign_in"
    site.switch(session="valid")

    assert ((await job.run()).outcome, len(site.questions)) == ("complete", 1)


async def test_a_human_check_is_left_to_the_user(site, make_job, runner, short_waits):
    site.switch(challenge=True)
    job = await make_job().run()
    assert job.outcome == "challenge"
    with pytest.raises(OracleError, match="export"):
        await runner.show(job)

    site.switch(challenge=False)
    assert await job.paused.until()
    assert (await job.run()).outcome == "complete"


@pytest.mark.parametrize("fault", [{"outage": True}, {"dialog": "throttle"}])
async def test_outages_and_throttling_back_off(site, make_job, short_waits, fault):
    healthy = site.switches
    site.switch(**fault)
    job = make_job()
    async with job.running() as task:
        await until(lambda: "trying again" in job.files.log.read_text())
        assert not site.questions
        site.switch(**{name: getattr(healthy, name) for name in fault})
        await task

    assert (job.outcome, len(site.questions), site.events) == ("complete", 1, [])


@pytest.mark.parametrize(
    ("fault", "reason"), [({"challenge": True}, "challenge"), ({"session": "revoked"}, "sign_in")]
)
async def test_a_need_that_arises_during_the_upload_pauses(
    site, make_job, short_waits, fault, reason
):
    job = make_job()
    async with job.running() as task:
        with site.gates.upload:
            await reached(site.gates.upload)
            site.switch(**fault)
        await task

    assert (job.outcome, site.questions) == (reason, [])


async def test_a_blocked_account_stops_the_job(site, make_job):
    site.switch(dialog="suspicious")
    job = await make_job().run()

    assert (job.outcome, site.questions) == ("challenge", [])
    assert "Suspicious activity" in job.job.needs.message


async def test_renamed_controls_lead_nobody_astray(site, make_job):
    controls = "form editor plus file_input chip send stop mode picker menu slider turn answer copy"
    site.switch(renamed=controls.split(), mode="work")
    job = await make_job().run()

    [question] = site.questions
    assert (job.response, question.model, site.events) == (
        question.answer.markdown,
        "gpt-6-pro",
        [],
    )


async def test_a_mistake_in_an_override_is_named(site, make_job):
    overrides_path().write_text(json.dumps({"chatgpt": {"send": "button!oops"}}))
    job = await make_job().run()

    assert (job.outcome, site.questions) == ("oracle_selectors_invalid", [])
    assert "button!oops" in job.job.error


async def test_an_answer_that_nothing_proves_is_not_taken(site, make_job, short_waits, no_record):
    site.switch(read_status=403, removed=["answer", "copy"])
    job = await make_job().run()

    assert (job.outcome, len(site.questions)) == ("site_changed", 1)
    assert not job.files.response.exists()
