"""The files under `web/`, and what the server fills into them."""

from pathlib import Path
from string import Template
from typing import Any

import msgspec
from markdown_it import MarkdownIt

from oracle_tui.standin.questions import ReceivedQuestion
from oracle_tui.standin.server import Response, not_found

WEB = Path(__file__).with_name("web")
HTML = "text/html; charset=utf-8"
ASSET_TYPES = {".js": "text/javascript; charset=utf-8", ".css": "text/css"}
SIDEBAR_LENGTH = 20

_markdown = MarkdownIt("js-default")


def app(site: str, boot: dict[str, Any]) -> Response:
    modules = [*WEB.glob("*.js"), *WEB.glob(f"{site}/*.js")]
    preloads = (f'<link rel="modulepreload" href="/assets/{m.relative_to(WEB)}">' for m in modules)
    page = Template((WEB / "app.html").read_text(encoding="utf-8")).substitute(
        start="rebuilt" if boot["switches"].rebuild else site,
        preloads="".join(preloads),
        boot=msgspec.json.encode(boot).decode().replace("<", r"\u003c"),
    )
    return Response(page.encode(), HTML, headers=[("Cache-Control", "no-store")])


def static(name: str, status: int = 200) -> Response:
    return Response((WEB / f"{name}.html").read_bytes(), HTML, status)


def challenge() -> Response:
    response = static("challenge", 403)
    response.headers.append(("cf-mitigated", "challenge"))
    return response


def asset(name: str) -> Response:
    path = WEB / name
    if not path.is_file():
        return not_found()
    return Response(path.read_bytes(), ASSET_TYPES[path.suffix])


def rendered(markdown: str) -> str:
    return str(_markdown.render(markdown))


def title(conversation: list[ReceivedQuestion]) -> str:
    return " ".join(conversation[0].text.split()[:6])[:60] or "New chat"


def sidebar(conversations: list[list[ReceivedQuestion]]) -> list[dict[str, str]]:
    return [
        {"id": conversation[0].conversation_id, "title": title(conversation)}
        for conversation in conversations[:SIDEBAR_LENGTH]
    ]


def exchange(
    question: ReceivedQuestion, markdown: str, copied: str, images: list[str]
) -> dict[str, Any]:
    """One exchange as a page draws it. `copied` is what its copy button gives."""
    answer = question.answer
    return {
        "conversationId": question.conversation_id,
        "messageId": question.message_id,
        "answerId": question.answer_id,
        "model": question.model,
        "text": question.text,
        "tool": question.tool,
        "attachments": [attachment.name for attachment in question.attachments],
        "phase": question.phase,
        "running": question.running,
        "seconds": question.seconds_taken,
        "preamble": answer.preamble,
        "html": rendered(markdown),
        "copied": copied,
        "rivalHtml": rendered(answer.rival) if question.finished else "",
        "files": [file.name for file in question.files],
        "images": images,
        "error": answer.error if question.phase == "failed" else "",
    }
