"""The Advisor tab, driven by keys."""

import asyncio
import threading
from functools import partial

from textual.widgets import Input, TextArea

from oracle_tui.advisor import Run
from oracle_tui.advisor.trail import append_event, trail_path
from oracle_tui.config_files import load_config
from tests.support.advisor import advisor_says, agent_runs, agent_says, outcomes_in, requests_to
from tests.support.cli import configure
from tests.support.pi import RpcPi
from tests.support.waiting import until
from tests.support.window import sees, window


async def test_the_timeline_follows_the_trail_and_shows_outside_text_as_it_is(repo):
    run = Run(on_event=partial(append_event, trail_path(repo, "earlier")))
    async with window(repo, size=(60, 30)) as pilot:
        await pilot.press("3")
        await sees(pilot, "No pi is attached", "No advice yet")

        asked = {"text": "On track?", "reason": "watchdog", "evidence": "> bash [/tmp] \x1b[2Jmake"}
        run.emit("oracle_consultation", call="a", model="chat/big", **asked)
        await sees(pilot, "asking", "> bash [/tmp] make")
        run.emit("oracle_response", call="a", text="STOP\nlist[int]", verdict="STOP", cost_usd=0.25)
        run.emit("oracle_advice", call="a", text="list[int]")
        run.emit("oracle_intervention", call="a", reason="restart")
        await sees(pilot, "STOP   list[int]", "and restarted", "$0.25", absent=["asking", "s send"])

        run.emit("oracle_consultation", call="b", **asked)
        run.emit("oracle_error", call="b", text="The provider is overloaded.")
        await sees(pilot, "broken", "2 calls", "and restarted")
        await pilot.press("k")
        await sees(pilot, "▌ The provider is overloaded.", absent=["and restarted"])


async def test_choosing_a_model_consulting_and_handling_notes(repo, model):
    configure(advisor={"model": None})
    model.script(
        [
            advisor_says("Use a queue.", "Lock or queue?"),
            advisor_says("ADVICE\nRewrite it in Rust.", times=1),
            advisor_says("ADVICE\nRewrite it in Rust!", "released"),
            advisor_says("OK"),
            agent_runs("until [ -e go ]; do sleep 0.02; done; echo re''leased", "Start"),
            agent_runs("sleep 600", "released"),
        ]
    )

    async def enter(text):
        await until(lambda: isinstance(pilot.app.focused, Input))
        pilot.app.focused.value = text
        await pilot.pause()
        await pilot.press("ctrl+s")

    with RpcPi(repo) as pi:
        async with window(repo, size=(120, 30)) as pilot:
            await pilot.press("3")
            await sees(pilot, "off · no model", "0/30 calls")
            await pilot.press("n")
            await sees(pilot, "Advisor model", "$15.00 out")
            await enter("chat/big")
            await sees(pilot, "Ask the advisor")
            await enter("Lock or queue?")
            await sees(pilot, "off · chat/big", "1/30 calls", "Use a queue.", "s send")
            assert load_config().advisor.model == "chat/big" and not requests_to(model, "main")

            await pilot.press("e")
            await sees(pilot, "Edit the note")
            pilot.app.screen.query_one(TextArea).text = "Use a bounded queue."
            await pilot.press("ctrl+s")
            await sees(pilot, "The agent was given this.", "Before your edit")
            await until(lambda: pi.find("agent_settled"))
            assert "Use a bounded queue." in requests_to(model, "main")[0]

            await pilot.press("m")
            await enter("periodic")
            await sees(pilot, "periodic · chat/big")
            await asyncio.to_thread(pi.request, "prompt", message="Start")
            await sees(pilot, "waiting")
            await pilot.press("k", "k")
            await sees(pilot, "gets this at its next step", "d dismiss")
            await pilot.press("d", "ctrl+y")
            await sees(pilot, "you dismissed it")
            (repo / "go").touch()
            await until(lambda: outcomes_in(repo).count("ADVICE dismissed") >= 2)
    assert "Rust" not in "".join(requests_to(model, "main"))


async def test_the_meter_stops_saying_coding_when_the_task_ends(repo, model):
    finishing = threading.Event()
    model.script(
        [
            advisor_says("1. Edit app.py.", "How should I approach"),
            advisor_says("Add a test for it.", "Review the result"),
            agent_says("Test added.", "Add a test for it.", gate=finishing),
        ]
    )
    with RpcPi(repo) as pi:
        await asyncio.to_thread(pi.command, "/oracle-code Add a rate")
        await until(lambda: len(requests_to(model, "main")) == 2)
        async with window(repo) as pilot:
            await pilot.press("3")
            await sees(pilot, "off · coding · chat/big")
            finishing.set()
            await sees(pilot, "off · chat/big")
