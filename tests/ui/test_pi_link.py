"""Attaching to a live pi."""

import asyncio

from tests.support.pi import RpcPi, pi_installed
from tests.support.stored_jobs import answered_job
from tests.support.waiting import until
from tests.support.window import sees, window


async def test_it_finds_pi_shows_what_it_does_and_offers_it_an_answer(repo):
    answered_job(repo, "Take the lock first.")
    with pi_installed() as model:
        async with window(repo) as pilot:
            await pilot.press("p")
            await sees(pilot, "no pi", "attached to no pi session")
            with RpcPi(repo) as pi:
                await sees(pilot, "pi: idle")
                await pilot.press("p")
                await sees(pilot, "in pi's editor, unsent")
                assert not model.requests
                before = pilot.app.pi.session_file
                await asyncio.to_thread(pi.request, "new_session")
                await until(lambda: pilot.app.pi.activity and pilot.app.pi.session_file != before)
            await sees(pilot, "no pi")


async def test_between_several_pi_sessions_the_user_chooses(repo):
    with pi_installed(), RpcPi(repo) as first, RpcPi(repo) as second:
        for pi, name in ((first, "Billing"), (second, "Search")):
            pi.request("set_session_name", name=name)
            assert pi.host
        async with window(repo) as pilot:
            await sees(pilot, "pi: 2 live")
            await pilot.press("P")
            await sees(pilot, "Billing", "Search")
            await pilot.press(*"bill", "enter")
            await until(lambda: pilot.app.pi.activity and pilot.app.pi.activity.name == "Billing")
