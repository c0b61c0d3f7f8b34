"""What both chat sites share: serving, signing in, and the faults of access."""

import re
import ssl
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from socket import create_connection
from threading import Thread
from typing import Any, ClassVar, Self
from urllib.parse import urlsplit

from oracle_tui.standin import pages
from oracle_tui.standin.account import Account
from oracle_tui.standin.backend import Backend
from oracle_tui.standin.live import LiveFeed
from oracle_tui.standin.questions import Question
from oracle_tui.standin.server import Request, Response, Server, json_response, refusal

Route = tuple[str, Callable[..., Response]]
"""A pattern for `METHOD /path`, and a handler that takes the request and the pattern's groups."""

COOKIE_SECONDS = 365 * 24 * 3600


class Site(Backend, ABC):
    """Serves from a thread for the length of a `with` block."""

    name: ClassVar[str]
    session_cookies: ClassVar[tuple[str, ...]]

    def __init__(
        self, folder: Path, *, port: int = 0, host: str = "", tls: ssl.SSLContext | None = None
    ) -> None:
        super().__init__(folder)
        # Cookies ignore ports, so each site has a name. Chromium resolves *.localhost by itself.
        self.host = host or f"{self.name}.localhost"
        self.scheme = "https" if tls else "http"
        self.account = Account()
        self.record_reads = 0
        """Reads of a conversation's record, other than the page's own."""
        self.page_loads = 0
        self.events: list[str] = []
        """Buttons pressed that a careful visitor leaves alone, such as `answer_now`."""
        self.routes: list[Route] = [
            (r"GET /(?:c/([^/]+))?", self.page),
            (r"GET /assets/((?:\w+/)?\w+\.(?:js|css))", lambda _, name: pages.asset(name)),
            (r"GET /cdn-cgi/challenge-platform/.*", lambda _: Response(b"", "text/javascript")),
            (r"GET /page/live", self.members_only(lambda _: Response(converse=LiveFeed(self).run))),
            (r"POST /page/wait/(hydration|address)", self._wait_at_gate),
            (r"GET /page/challenge", lambda _: json_response(self.switches.challenge)),
            (r"POST /page/events/(\w+)", self.members_only(self._note_event)),
        ]
        self._server = Server(self._respond, port, tls)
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
        self._server.hang_up()

    @abstractmethod
    def view(self, question: Question) -> dict[str, Any]:
        """What the page needs to draw one exchange."""

    def boot(self, signed_in: bool) -> dict[str, Any]:
        """What else this site's page needs to start."""
        return {}

    def cookies(self) -> list[dict[str, Any]]:
        """A signed-in browser's cookies, as Playwright spells them."""
        return [self.cookie(name, self.account.token) for name in self.session_cookies]

    def cookie(self, name: str, value: str) -> dict[str, Any]:
        return {
            "name": name,
            "value": value,
            "domain": f".{self.host}",
            "path": "/",
            "expires": int(time.time()) + COOKIE_SECONDS,
            "httpOnly": True,
            "secure": True,
            "sameSite": "Lax",
        }

    def is_signed_in(self, request: Request) -> bool:
        return self.switches.session != "revoked" and self.account.accepts(self._token(request))

    def members_only(self, handler: Callable[..., Response]) -> Callable[..., Response]:
        def guarded(request: Request, *groups: str) -> Response:
            if not self.is_signed_in(request):
                return refusal(401, "Unauthorized")
            return handler(request, *groups)

        return guarded

    def renewing(self, request: Request, response: Response) -> Response:
        """`response`, carrying a new session token if tokens rotate."""
        with self.changed:
            if self.switches.rotate_tokens and self._token(request) == self.account.token:
                self.account.rotate()
                chunks = filter(None, map(self._chunk_pattern().fullmatch, request.cookies))
                response.headers += [self._set_cookie(chunk[0], "", 0) for chunk in chunks]
                response.headers += self._session_headers()
        return response

    def sign_in(self, request: Request) -> Response:
        """The sign-in form's target. It asks for no password."""
        self.switch(session="valid")
        return Response(status=303, headers=[("Location", "/"), *self._session_headers()])

    def read_fault(self, request: Request) -> Response | None:
        """Count a read of the record, and fail it if the switches say so."""
        with self.changed:
            if "X-Page-Build" in request.headers:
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
        response.headers += [("Retry-After", "1")] if status == 429 else []
        return response

    def origin(self, request: Request) -> str:
        return f"{self.scheme}://{request.host}"

    def _serve(self) -> None:
        while not self.closed:
            self._server.handle_request()

    def _respond(self, request: Request) -> Response:
        host = urlsplit(f"//{request.host}").hostname or ""
        if host.removeprefix("assets.") not in (self.host, "127.0.0.1", "localhost"):
            return refusal(421, "This site has another name.")
        if not request.path.startswith(("/assets/", "/page/", "/control/")):
            if self.switches.challenge:
                return pages.challenge()
            if self.switches.outage:
                return pages.static("outage", 503)
        for pattern, handler in self.routes:
            if match := re.fullmatch(pattern, f"{request.method} {request.path}"):
                try:
                    return handler(request, *match.groups())
                except (ValueError, LookupError) as error:
                    return refusal(400, f"{type(error).__name__}: {error}")
        return refusal(404, "Not Found")

    def page(self, request: Request, conversation_id: str | None) -> Response:
        signed_in = self.is_signed_in(request)
        with self.changed:
            self.page_loads += 1
            history = self.conversation(conversation_id or "") if signed_in else []
            boot = self.boot(signed_in) | {
                "signedIn": signed_in,
                "switches": self.switches,
                "turns": [self.view(question) for question in history],
                "sidebar": pages.sidebar(self.conversations() if signed_in else []),
            }
        return self.renewing(request, pages.app(self.name, boot))

    def _wait_at_gate(self, request: Request, name: str) -> Response:
        self.gates.by_name()[name].pass_through()
        return json_response({})

    def _note_event(self, request: Request, name: str) -> Response:
        self.events.append(name)
        if name == "dialog_closed":
            self.switch(dialog=None)
        return json_response({})

    def _chunk_pattern(self) -> re.Pattern[str]:
        return re.compile(re.escape(self.session_cookies[0]) + r"\.\d")

    def _token(self, request: Request) -> str:
        chunks = sorted(filter(self._chunk_pattern().fullmatch, request.cookies))
        return "".join(request.cookies.get(name, "") for name in [self.session_cookies[0], *chunks])

    def _session_headers(self) -> list[tuple[str, str]]:
        token = self.account.token
        return [self._set_cookie(name, token, COOKIE_SECONDS) for name in self.session_cookies]

    def _set_cookie(self, name: str, value: str, seconds: int) -> tuple[str, str]:
        scope = f"Domain=.{self.host}; Path=/; Max-Age={seconds}"
        return "Set-Cookie", f"{name}={value}; {scope}; Secure; HttpOnly; SameSite=Lax"
