"""The dialog's files: what is ticked, what the packer makes of it, and the ways to find more."""

import asyncio
from collections.abc import Callable, Collection
from pathlib import Path

from msgspec import Struct, field, structs
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Input

from oracle_tui.errors import OracleError, explain
from oracle_tui.pack.budget import notes_tokens, within_budget
from oracle_tui.pack.narrowing import DEFAULT_BUDGET, Narrowing
from oracle_tui.pack.plan import Plan, plan_pack
from oracle_tui.pack.project_folder import is_project
from oracle_tui.text import count, one_line, rounded
from oracle_tui.ui.actions import Action, actions
from oracle_tui.ui.asking.file_scan import FileScan
from oracle_tui.ui.asking.file_tree import FileTree
from oracle_tui.ui.asking.path_search import find_paths
from oracle_tui.ui.asking.picks import Picks
from oracle_tui.ui.asking.targets import choose_base
from oracle_tui.ui.widgets.labels import dotted, hint, label
from oracle_tui.ui.window import Window
from oracle_tui.ui.workers import background, foreground

SMALLEST_BUDGET = 3_000
CHANGED_SINCE = "changed since sent"


class ChosenFiles(Struct, frozen=True, kw_only=True):
    paths: list[str]
    """None means that only the question goes."""
    narrowing: Narrowing = field(default_factory=Narrowing)
    base: str | None = None
    secrets: list[str] = []
    """Files that the person has let in."""

    def plan(self, project: Path) -> Plan | None:
        if not self.paths:
            return None
        return plan_pack(
            project,
            self.paths,
            base=self.base,
            allow_secrets=self.secrets,
            narrowing=self.narrowing,
        )


class FileChooser(Vertical):
    """Asks the packer after each change, so that what is shown is what would be sent."""

    BINDINGS = actions(
        "files",
        Action("filter", "slash", "Find files by a few letters of their path", "find"),
        Action("to_list", "down,enter", "From the filter to the files it found", priority=True),
        Action("whole_tree", "escape", "Back to the whole tree", "tree"),
        Action("more", "plus,equals_sign", "Choose again with twice the tokens", run="rank(2)"),
        Action("fewer", "minus", "Choose again with half the tokens", run="rank(0.5)"),
        Action("only_since", "s", "Send only what changed since the last question"),
        Action("base", "b", "Choose what the changes are compared with", "base"),
    )
    app: Window

    def __init__(self, project: Path, chosen: ChosenFiles, on_change: Callable[[], None]) -> None:
        """`on_change` is called when the choice, or what is known about it, has changed."""
        super().__init__(classes="pane")
        self.chosen = chosen
        self.plan: Plan | None = None
        self.problem: OracleError | None = None
        self.tokens: int | None = None
        """Of the whole pack, once every file is counted."""
        self.budget = DEFAULT_BUDGET
        self.changed_since: Collection[str] | None = None
        """In a follow-up, the files that differ from those that were sent."""
        self.is_loaded = asyncio.Event()
        self.scan = FileScan()
        self.files = FileTree(self._on_ticked, self.scan)
        self._project, self._on_change = project, on_change
        self._whole: Plan | None = None
        self._is_project = True
        """Any other folder is never sent whole, so its files are named one by one."""
        self._ranked_for: str | None = None
        self._filter = Input(placeholder="Letters of a path", compact=True, select_on_focus=False)
        self._filter.display = False

    def compose(self) -> ComposeResult:
        yield from (self._filter, self.files)

    def on_mount(self) -> None:
        self._show_title()
        self._reload()

    def known_paths(self) -> list[str]:
        return self.files.picks.file_paths() if self.files.picks else []

    def tick(self, path: str) -> None:
        """Add a file, unless it stays out by default."""
        if (picks := self.files.picks) and not (picks[path].picked or picks[path].reason):
            picks.toggle(picks[path])
            self._on_ticked()

    def show_changed_since(self, paths: Collection[str]) -> None:
        self.changed_since = paths
        self._show_remarks({})
        self._on_change()

    async def choose_for(self, question: str) -> None:
        """Tick the files that the question needs most, and list them with the reasons."""
        if not question.strip():
            raise OracleError("prompt_required", "There is no question yet.", "Write it first.")
        await self.is_loaded.wait()
        if not (self._whole and (picks := self.files.picks)):
            return
        self.border_title = label("Choosing files…")
        try:
            best = await asyncio.to_thread(within_budget, self._whole, question, self.budget)
        finally:
            self._show_title()
        picks.pick_only({*best.why, *best.changed})
        self._ranked_for, self._filter.display = question, False
        self._show_remarks(best.why)
        self.files.show_list([picks[path] for path in best.why])
        self.files.focus()
        self._on_ticked()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return {
            "to_list": self._filter.has_focus,
            "whole_tree": self.files.is_flat or self._filter.display,
            "rank": self._ranked_for is not None,
            "only_since": self.changed_since is not None,
            "base": (self._project / ".git").exists(),
        }.get(action, self.files.picks is not None)

    @foreground
    async def on_descendant_focus(self) -> None:
        """A key meant to leave a file out must not find the tree empty."""
        await self.is_loaded.wait()

    @foreground
    async def on_input_changed(self) -> None:
        query, picks = self._filter.value, self.files.picks
        if not (picks and self._filter.display):
            return
        if query.strip():
            found = await asyncio.to_thread(find_paths, query, picks.file_paths())
            self.files.empty = hint("No path has these letters.")
            self.files.show_list([picks[path] for path in found])
        else:
            self.files.show_tree()
        self._show_title()

    def action_filter(self) -> None:
        self._filter.display, self._ranked_for = True, None
        self._filter.focus()
        self.on_input_changed()

    def action_to_list(self) -> None:
        self.files.focus()

    def action_whole_tree(self) -> None:
        self._filter.display, self._filter.value, self._ranked_for = False, "", None
        self.files.show_tree()
        self.files.focus()
        self._show_title()
        self.refresh_bindings()

    @foreground
    async def action_rank(self, factor: float) -> None:
        self.budget = max(SMALLEST_BUDGET, round(self.budget * factor))
        await self.choose_for(self._ranked_for or "")

    def action_only_since(self) -> None:
        if self.files.picks:
            picks, since = self.files.picks, self.changed_since or ()
            picks.pick_only(
                {leaf.path for leaf in picks.root.leaves() if not leaf.reason} & {*since}
            )
            self._on_ticked()

    @foreground
    async def action_base(self) -> None:
        base = await choose_base(self.app, self._project, self.chosen.base)
        if base != self.chosen.base:
            self.chosen, self._whole = structs.replace(self.chosen, base=base), None
            self.is_loaded.clear()
            self.action_whole_tree()
            self._reload()
            await self.is_loaded.wait()

    def _on_ticked(self) -> None:
        if picks := self.files.picks:
            paths = picks.paths() if self._is_project else picks.each_path()
            self.chosen = ChosenFiles(paths=paths, secrets=picks.secrets(), base=self.chosen.base)
            self._reload()

    def _reload(self) -> None:
        self.tokens = None
        self.files.refresh()
        self.workers.cancel_group(self, "_load")
        self._load()
        self._on_change()

    @background
    async def _load(self) -> None:
        self.problem = None
        try:
            self.plan = await self._planned()
        except (OracleError, OSError) as error:
            self.plan, self.problem = None, explain(error)
            self.files.empty = label("")
        if picks := self.files.picks:
            if not self.problem:
                picks.show(self.plan)
            if not self.files.is_flat:
                self.files.show_tree()
        self.is_loaded.set()
        self._show_progress()
        if self.plan:
            await self._count(self.plan, for_secrets=True)
            notes = await asyncio.to_thread(notes_tokens, self.plan)
            self.tokens = notes + sum(self.scan.tokens[file.path] for file in self.plan.files)
            self._show_progress()
        if self._whole:
            await self._count(self._whole, for_secrets=False)

    async def _planned(self) -> Plan | None:
        chosen = self.chosen
        if self._whole is None:
            try:
                whole = await asyncio.to_thread(
                    plan_pack, self._project, ["."], base=chosen.base, for_upload=False
                )
            except OracleError as error:
                if error.code in ("project_too_broad", "archive_empty"):  # Nothing to tick.
                    self.chosen = ChosenFiles(paths=[])
                raise
            self._is_project = await asyncio.to_thread(is_project, self._project)
            self.files.picks = await asyncio.to_thread(Picks, whole, dict(self.scan.tokens))
            self._whole = whole
            if chosen.paths == ["."] and not self._is_project:
                chosen = self.chosen = ChosenFiles(paths=[])
            if whole.history and chosen == ChosenFiles(paths=["."], base=chosen.base):
                return whole
        return await asyncio.to_thread(chosen.plan, self._project)

    async def _count(self, plan: Plan, *, for_secrets: bool) -> None:
        picks = self.files.picks
        assert picks
        # A cancelled scan may have counted files that the tree has not heard of.
        picks.set_tokens(self.scan.tokens, [file.path for file in plan.files])
        async for paths in self.scan.read(plan, for_secrets=for_secrets):
            picks.set_tokens(self.scan.tokens, paths)
            self.files.refresh()
            self._show_title()

    def _show_progress(self) -> None:
        self.files.refresh()
        self._show_title()
        self.refresh_bindings()
        self._on_change()

    def _show_remarks(self, why: dict[str, str]) -> None:
        self.files.remarks = dict.fromkeys(self.changed_since or (), CHANGED_SINCE) | why
        self.files.refresh()

    def _show_title(self) -> None:
        picks, title = self.files.picks, "Files" if self.chosen.paths else "No files"
        if self.plan and picks:
            tokens = (
                rounded(self.tokens) if self.tokens else f"~{rounded(picks.root.picked_tokens)}"
            )
            title = f"{count(len(self.plan.files), 'file')} · {tokens} tokens"
        self.border_title = label(title)
        more, fewer = self.app.key("files.more"), self.app.key("files.fewer")
        is_filtered = self._filter.display and self.files.is_flat
        self.border_subtitle = dotted(
            f"{len(self.files.items):,} found" if is_filtered else None,
            self._ranked_for and f"the best within {rounded(self.budget)} ({more} or {fewer})",
            self.chosen.base and f"against {one_line(self.chosen.base, 24)}",
        )
