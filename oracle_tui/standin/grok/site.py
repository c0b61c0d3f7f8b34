"""The stand-in for grok.com."""

import time
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from oracle_tui.standin import pages
from oracle_tui.standin.account import EMAIL
from oracle_tui.standin.grok import record, sending
from oracle_tui.standin.questions import File, ReceivedQuestion, new_id
from oracle_tui.standin.server import HttpRequest, Response, json_response, redirect, refusal
from oracle_tui.standin.site import Route, StandIn

MODES = ("Auto", "Fast", "Expert", "Heavy", "Build")
LARGEST_UPLOAD = 200 * 1024 * 1024
CHATS = "/rest/app-chat/conversations"
UPLOADS = "/http/upload-file-v2"


class GrokStandIn(StandIn):
    name = "grok"
    login_path = "/sign-in"

    def __init__(self, folder: Path, **options: Any) -> None:
        super().__init__(folder, **options)
        self._signed: dict[str, File] = {}
        self._reserved: dict[str, str] = {}
        self._ready_at: dict[str, float] = {}
        api: list[Route] = [
            (r"GET /ws/mgw/", lambda _: Response(on_socket=partial(sending.serve_socket, self))),
            (rf"POST {UPLOADS}/direct", self._upload_directly),
            (rf"POST {UPLOADS}/init", self._reserve_upload),
            (r"PUT /storage/([\w-]+)", self._store),
            (
                rf"POST {UPLOADS}/complete",
                lambda r: self._upload_status(r.json()["uploadId"], True),
            ),
            (rf"GET {UPLOADS}/status", lambda r: self._upload_status(r.query["uploadId"])),
            (r"POST /rest/modes", self.switchable("models_list", self._modes)),
            (r"POST /rest/rate-limits", self._rate_limits),
            (r"GET /rest/conversations/files/content", self._locate_file),
            (r"GET /users/demo/(?:generated/(\w+)/)?.+", self._image),
            (rf"GET {CHATS}", self.switchable("history", self._history)),
            (rf"POST {CHATS}/new", partial(sending.post, self)),
            (rf"POST {CHATS}/([^/]+)/responses", partial(sending.post, self)),
            (rf"POST {CHATS}/([^/]+)/stop-inflight-responses", self.stop_generating),
            (rf"GET {CHATS}/([^/]+)/response-node", partial(self.read_record, self._nodes)),
            (rf"GET {CHATS}/([^/]+)/responses", partial(self.read_record, self._responses)),
            (rf"POST {CHATS}/([^/]+)/load-responses", partial(self.read_record, self._responses)),
        ]
        self.routes += [
            *((route, self.signed_in_only(handler)) for route, handler in api),
            (r"GET /chat/([^/]+)", lambda _, conversation_id: redirect(f"/c/{conversation_id}")),
            (r"GET /rest/auth/get-user", self._user),
            (r"GET /tos-gate", self._terms),
            (r"POST /tos-gate", self._accept_terms),
            (r"GET /signed/([^/]+)", self._download),
        ]

    def boot(self, request: HttpRequest, history: list[ReceivedQuestion]) -> dict[str, Any]:
        return {"modes": MODES}

    def page(self, request: HttpRequest, conversation_id: str | None) -> Response:
        if self.switches.terms_gate and self.is_signed_in(request):
            return redirect(f"/tos-gate?next={conversation_id or ''}")
        return super().page(request, conversation_id)

    def view(self, question: ReceivedQuestion) -> dict[str, Any]:
        text = question.answer.cite(question.text_so_far, lambda _, c: f"[{c.title}]({c.url})")
        images = [f"/{key}" for key in record.image_keys(question)]
        return pages.exchange(question, text, text, images)

    def _user(self, request: HttpRequest) -> Response:
        if self.switches.session == "revoked":
            return refusal(401, "Unauthorized")
        if not self.is_signed_in(request):
            return json_response({"userId": new_id(), "email": "", "anonymous": True})
        return self.with_rotated_token(request, json_response({"userId": "demo", "email": EMAIL}))

    def _terms(self, request: HttpRequest) -> Response:
        if self.switches.terms_gate == "blocking":
            return pages.static("terms")
        return self._accept_terms(request)

    def _accept_terms(self, request: HttpRequest) -> Response:
        self.switch(terms_gate=None)
        conversation = self.conversation(request.query.get("next", ""))
        return redirect(f"/c/{conversation[0].conversation_id}" if conversation else "/")

    def _modes(self, request: HttpRequest) -> Response:
        modes = [{"id": mode.lower(), "title": self.words.get(mode, mode)} for mode in MODES]
        return json_response({"modes": modes})

    def _rate_limits(self, request: HttpRequest) -> Response:
        spent = self.switches.heavy == "exhausted" and request.json()["modelName"] == "heavy"
        window = {"totalQueries": 20, "windowSizeSeconds": 7200}
        return json_response({"remainingQueries": 0 if spent else 20, **window})

    def _upload_directly(self, request: HttpRequest) -> Response:
        self._reserved[file_id := new_id()] = unquote(request.headers["X-File-Name"])
        return self._store(request, file_id)

    def _reserve_upload(self, request: HttpRequest) -> Response:
        self._reserved[file_id := new_id()] = request.json()["fileName"]
        url = f"{self.origin(request)}/storage/{file_id}"
        return json_response({"uploadId": file_id, "uploadUrl": url})

    def _store(self, request: HttpRequest, file_id: str) -> Response:
        if int(request.headers["Content-Length"]) > LARGEST_UPLOAD:
            return refusal(413, "The file is too large.")
        self.store_upload(file_id, self.stored_name(self._reserved.pop(file_id)), request.blocks())
        self._ready_at[file_id] = time.monotonic() + self.switches.processing_seconds
        return self.upload_refusal() or self._upload_status(file_id, is_first=True)

    def _upload_status(self, file_id: str, is_first: bool = False) -> Response:
        is_ready = not is_first and time.monotonic() >= self._ready_at[file_id]
        status = "SUCCESS" if is_ready else "PROCESSING"
        file = {"fileMetadataId": file_id, "fileName": self.uploads[file_id].name}
        return json_response({"uploadId": file_id, "status": status, **file})

    def _history(self, request: HttpRequest) -> Response:
        recent = self.conversations()[: int(request.query.get("pageSize", 60))]
        return json_response({"conversations": [record.summary(found) for found in recent]})

    def _nodes(self, request: HttpRequest, conversation: list[ReceivedQuestion]) -> object:
        return record.nodes(conversation, self.switches)

    def _responses(self, request: HttpRequest, conversation: list[ReceivedQuestion]) -> object:
        responses = list(record.responses(conversation, self.switches))
        if request.method == "POST":
            wanted = request.json()["responseIds"]
            responses = [item for item in responses if item["responseId"] in wanted]
        return {"responses": responses}

    def _locate_file(self, request: HttpRequest) -> Response:
        conversation = self.conversation(request.query["conversationId"])
        files = {f"/{file.name}": file for q in conversation for file in q.files}
        file = files.get(request.query["path"])
        if file is None or file.expired or not self.switches.download_api:
            return refusal(404, "File not found")
        self._signed[signature := new_id()] = file
        return json_response({"downloadSignedUrl": f"{self.origin(request)}/signed/{signature}"})

    def _download(self, request: HttpRequest, signature: str) -> Response:
        if request.headers.get("Cookie"):
            return refusal(403, "A signed address takes no cookies.")
        return Response(self._signed[signature].content, "application/octet-stream")

    def _image(self, request: HttpRequest, image_id: str | None) -> Response:
        """Only for one of Grok's own pages. A file card's address is always refused."""
        images = {key: image for q in self.questions for key, image in q.images.items()}
        if image_id is None or "Referer" not in request.headers:
            return refusal(403, "Forbidden")
        return Response(images[image_id], "image/png")
