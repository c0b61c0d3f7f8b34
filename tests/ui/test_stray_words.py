"""Words that were meant for pi change nothing, wherever in the window they land.

A walk presses every key that is offered and that typed text can hold, on every screen that
it reaches, and types seeded runs of real prose. So a new key is covered without being named.
"""

import asyncio
import itertools
import random
import re
from functools import partial
from pydoc_data.topics import topics

import pytest
from textual import events
from textual.keys import key_to_character
from textual.widgets import Input, TextArea

from oracle_tui import locations
from oracle_tui.advisor.run import Run
from oracle_tui.advisor.trail import append_event, trail_path
from oracle_tui.guard.judge import judge_command
from oracle_tui.guard.rescue import save_work
from oracle_tui.jobs import launcher
from oracle_tui.jobs.handle import StoredJobHandle
from oracle_tui.jobs.store import JobStore
from oracle_tui.providers.contract import Delivery, Paused
from oracle_tui.ui.actions import DECLARED
from oracle_tui.ui.dialogs.confirm import Confirm
from oracle_tui.ui.dialogs.picker import ChoiceDialog
from oracle_tui.ui.keymap import declare_all
from oracle_tui.ui.main_screen import TABS
from oracle_tui.ui.terminal_input import InputParser
from oracle_tui.ui.widgets.line_list import LineList
from oracle_tui.ui.window import DELIBERATE_KEY, Window
from oracle_tui.workbench.discoveries import add_discovery
from oracle_tui.workbench.folder import PROJECT_MEMORY, Workbench
from oracle_tui.workbench.memory import propose
from tests.support.cli import cli
from tests.support.pi import RpcPi
from tests.support.repos import write_files
from tests.support.stored_jobs import answered, answered_job, queued_job
from tests.support.waiting import PATIENCE, until
from tests.support.window import screen_text, sees, window
from tests.support.workbench import PLAN, call, files_in

PROSE = re.findall(r"\S+", " ".join(topics.values()))
"""Python's language reference, which comes with Python."""
ANSWER = """# Findings

1. See src/app.py:2.

```diff
--- a/src/app.py
+++ b/src/app.py
@@
 def total(items):
-    return sum(items)
+    return sum(items, 0)
```
"""
APPLIED = "```diff\n--- a/README.md\n+++ b/README.md\n@@\n-# Shop\n+# The shop\n```"
SHARED_AREAS = ("confirm", "dialog", "entry", "list", "picker", "scroll")
"""Their keys only move, or are pressed for each dialog by `carry_on_typing`."""
UNREACHED_AREAS = ("conflict", "new_work", "preview", "tests")
"""They need a file that changes meanwhile, a project with no work, a job with files, and a yes."""
DEEPER_PLACES = [
    (["enter"], "esc back"),
    (["o", "ctrl+r", "enter"], "Anyone there?"),
    (["n", "tab", "tab", *" @app"], "src/app.py"),  # The files load before the second Tab.
    (["G", "H", "a"], "Finish by hand"),
]
"""Keys that the walk would not find by itself, and a text that shows that they have arrived."""
FIELDS = (Input, TextArea)


@pytest.fixture
async def busy_project(repo, held, model, monkeypatch):
    """Something for every key to act on, and a live pi."""
    monkeypatch.setenv("EDITOR", "true")
    await call(repo, "oo_start_work", **PLAN)
    write_files((bench := Workbench(repo)).root, {PROJECT_MEMORY: "Old.\n"})
    add_discovery(bench, "Tests need Docker")
    propose(bench, "New.\n", "Renew it", {})
    write_files(repo, {"notes.txt": "Not committed.\n"})
    save_work(repo, "git clean -f", judge_command("git clean -f", repo).discards)
    (repo / "notes.txt").unlink()
    advice = Run(on_event=partial(append_event, trail_path(repo, "earlier")))
    advice.emit("oracle_consultation", call="a", text="Well?", reason="you asked")
    advice.emit("oracle_response", call="a", text="Use a queue.")
    doubtful = StoredJobHandle(JobStore(), queued_job(repo))
    doubtful.move("waiting", "Started", delivery=Delivery("attempted"))
    doubtful.pause(Paused("unsure_if_sent", "It may have been sent."))
    queued_job(repo)
    cli("apply", answered_job(repo, APPLIED).id)
    council = queued_job(repo, also=["grok"]).group_id
    for job in JobStore().jobs():
        if job.group_id == council:
            JobStore().mark(answered(job, ANSWER), "read")
    with RpcPi(repo) as pi:
        pi.command("/ooc Anyone there?")
        yield repo


def what_must_not_change(project, home, model, site):
    jobs = {job.id: (job.title, job.status, job.attempt) for job in JobStore().jobs()}
    files = {name: data for name, data in files_in(project).items() if name != ".git/index"}
    return {
        "files": files,
        "home": sorted(path.name for path in home.iterdir() if not path.name.startswith(".")),
        "settings": files_in(locations.agent_dir() / "extensions"),
        "jobs": jobs,
        "worker held": launcher.is_held(),
        "questions": len(model.requests) + len(site.questions),
    }


class Walk:
    def __init__(self, app, check):
        self.app, self.check, self.random = app, check, random.Random(1)
        self.tried = set()
        self.typed = []

    async def tab(self, key):
        """Try the keys of every row of this tab."""
        for row in itertools.count():
            await self.go(key, row, [])
            await self.explore(key, row, [])
            if row + 1 >= self.rows:
                break

    async def explore(self, tab, row, keys):
        """Try each new key that is offered after `keys`, and then those that it leads to."""
        offered = self.untried()
        self.tried |= offered.keys()
        for key in offered.values():
            await self.go(tab, row, [*keys, key])
            if self.untried():
                await self.explore(tab, row, [*keys, key])
                await self.go(tab, row, [*keys, key])
            await self.carry_on_typing()

    def untried(self):
        return {
            active.binding.id: key
            for key, active in self.app.screen.active_bindings.items()
            if active.enabled and active.binding.id in DECLARED.keys() - self.tried
            if is_typeable(key) and area(active.binding.id) not in SHARED_AREAS
        }

    async def go(self, tab, row, keys):
        self.check()
        for _ in range(8):
            if len(self.app.screen_stack) == 1 and not isinstance(self.app.focused, FIELDS):
                break
            depth = len(self.app.screen_stack)
            await self.press("escape")
            if len(self.app.screen_stack) > depth:  # It asks before it drops what was typed.
                await self.press("ctrl+y")
        else:
            pytest.fail(f"Esc leads nowhere after {self.typed[-20:]}: {self.app.screen_stack}")
        await self.app.screen.run_action(f"show_tab({tab!r})")
        rows = await until(lambda: isinstance(self.app.focused, LineList) and self.app.focused)
        self.rows = len(await until(lambda: rows.items))
        rows.move_to(row)
        await self.press(*keys)

    async def carry_on_typing(self):
        """Give each dialog what is most likely to make it go ahead."""
        for _ in range(4):
            if isinstance(self.app.screen, Confirm):
                await self.press("y", "enter")
                break
            if len(self.app.screen_stack) == 1:
                break
            if isinstance(self.app.screen, ChoiceDialog) or not isinstance(
                self.app.focused, FIELDS
            ):
                await self.press("enter")
            else:
                await self.type_words(2)
                if isinstance(self.app.focused, TextArea):  # There, Enter starts a new line.
                    break

    async def type_words(self, count):
        start = self.random.randrange(len(PROSE))
        await self.press(*" ".join(PROSE[start : start + count]), "enter")

    async def press(self, *keys):
        self.typed += keys
        for key in keys:
            if len(key) == 1:
                [event] = InputParser().feed(key)
            else:
                event = events.Key(key, key_to_character(key))
            self.app.post_message(event)
        # A key that does nothing gets its turn once those before it have had their effect.
        self.app.post_message(events.Key("<ignore>", None))
        self.app.call_later((has_arrived := asyncio.Event()).set)
        while not (has_arrived.is_set() and self.app.type_ahead.is_idle):
            await asyncio.sleep(0.002)


def area(action):
    return action.partition(".")[0]


def is_typeable(key):
    return not DELIBERATE_KEY.fullmatch(key) and ":" not in key


async def test_no_run_of_words_changes_files_or_jobs_or_spends_quota(
    busy_project, home, model, site, monkeypatch
):
    def check():
        now = what_must_not_change(busy_project, home, model, site)
        assert now == before, f"after {walk.typed[-20:]}:\n{screen_text(pilot)}"

    monkeypatch.setattr(Window, "exit", lambda self: None)
    async with window(busy_project, (60, 24)) as pilot, asyncio.timeout(10 * PATIENCE):
        await until(lambda: pilot.app.pi.activity)
        before, walk = what_must_not_change(busy_project, home, model, site), Walk(pilot.app, check)
        for tab in TABS:
            await walk.tab(tab)
        for keys, sign in DEEPER_PLACES:
            await walk.go("jobs", 0, keys)
            await sees(pilot, sign)
            await walk.explore("jobs", 0, keys)
        for tab in TABS:
            for _ in range(3):
                await walk.go(tab, 0, [])
                await walk.type_words(6)
    check()
    declare_all()
    typeable = (name for name, it in DECLARED.items() if any(map(is_typeable, it.key.split(","))))
    unreached = set(map(area, typeable)) - set(map(area, walk.tried))
    assert unreached <= {*SHARED_AREAS, *UNREACHED_AREAS}, "Let `busy_project` lead there."
    assert walk.tried > {"apply.apply", "jobs.delete", "side.follow_up"}
