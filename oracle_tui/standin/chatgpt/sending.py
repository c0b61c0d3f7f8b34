"""ChatGPT's send request, and the event stream that answers it."""

import json
import time
from collections.abc import Iterator

from oracle_tui.standin.backend import Backend
from oracle_tui.standin.chatgpt import messages, research
from oracle_tui.standin.chatgpt.projects import project_at
from oracle_tui.standin.questions import ReceivedQuestion, new_id
from oracle_tui.standin.server import HttpRequest, Response, refusal

# A browser opens six connections to a host, and the real site is not bound by that.
MOST_OPEN_STREAMS = 3
REFUSALS = {
    "lost": (502, "Bad gateway"),
    "blocked": (403, "Unusual activity has been detected from your device. Try again later."),
    "capped": (429, "Du hast dein Kontingent aufgebraucht."),
    "too_long": (413, {"code": "message_length_exceeds_limit", "message": "It is too long."}),
}


def send(site: Backend, request: HttpRequest) -> Response:
    body = request.json()
    outcome = site.switches.send
    if outcome in REFUSALS:
        return refusal(*REFUSALS[outcome])
    message = body["messages"][0]
    project = project_at(body.get("conversation_mode", {}).get("gizmo_id", ""), site.switches)
    question = ReceivedQuestion(
        conversation_id=body.get("conversation_id") or new_id(),
        message_id=message["id"],
        model=body["model"],
        effort=body.get("thinking_effort"),
        text=message["content"]["parts"][0],
        attachments=site.attachments(a["id"] for a in message["metadata"]["attachments"]),
        system_hints=body.get("system_hints", []),
        project=project.name if project else None,
    )
    if question.is_research and site.switches.research_spent:
        site.script(research.ALLOWANCE_SPENT)
    site.receive(question)
    time.sleep(site.switches.accept_seconds)
    site.gates.accept.pass_through()
    if outcome == "unconfirmed":
        return refusal(*REFUSALS["lost"])
    return Response(_stream(site, question), "text/event-stream; charset=utf-8")


def _stream(site: Backend, question: ReceivedQuestion) -> Iterator[str]:
    if site.switches.frames == "opaque":
        yield from (_frame({"k": len(piece)}) for piece in _pieces(site, question))
    else:
        yield from _known_frames(site, question)
    if site.switches.stream == "endless":
        with site.changed:
            site.changed.wait_for(lambda: site.closed)
    yield "data: [DONE]\n\n"


def _known_frames(site: Backend, question: ReceivedQuestion) -> Iterator[str]:
    def typed(kind: str, **fields: object) -> str:
        return _frame({"type": kind, **fields, "conversation_id": question.conversation_id})

    yield _frame("v1", "delta_encoding")
    yield typed("resume_conversation_token", token=question.part_id("resume"))
    yield typed("input_message", input_message=messages.user_message(question))
    if question.is_research:
        yield _frame(
            {"p": "", "o": "add", "v": {"message": research.acknowledgement(question)}}, "delta"
        )
        yield typed("message_stream_complete")
        return
    if _hands_off(site, question):
        yield typed("stream_handoff", turn_exchange_id=question.part_id("exchange"))
        return
    opening = messages.final_message(question, site.switches) | {"status": "in_progress"}
    opening |= {"content": {"content_type": "text", "parts": [""]}, "end_turn": None}
    added = {"message": opening, "conversation_id": question.conversation_id}
    yield _frame({"p": "", "o": "add", "v": added}, "delta")
    for piece in site.follow(question):
        text = question.answer.cite(piece, messages.citation_token)
        yield _frame({"p": "/message/content/parts/0", "o": "append", "v": text}, "delta")
    ending = messages.final_message(question, site.switches)
    patch = [{"p": f"/message/{k}", "o": "replace", "v": ending[k]} for k in ("status", "end_turn")]
    ended = {key: it for key, it in ending["metadata"].items() if key == "finish_details"}
    patch.append({"p": "/message/metadata", "o": "append", "v": ended})
    yield _frame({"p": "", "o": "patch", "v": patch}, "delta")
    yield typed("server_ste_metadata", metadata={"model_slug": question.model})
    yield typed("message_stream_complete")


def _pieces(site: Backend, question: ReceivedQuestion) -> Iterator[str]:
    yield ""
    if not (question.is_research or _hands_off(site, question)):
        yield from site.follow(question)


def _hands_off(site: Backend, question: ReceivedQuestion) -> bool:
    if site.switches.stream != "by_model":
        return site.switches.stream == "handoff"
    too_many_streams = sum(other.streaming for other in site.questions) > MOST_OPEN_STREAMS
    return too_many_streams or question.model.endswith("-pro")


def _frame(document: object, event: str = "") -> str:
    return (f"event: {event}\n" if event else "") + f"data: {json.dumps(document)}\n\n"
