"""What is particular to sending on ChatGPT: its tiers, Work mode, tools and projects."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from oracle_tui.errors import OracleError
from oracle_tui.providers.browser.requests import Unreadable
from oracle_tui.providers.catalog import Selection
from oracle_tui.providers.chatgpt import projects, tiers, tools, work_mode
from oracle_tui.providers.chatgpt.api import ChatGptApi
from oracle_tui.providers.chatgpt.record import ChatGptConversation
from oracle_tui.providers.contract import Paused
from oracle_tui.providers.json_search import find
from oracle_tui.providers.obstacles.limits import usage_limit
from oracle_tui.providers.sending.picker import NotOffered, PickerChoice
from oracle_tui.providers.sending.request_check import Body
from oracle_tui.providers.sending.sender import Sender
from oracle_tui.providers.sending.states import Fault, Withheld
from oracle_tui.providers.sending.tier_names import ListedTier
from oracle_tui.providers.site import Record, Site

PLANS_WITHOUT_PRO = ("free", "go", "plus")


class ChatGptSender(Sender):
    tiers = tiers.TIERS
    send_path = "/backend-api(/f)?/conversation"
    saves_choice = True

    def __init__(self, site: Site, api: ChatGptApi) -> None:
        super().__init__(site)
        self._api = api

    def tier_named(self, label: str, selection: Selection | None) -> str | None:
        return tiers.tier_of(label, selection)

    async def listed_tiers(self) -> list[ListedTier]:
        with suppress(Unreadable):
            models = await self._api.get("models", dict[str, Any])
            return [
                ListedTier(
                    find(it, str, "title") or "",
                    tiers.tier_serving(
                        find(it, str, "model_slug") or "", find(it, str, "thinking_effort")
                    ),
                    find(it, str, "preset_type") == "upgrade",
                )
                for it in find(models, list, "intelligence_presets") or []
            ]
        return []

    async def start_address(self, selection: Selection) -> str:
        if not (name := selection.get("chatProject")):
            return self.tab.home
        project = await projects.named(self._api, name)
        self.sending.reach("load", project_id=project.id)
        return self.tab.origin + project.path

    async def choose(
        self, selection: Selection, record: Record | None, withheld: Sequence[Withheld] = ()
    ) -> PickerChoice:
        if isinstance(record, ChatGptConversation) and any(
            map(work_mode.is_work_model, record.models())
        ):
            raise OracleError(
                "conversation_unusable",
                "That is a ChatGPT Work conversation, which spends another quota.",
                "Ask in a new conversation. Nothing was sent.",
            )
        in_chat = [it for it in withheld if not work_mode.is_work_model(it.request.model)]
        was_work = bool(withheld) and withheld[-1] not in in_chat
        await work_mode.leave(self.tab, is_proven_on=was_work)
        if selection.get("tool") == "research":
            return PickerChoice("")  # Research has a model of its own.
        return await super().choose(selection, record, in_chat)

    def not_offered(self, selection: Selection, absence: NotOffered) -> Paused:
        """An account that has spent its Pro allowance loses that stop of the slider."""
        tier = selection.label
        is_spent = absence.is_disabled or (absence.is_cut_short and tier == "Pro")
        if not is_spent or (tier == "Pro" and self._api.plan in PLANS_WITHOUT_PRO):
            return super().not_offered(selection, absence)
        said = f" ({absence.hint.rstrip('.')})" if absence.hint else ""
        offered = ", ".join(absence.offered) or "nothing else"
        message = f"ChatGPT's {tier} allowance is used up{said}. It offers: {offered}."
        return usage_limit(message, absence.hint)

    async def switch_on_tool(self, selection: Selection) -> None:
        if tool := selection.get("tool"):
            await tools.switch_on(self.tab, tool)

    def is_preparation(self, path: str) -> bool:
        return path.endswith("/prepare")

    def fault_in(
        self, selection: Selection, body: Body, model: str | None, effort: str | None
    ) -> Fault | None:
        tool = selection.get("tool")
        has_own_model = tool == "research" and not work_mode.is_work_model(model)
        fault = None if has_own_model else super().fault_in(selection, body, model, effort)
        project = self.sending.draft.project_id
        if project and not any(project in it for it in body.strings):
            fault = fault or Fault("load", f"was not for the project {selection['chatProject']}")
        return fault or tools.fault_in(body, tool)
