"""Checks each control and endpoint that a job needs, for `doctor`.

It sends nothing, and its report names neither the account nor a conversation.
"""

from collections.abc import Awaitable, Callable
from contextlib import suppress

from oracle_tui.providers.browser.requests import Unreadable
from oracle_tui.providers.browser.tab import MOMENT_SECONDS, Missing
from oracle_tui.providers.collecting import page_turn
from oracle_tui.providers.contract import Check, Interrupted, Paused
from oracle_tui.providers.obstacles import blockers, loading
from oracle_tui.providers.sending.attaching import Attacher
from oracle_tui.providers.sending.composer import Composer
from oracle_tui.providers.sending.send_button import SendButton
from oracle_tui.providers.site import SentQuestion, Site

NO_BUTTON = "no clear button"


class SiteDoctor:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._tab = site.tab
        self._checks: list[Check] = []
        self._thread: str | None = None
        self._question: SentQuestion | None = None
        self._has_answer = False

    async def checks(self) -> list[Check]:
        if not await self._check("sign-in", self._sign_in):
            return self._checks
        with blockers.closing_dialogs(self._site):
            has_editor = await self._check("editor", self._editor)
            await self._check(
                "file_input", Attacher(self._tab, self._site.sender.uploads).likeliest_way
            )
            await self._check("picker", self._picker)
            if has_editor:
                await self._check("send", self._send)
        await self._check("history", self._history)
        if self._thread:
            await self._check("record", self._record)
            await self._check("thread", self._thread_page)
        else:
            self._checks.append(Check("record", "skip", "needs a conversation on the account"))
        self._checks.append(Check("upload, stop, files", "skip", "only a real job can try these"))
        return self._checks

    async def _check(self, name: str, probe: Callable[[], Awaitable[str]]) -> bool:
        try:
            detail = await probe()
            check = Check(name, "warn" if detail.startswith(NO_BUTTON) else "ok", detail)
        except Unreadable as error:
            # The site's own words could name the account or a conversation.
            check = Check(name, "warn", f"cannot be read (HTTP {error.status})")
        except Paused as pause:
            check = Check(name, "fail", f"needs you: {pause.reason.replace('_', ' ')}")
        except (Missing, Interrupted) as error:
            check = Check(name, "fail", str(error))
        self._checks.append(check)
        return check.status != "fail"

    async def _sign_in(self) -> str:
        account = await loading.load_page(self._site, self._tab.home) or await self._site.account()
        return f"signed in, on the {account.plan} plan" if account and account.plan else "signed in"

    async def _editor(self) -> str:
        await self._tab.expect("editor")
        return "found"

    async def _picker(self) -> str:
        return ", ".join(await self._site.sender.choices())

    async def _send(self) -> str:
        """Send shows only beside some text. A draft of the user's serves, and is left alone."""
        composer, button = Composer(self._tab), SendButton(self._tab)
        is_empty = await composer.holds("")
        try:
            if is_empty:
                await button.note_idle()
                if not await composer.write("."):
                    raise Missing("editor", "did not take any text")
            way = button.ways(await self._tab.look("pressable", "send"))[0]
            return "a button" if way.button else f"{NO_BUTTON}; {way.key} will be tried"
        finally:
            with suppress(Missing):
                if is_empty:
                    await composer.erase()

    async def _history(self) -> str:
        self._thread = next(iter(await self._site.recent()), None)
        return "readable"

    async def _record(self) -> str:
        record = await self._site.read(self._thread or "")
        if not (questions := record.questions()):
            raise Unreadable("no question", 200)
        self._question, turn = questions[-1], record.turn(questions[-1].id)
        self._has_answer = turn.state == "ended" and bool(turn.markdown)
        return f"the latest turn is {turn.state}"

    async def _thread_page(self) -> str:
        """Whether the page could stand in for the record."""
        await loading.load_page(self._site, self._site.thread_url(self._thread or ""))
        if not self._question:
            raise Unreadable("no question", 200)
        async for _ in self._tab.watch(every=lambda: MOMENT_SECONDS):
            shown = await page_turn.read_question(self._tab, self._question)
            if shown.has_actions or (shown.found and not self._has_answer):
                return "its latest turn is found in the page"
        raise Missing(
            "answer_actions" if shown.length else "answer_body" if shown.found else "question"
        )
