"""Files on their way to and from ChatGPT."""

import json
from collections.abc import Iterator
from pathlib import PurePosixPath

from oracle_tui.standin.chatgpt import messages
from oracle_tui.standin.questions import File, new_id
from oracle_tui.standin.server import HttpRequest, Response, json_response, not_found, refusal
from oracle_tui.standin.site import PAGE_HEADER, StandIn

CONTENT = "/backend-api/estuary/content"


class Transfers:
    def __init__(self, site: StandIn) -> None:
        self._site = site
        self._announced: dict[str, str] = {}

    def announce_upload(self, request: HttpRequest) -> Response:
        name = self._site.stored_name(request.json()["file_name"])
        file_id = "file_" + new_id().replace("-", "")
        self._announced[file_id] = name
        url = f"{self._site.origin(request)}/storage/{file_id}?sig={new_id()}"
        return json_response(
            {"status": "success", "file_id": file_id, "file_name": name, "upload_url": url}
        )

    def upload(self, request: HttpRequest, file_id: str) -> Response:
        self._site.store_upload(file_id, self._announced.pop(file_id), request.blocks())
        return self._site.upload_refusal() or Response(status=201)

    def process_upload(self, request: HttpRequest) -> Response:
        file_id = request.json()["file_id"]
        lines = [
            json.dumps({"file_id": file_id, "event": f"file.processing.{step}"}) + "\n"
            for step in ("started", "file_ready", "completed")
        ]
        return Response(lines, "text/event-stream")

    def suggest(self, request: HttpRequest) -> Response:
        if self._site.switches.suggestions == "failing":
            return refusal(500, "Internal Server Error")
        return json_response({"suggestions": []})

    def locate_sandbox_file(self, request: HttpRequest, conversation_id: str) -> Response:
        if not self._site.switches.download_api and PAGE_HEADER not in request.headers:
            return not_found()
        name = request.query["sandbox_path"].removeprefix(messages.SANDBOX)
        for question in self._site.conversation(conversation_id):
            if question.answer_id == request.query["message_id"]:
                return self.locate(request, question.file_id(name))
        return refusal(404, "Message not found")

    def locate(self, request: HttpRequest, file_id: str) -> Response:
        """Not the file, but where to get it."""
        file = dict(self._offered()).get(file_id)
        if file is None or file.expired:
            code = "ace_pod_expired" if file else "file_not_found"
            return json_response({"status": "error", "error_code": code})
        url = f"{self._site.origin(request)}{CONTENT}?id={file_id}&sig={new_id()}"
        name = PurePosixPath(file.name).name
        return json_response({"status": "success", "download_url": url, "file_name": name})

    def download(self, request: HttpRequest) -> Response:
        file = dict(self._offered())[request.query["id"]]
        is_image = file.name.endswith(".png")
        return Response(file.content, "image/png" if is_image else "application/octet-stream")

    def _offered(self) -> Iterator[tuple[str, File]]:
        for question in self._site.questions:
            for file in question.files:
                yield question.file_id(file.name), file
            for image_id, image in question.images.items():
                yield image_id, File("image.png", image)
