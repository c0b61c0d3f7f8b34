"""What both chat sites share: serving, signing in, and the faults of access."""

import re
import ssl
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from socket import create_connection, create_server, socket
from threading import Thread
from typing import Any, ClassVar, Self
from urllib.parse import urlsplit

from oracle_tui.standin import pages
from oracle_tui.standin.account import StandInAccount, new_token
from oracle_tui.standin.backend import Backend
from oracle_tui.standin.live import LiveFeed
from oracle_tui.standin.questions import ReceivedQuestion
from oracle_tui.standin.server import (
    HttpRequest,
    Response,
    Server,
    json_response,
    not_found,
    redirect,
    refusal,
)

Handler = Callable[..., Response]
Route = tuple[str, Handler]
"""A pattern for `METHOD /path`, and a handler that takes the request and the pattern's groups."""
RecordBuilder = Callable[[HttpRequest, list[ReceivedQuestion]], object]
CLEARANCE = "cf_clearance"
PAGE_HEADER = "X-Page-Build"
"""Marks a request as the page's own. The faults on reads spare those."""


class StandIn(Backend, ABC):
    """Serves from a thread for the length of a `with` block."""

    name: ClassVar[str]
    login_path: ClassVar[str]

    def __init__(
        self,
        folder: Path,
        *,
        account: StandInAccount | None = None,
        listener: socket | None = None,
        tls: ssl.SSLContext | None = None,
    ) -> None:
        super().__init__(folder)
        self.account = account or StandInAccount(self.name)
        self.host = self.account.host
        self.scheme = "https" if tls else "http"
        self._clearance = new_token()
        self.lets_anyone_sign_in = True
        self.record_reads = 0
        """Reads of a conversation's record, other than the page's own."""
        self.page_loads = 0
        self.events: list[str] = []
        """Buttons pressed that a driver must leave alone, such as `answer_now`."""
        self.routes: list[Route] = [
            (r"GET /(?:c/([^/]+))?", self.page),
            (f"GET {self.login_path}", lambda _: pages.static("login")),
            (f"POST {self.login_path}", self._sign_in),
            (r"GET /assets/((?:\w+/)?\w+\.(?:js|css))", lambda _, name: pages.asset(name)),
            (r"GET /cdn-cgi/challenge-platform/.*", lambda _: Response(b"", "text/javascript")),
            (
                r"GET /page/live",
                self.signed_in_only(lambda _: Response(on_socket=LiveFeed(self).run)),
            ),
            (r"POST /page/wait/(hydration|address)", self._wait_at_gate),
            (r"GET /page/challenge", self._check_visitor),
            (r"POST /page/events/(\w+)", self.signed_in_only(self._note_event)),
        ]
        self._server = Server(self._respond, listener or create_server(("127.0.0.1", 0)), tls)
        self.port = self._server.server_address[1]
        self.url = f"{self.scheme}://{self.host}:{self.port}/"
        self._thread = Thread(target=self._serve, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
        create_connection(("127.0.0.1", self.port)).close()  # Wakes the thread.
        self._thread.join()
        self._server.server_close()
        self._server.close_connections()

    @abstractmethod
    def view(self, question: ReceivedQuestion) -> dict[str, Any]:
        """What the page needs to draw one exchange."""

    @abstractmethod
    def boot(self, request: HttpRequest, history: list[ReceivedQuestion]) -> dict[str, Any]:
        """What this site's page needs to start, beside what every page gets."""

    @property
    def words(self) -> dict[str, str]:
        """The labels that a rebuild has changed, by their usual English."""
        return self.switches.rebuild.words if self.switches.rebuild else {}

    def cookies(self, chunked: bool = False) -> list[dict[str, Any]]:
        """Those of a signed-in browser."""
        return self.account.cookies(chunked)

    def is_signed_in(self, request: HttpRequest) -> bool:
        return self.switches.session != "revoked" and self.account.accepts(request.cookies)

    def signed_in_only(self, handler: Handler) -> Handler:
        def guarded(request: HttpRequest, *groups: str) -> Response:
            if not self.is_signed_in(request):
                return refusal(401, "Unauthorized")
            return handler(request, *groups)

        return guarded

    def switchable(self, switch: str, handler: Handler) -> Handler:
        """`handler`, for an endpoint that is missing while `switch` is off."""
        return lambda *args: handler(*args) if getattr(self.switches, switch) else not_found()

    def with_rotated_token(self, request: HttpRequest, response: Response) -> Response:
        with self.changed:
            if self.switches.rotate_tokens:
                response.headers += self.account.rotate(request.cookies)
        return response

    def _sign_in(self, request: HttpRequest) -> Response:
        """The sign-in form's target. It asks for no password."""
        if not self.lets_anyone_sign_in:
            return refusal(403, "Sign in with `oracle-tui auth --demo`.")
        self.switch(session="valid")
        response = redirect("/")
        response.headers += self.account.issue(request.cookies)
        return response

    def stop_generating(self, request: HttpRequest, conversation_id: str = "") -> Response:
        conversation_id = conversation_id or request.json()["conversation_id"]
        if any(question.streaming for question in self.conversation(conversation_id)):
            self.stop(conversation_id)
        return json_response({})

    def stored_name(self, name: str) -> str:
        path = PurePosixPath(name)
        return f"{path.stem}(1){path.suffix}" if self.switches.chip == "renamed" else name

    def upload_refusal(self) -> Response | None:
        rejected = self.switches.upload == "rejected"
        return refusal(400, "This file type is not supported.") if rejected else None

    def read_record(
        self, build: RecordBuilder, request: HttpRequest, conversation_id: str
    ) -> Response:
        if fault := self._read_fault(request):
            return fault
        if not re.fullmatch(r"[0-9a-f-]{36}", conversation_id):
            return refusal(400, "Invalid conversation id")
        with self.changed:
            conversation = self.conversation(conversation_id)
            if conversation and (document := build(request, conversation)):
                return json_response(document)
        return refusal(404, {"code": "conversation_not_found"})

    def origin(self, request: HttpRequest) -> str:
        return f"{self.scheme}://{request.host}"

    def _read_fault(self, request: HttpRequest) -> Response | None:
        """Count a read of the record, and fail it if the switches say so."""
        with self.changed:
            if PAGE_HEADER in request.headers:
                return None
            self.record_reads += 1
            self.changed.notify_all()
            status, left = self.switches.read_status, self.switches.read_failures
            if status == 200 or left == 0:
                return None
            self.switch(read_failures=left and left - 1)
        if status == 403:
            return pages.challenge()
        response = refusal(status, "The conversation could not be read.")
        if status == 429:
            response.headers.append(("Retry-After", "1"))
        return response

    def _serve(self) -> None:
        while not self.closed:
            self._server.handle_request()

    def _respond(self, request: HttpRequest) -> Response:
        host = urlsplit(f"//{request.host}").hostname or ""
        if host.removeprefix("assets.") not in (self.host, "127.0.0.1", "localhost"):
            return refusal(421, "This site has another name.")
        if not request.path.startswith(("/assets/", "/page/", "/control/")):
            if self._is_challenged(request):
                return pages.challenge()
            if self.switches.outage:
                return pages.static("outage", 503)
        rebuild = self.switches.rebuild
        path = rebuild.usual_path(request.path) if rebuild else request.path
        for pattern, handler in self.routes:
            if match := re.fullmatch(pattern, f"{request.method} {path}"):
                try:
                    return handler(request, *match.groups())
                except (ValueError, LookupError) as error:
                    return refusal(400, f"{type(error).__name__}: {error}")
        return not_found()

    def page(self, request: HttpRequest, conversation_id: str | None) -> Response:
        signed_in = self.is_signed_in(request)
        with self.changed:
            self.page_loads += 1
            history = self.conversation(conversation_id or "") if signed_in else []
            boot = self.boot(request, history) | {
                "site": self.name,
                "signedIn": signed_in,
                "words": self.words,
                "moved": self.switches.rebuild.moved if self.switches.rebuild else {},
                "announcementClosed": "announcement_closed" in self.events,
                "switches": self.switches,
                "turns": [self.view(question) for question in history],
                "sidebar": pages.sidebar(self.conversations() if signed_in else []),
            }
        return self.with_rotated_token(request, pages.app(self.name, boot))

    def _is_challenged(self, request: HttpRequest) -> bool:
        return self.switches.challenge and request.cookies.get(CLEARANCE) != self._clearance

    def _check_visitor(self, request: HttpRequest) -> Response:
        """Whether the challenge page has to stay. The page says whether a program drives it."""
        if self.switches.challenge_loops and request.query.get("driven") == "false":
            response = json_response(False)
            cookie = f"{CLEARANCE}={self._clearance}; Path=/; Max-Age=1800; Secure; HttpOnly"
            response.headers.append(("Set-Cookie", cookie))
            return response
        return json_response(self._is_challenged(request))

    def _wait_at_gate(self, request: HttpRequest, name: str) -> Response:
        self.gates.by_name()[name].pass_through()
        return json_response({})

    def _note_event(self, request: HttpRequest, name: str) -> Response:
        self.events.append(name)
        if name == "dialog_closed":
            self.switch(dialog=None)
        return json_response({})
