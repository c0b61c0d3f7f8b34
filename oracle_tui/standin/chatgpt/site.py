"""The stand-in for chatgpt.com."""

import math
import time
from functools import partial
from pathlib import Path
from typing import Any

from oracle_tui.standin import pages
from oracle_tui.standin.account import EMAIL
from oracle_tui.standin.chatgpt import messages, projects, record, research, sending
from oracle_tui.standin.chatgpt.tiers import models_list, tiers
from oracle_tui.standin.chatgpt.transfers import CONTENT, Transfers
from oracle_tui.standin.questions import ReceivedQuestion
from oracle_tui.standin.server import (
    HttpRequest,
    Response,
    json_response,
    not_found,
    redirect,
    refusal,
)
from oracle_tui.standin.site import Handler, RecordBuilder, Route, StandIn

USER = {"id": "user-standin", "name": "Demo", "email": EMAIL}
ACCOUNT_ID = "5e1f0c3a-0000-4000-8000-00000000acc7"


class ChatGptStandIn(StandIn):
    name = "chatgpt"
    login_path = "/auth/login"

    def __init__(self, folder: Path, **options: Any) -> None:
        super().__init__(folder, **options)
        self.position = 1
        """The picker's position, which is saved on the account."""
        self.reads_refused = 0
        """Reads that came after the burst was spent, the page's own among them."""
        self._reads_spent = 0.0
        self._reads_counted_at = time.monotonic()
        transfers = Transfers(self)
        api: list[Route] = [
            (r"POST f/conversation", partial(sending.send, self)),
            (r"POST f/conversation/prepare", lambda _: json_response({"status": "ok"})),
            (r"POST stop_conversation", self.stop_generating),
            (r"PATCH settings/user_last_used_model_config", self._save_position),
            (r"GET settings/user", self._settings),
            (r"GET models", self.switchable("models_list", self._models)),
            (r"GET conversations", self.switchable("history", self._history)),
            (r"GET gizmos/snorlax/sidebar", self._projects),
            (r"GET gizmos/([\w-]+)/conversations", self.switchable("history", self._project_chats)),
            (r"GET conversation/([^/]+)", partial(self.read_record, self._tree)),
            (r"GET conversations/([^/]+)(?:/messages)?", partial(self.read_record, self._paged)),
            (
                r"GET conversation/([^/]+)/stream_status",
                self.switchable("stream_status", self._status),
            ),
            (r"GET conversation/([^/]+)/interpreter/download", transfers.locate_sandbox_file),
            (r"GET files/download/(\w+)", transfers.locate),
            (r"POST files", transfers.announce_upload),
            (r"POST files/process_upload_stream", transfers.process_upload),
            (r"POST files/upload_reservations", transfers.announce_upload),
            (r"POST files/upload_reservations/\w+/claim_and_finish", transfers.process_upload),
            (r"POST file_upload_action_suggestions", transfers.suggest),
        ]
        self.routes += [
            *((route.replace(" ", " /backend-api/"), self._bearer_only(h)) for route, h in api),
            (r"GET /g/[^/]+/c/([^/]+)", self.page),
            (r"GET /g/([^/]+)/project", self._project_page),
            *research.frame_routes(self),
            (r"GET /api/auth/session", self._session),
            (r"GET /backend-api/me", self._me),
            (f"GET {CONTENT}", self.signed_in_only(transfers.download)),
            (r"PUT /storage/(\w+)", transfers.upload),
        ]

    def boot(self, request: HttpRequest, history: list[ReceivedQuestion]) -> dict[str, Any]:
        known = projects.projects(self.switches) if self.is_signed_in(request) else []
        held_in = history[0].project if history else None
        project = next((it for it in known if it.id in request.path or it.name == held_in), None)
        return {
            "accessToken": self.account.bearer if self.is_signed_in(request) else None,
            "projects": known,
            "project": project,
            "accountId": ACCOUNT_ID,
            "tiers": tiers(self.switches),
            "workTiers": tiers(self.switches.changed({"positions": 6, "rows": ()})),
            "position": self.position,
            "rationed": self._seconds_to_next_read() > 0,
        }

    def view(self, question: ReceivedQuestion) -> dict[str, Any]:
        if question.is_research:
            line = research.ACKNOWLEDGEMENT
            ended = {"phase": "finished", "running": False, "seconds": 0, "error": "", "files": []}
            return pages.exchange(question, line, line, []) | ended | {"isResearch": True}
        text, cite = messages.markdown(question), question.answer.cite
        text = text.replace(messages.FILE_CITATION, messages.cited_file(question))
        shown = copied = cite(text, messages.citation_link)
        if self.switches.shell == "new":
            copied = cite(text, lambda n, _: f':chatgpt-content-reference{{index="{n}"}}')
        images = [f"{CONTENT}?id={image_id}" for image_id in question.images]
        return pages.exchange(question, shown, copied, images)

    def read_record(
        self, build: RecordBuilder, request: HttpRequest, conversation_id: str
    ) -> Response:
        with self.changed:
            if wait := self._seconds_to_next_read():
                self.reads_refused += 1
                self.changed.notify_all()
                response = refusal(429, "Too many requests")
                response.headers.append(("Retry-After", str(math.ceil(wait))))
                return response
            self._reads_spent += 1
        return super().read_record(build, request, conversation_id)

    def _seconds_to_next_read(self) -> float:
        burst, refill = self.switches.read_burst, self.switches.read_refill_seconds
        now = time.monotonic()
        self._reads_spent = max(0, self._reads_spent - (now - self._reads_counted_at) / refill)
        self._reads_counted_at = now
        if burst is None:
            return 0
        return min(refill, max(0, (self._reads_spent + 1 - burst) * refill))

    def _bearer_only(self, handler: Handler) -> Handler:
        def guarded(request: HttpRequest, *groups: str) -> Response:
            authorised = request.headers.get("Authorization") == f"Bearer {self.account.bearer}"
            if not authorised or self.switches.session in ("revoked", "error"):
                return refusal(401, "Unauthorized")
            if self.switches.workspace and request.headers.get("ChatGPT-Account-Id") != ACCOUNT_ID:
                return refusal(404, "Not found in this workspace")
            return handler(request, *groups)

        return guarded

    def _session(self, request: HttpRequest) -> Response:
        session: dict[str, Any] = {"WARNING_BANNER": "Never share the contents of this page."}
        if not self.is_signed_in(request):
            return json_response(session)
        plan, structure = ("team", "workspace") if self.switches.workspace else ("pro", "personal")
        session |= {
            "user": USER,
            "expires": "2099-01-01T00:00:00.000Z",
            "account": {"id": ACCOUNT_ID, "planType": plan, "structure": structure},
            "accessToken": self.account.bearer,
        }
        if self.switches.session == "error":
            session["error"] = "RefreshAccessTokenError"
        return self.with_rotated_token(request, json_response(session))

    def _me(self, request: HttpRequest) -> Response:
        guest = {"id": "ua-standin", "name": "", "email": ""}
        return json_response({"object": "user", **(USER if self.is_signed_in(request) else guest)})

    def _save_position(self, request: HttpRequest) -> Response:
        chosen = (request.query["model_slug"], request.query.get("thinking_effort"))
        with self.changed:
            self.position = [(t.model, t.effort) for t in tiers(self.switches)].index(chosen)
            self.changed.notify_all()
        return json_response({})

    def _settings(self, request: HttpRequest) -> Response:
        tier = tiers(self.switches)[: self.position + 1][-1]
        efforts = {tier.model: tier.effort} if tier.effort else {}
        config = {"slugs": {"web": tier.model}, "juices": {"web": efforts}}
        return json_response({"settings": {"last_used_model_config": config}})

    def _models(self, request: HttpRequest) -> Response:
        return json_response(models_list(self.switches, self.words))

    def _history(self, request: HttpRequest) -> Response:
        offset, limit = int(request.query.get("offset", 0)), int(request.query.get("limit", 20))
        listed = self.switches.project_chats_in_history
        everything = [found for found in self.conversations() if listed or not found[0].project]
        items = [
            record.listing(found, self.switches) for found in everything[offset : offset + limit]
        ]
        return json_response(
            {"items": items, "total": len(everything), "limit": limit, "offset": offset}
        )

    def _projects(self, request: HttpRequest) -> Response:
        return json_response(projects.sidebar(self.switches, int(request.query.get("cursor", 0))))

    def _project_chats(self, request: HttpRequest, project_id: str) -> Response:
        if not (project := projects.project_at(project_id, self.switches)):
            return not_found()
        chats = [found for found in self.conversations() if found[0].project == project.name]
        items = [record.listing(found, self.switches) for found in chats]
        return json_response({"items": items, "cursor": None})

    def _project_page(self, request: HttpRequest, address: str) -> Response:
        """A query string breaks it, as an unknown project does."""
        if request.query or not projects.project_at(address, self.switches):
            return redirect("/")
        return self.page(request, None)

    def _tree(self, request: HttpRequest, conversation: list[ReceivedQuestion]) -> object:
        with_widgets = request.query.get("include_widget_state") == "true"
        offered = "tree" in self.switches.record_forms
        return offered and record.tree(conversation, self.switches, with_widgets)

    def _paged(self, request: HttpRequest, conversation: list[ReceivedQuestion]) -> object:
        turns, before = int(request.query.get("num_turns", 10)), request.query.get("before")
        offered = "paged" in self.switches.record_forms
        return offered and record.page(conversation, self.switches, turns, before)

    def _status(self, request: HttpRequest, conversation_id: str) -> Response:
        if not (conversation := self.conversation(conversation_id)):
            return not_found()
        return json_response(
            {"status": "IS_STREAMING" if conversation[-1].streaming else "COMPLETE"}
        )
