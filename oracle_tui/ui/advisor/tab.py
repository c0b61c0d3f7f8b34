"""The Advisor tab: a live timeline of the audit trail, and the advisor's controls."""

import asyncio
from contextlib import aclosing, suppress

import msgspec
from textual.app import ComposeResult
from textual.containers import Container

from oracle_tui import rpc
from oracle_tui.advisor.live.models import price_of
from oracle_tui.advisor.live.status import MODES, Status
from oracle_tui.advisor.timeline import TimelineEntry, timeline
from oracle_tui.advisor.trail import project_events, trail_dir
from oracle_tui.config_files import load_config, save_user_setting
from oracle_tui.files import private_dir
from oracle_tui.pi.helper import headless_pi
from oracle_tui.pi.models import most_expensive_first
from oracle_tui.pi.primitives import Pi, PiModel
from oracle_tui.text import count, dollars
from oracle_tui.ui.actions import Action, actions
from oracle_tui.ui.advisor import entries
from oracle_tui.ui.advisor.entries import NoteEditor
from oracle_tui.ui.advisor.meter import Meter
from oracle_tui.ui.dialogs.entry import LineEntry
from oracle_tui.ui.reading.markdown_view import QuietView
from oracle_tui.ui.widgets.labels import dotted, hint
from oracle_tui.ui.widgets.line_list import LineList
from oracle_tui.ui.window import Choice, MainTab
from oracle_tui.ui.workers import background, foreground
from oracle_tui.watching import watch_folders

SHOWN_SESSIONS = 10
CODING_POLL_SECONDS = 1


class AdvisorTab(MainTab):
    SHEET = "advisor"
    BINDINGS = actions(
        "advisor",
        Action("send", "s", "Send this note to the agent", "send"),
        Action("edit", "e", "Edit this note, then send it", "edit", priority=True),
        Action("dismiss", "d", "Dismiss this note, and any like it", "dismiss"),
        Action("mode", "m", "Switch the advisor's mode", "mode"),
        Action("consult", "n", "Ask the advisor a question", "consult"),
        Action("model", "M", "Choose the advisor's model", "model"),
        Action("copy", "y", "Copy this reply"),
        Action("back", "escape", "Back to the timeline", "back"),
    )

    def __init__(self) -> None:
        super().__init__()
        keys = {name: self.app.key(f"advisor.{name}") for name in ("mode", "consult", "model")}
        empty = (
            "No advice yet. While pi is attached, `{mode}` has the advisor watch the agent, "
            "and `{consult}` asks it a question."
        )
        self._meter = Meter(keys["model"])
        self._list: LineList[TimelineEntry] = LineList(
            entries.row, _identity, empty=hint(empty.format(**keys)), classes="pane master"
        )
        self._detail = QuietView(classes="pane detail")
        self._shown: TimelineEntry | None = None
        self._peer: rpc.Peer | None = None
        self._awaits_own_question = False
        """Whether the cursor is to move to the next new entry."""

    def compose(self) -> ComposeResult:
        yield self._meter
        yield Container(self._list, self._detail, classes="split")

    def on_mount(self) -> None:
        self.app.pi.changed.subscribe(self, lambda _: self._on_pi_changed())
        self.set_interval(CODING_POLL_SECONDS, self._poll_while_coding)
        self._load_then_follow()

    def enter(self) -> None:
        super().enter()
        self._update_status()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        entry, is_live = self._list.current, self.app.pi.peer is not None
        match action:
            case "send" | "edit":
                return is_live and bool(entry and entry.note)
            case "dismiss":
                return is_live and bool(entry and entry.note and entry.outcome != "dismissed")
            case "mode" | "consult":
                return is_live
            case "copy":
                return bool(entry and entry.reply)
            case "back":
                return self._detail.has_focus
        return True

    def on_line_list_highlighted(self) -> None:
        self._show_current()

    def on_line_list_selected(self) -> None:
        self._detail.focus()

    def action_back(self) -> None:
        self._list.focus()

    def action_copy(self) -> None:
        if entry := self._list.current:
            self.app.copy(entry.reply, "the reply")

    @foreground
    async def action_send(self) -> None:
        entry = self._list.current
        if entry and await self.app.confirm_if_typed("Send this note?", entry.note, "send it"):
            self._send(entry, entry.note)

    @foreground
    async def action_edit(self) -> None:
        entry = self._list.current
        if entry and (text := await self.app.ask(NoteEditor(entry.note))):
            self._send(entry, text)

    @foreground
    async def action_dismiss(self) -> None:
        entry = self._list.current
        if entry and await self.app.confirm_if_typed(
            "Dismiss this note?", entry.note, "dismiss it"
        ):
            await self.app.pi.call("advisor.dismiss", {"call": entry.call, "text": entry.note})

    @foreground
    async def action_mode(self) -> None:
        current = self._meter.status and self._meter.status.mode
        choices = [Choice(mode, mode, does, mode == current) for mode, does in MODES.items()]
        mode = await self.app.choose("Advisor mode", choices, "switch to it")
        if mode and (mode == "off" or await self._ensure_model()):
            await self.app.pi.call("advisor.mode", {"mode": mode})

    @foreground
    async def action_consult(self) -> None:
        advice = "It sees the goal and the agent's latest steps. The agent sees nothing of this."
        dialog = LineEntry("Ask the advisor", advice, effect="ask it")
        if await self._ensure_model() and (question := await self.app.ask(dialog)):
            self._consult(question)

    @background
    async def _consult(self, question: str) -> None:
        self._awaits_own_question = True
        await self.app.pi.call("advisor.consult", {"question": question})

    @foreground
    async def action_model(self) -> None:
        await self._choose_model()

    async def _ensure_model(self) -> bool:
        return bool(load_config(self.app.project).advisor.model) or await self._choose_model()

    async def _choose_model(self) -> bool:
        current = load_config(self.app.project).advisor.model
        choices = [
            Choice(model.name, model.name, _price(model), model.name == current)
            for model in most_expensive_first(await self._models())
        ]
        if name := await self.app.choose("Advisor model", choices, "use it"):
            save_user_setting("advisor", "model", name)
            self.notify(f"The advisor is now {name}.", timeout=2)
            self._update_status()
        return bool(name)

    async def _models(self) -> list[PiModel]:
        if self.app.pi.peer:
            return await Pi(self.app.pi.peer).models()
        async with headless_pi(self.app.project, extensions=True) as peer:
            return await Pi(peer).models()

    @background
    async def _send(self, entry: TimelineEntry, text: str) -> None:
        await self.app.pi.call("advisor.send", {"call": entry.call, "text": text})
        self.notify("The agent gets the note at its next step.", timeout=2)

    @foreground
    async def _load_then_follow(self) -> None:
        await self._load()
        self._follow_trail()

    @background
    async def _follow_trail(self) -> None:
        async with aclosing(watch_folders(private_dir(trail_dir(self.app.project)))) as changes:
            async for _ in changes:
                await self._load()
                self._update_status()

    async def _load(self) -> None:
        events = await asyncio.to_thread(project_events, self.app.project, SHOWN_SESSIONS)
        newest_first, select = timeline(events)[::-1], None
        has_new_top = bool(newest_first) and newest_first[:1] != self._list.items[:1]
        if self._awaits_own_question and has_new_top:
            self._awaits_own_question, select = False, _identity(newest_first[0])
        self._list.set_items(newest_first, select)
        calls = sum(bool(entry.call) for entry in newest_first)
        self._list.border_title = dotted("Timeline", count(calls, "call") if calls else None)
        self._show_current()

    def _show_current(self) -> None:
        if (entry := self._list.current) and entry != self._shown:
            self._shown = entry
            self._detail.border_title = entries.title(entry)
            entries.show(entry, self._detail)
        self.refresh_bindings()

    def _on_pi_changed(self) -> None:
        if self.app.pi.peer is not self._peer:
            self._update_status()

    def _poll_while_coding(self) -> None:
        """The end of an /oracle-code task leaves no event in the trail."""
        if self._meter.status and self._meter.status.is_coding:
            self._update_status()

    @background
    async def _update_status(self) -> None:
        self._peer, status = self.app.pi.peer, None
        if self._peer:
            with suppress(rpc.Disconnected):
                status = msgspec.convert(await self._peer.call("advisor.status"), Status)
        self._meter.status = status
        self.refresh_bindings()


def _identity(entry: TimelineEntry) -> object:
    return entry.call or entry.at


def _price(model: PiModel) -> str:
    price = price_of(model)
    return f"{dollars(price.input)} in, {dollars(price.output)} out a million" if any(price) else ""
