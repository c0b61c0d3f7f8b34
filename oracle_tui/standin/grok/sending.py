"""Grok's two ways to take a question: a socket, and the earlier stream of JSON lines."""

import json
from collections.abc import Iterator
from typing import Any

from oracle_tui.standin.backend import Backend
from oracle_tui.standin.grok import record
from oracle_tui.standin.questions import Answer, ReceivedQuestion, new_id
from oracle_tui.standin.server import HttpRequest, Response, WebSocket, refusal

NOT_IN_PLAN = Answer("", error="This mode is not included in your plan.")


def serve_socket(site: Backend, socket: WebSocket) -> None:
    """The page opens a session with a mode, then asks one question in it."""
    session_id, session = new_id(), {}
    for frame in socket:
        event = frame["event"]
        if event["type"] == "session.create":
            session = event["session"]
        elif event["type"] == "response.create":
            question = _receive(site, session.get("conversation_id"), session["model"], event)
            for reply in _events(site, question):
                socket.send({"session_id": session_id, "event": reply})


def post(site: Backend, request: HttpRequest, conversation_id: str | None = None) -> Response:
    body = request.json()
    if not (question := _receive(site, conversation_id, body["modeId"], body)):
        return refusal(502, "Bad gateway")
    return Response(json.dumps({"result": line}) + "\n" for line in _lines(site, question))


def _receive(
    site: Backend, conversation_id: str | None, mode: str, body: dict[str, Any]
) -> ReceivedQuestion | None:
    """The question, if the page is to be told that it arrived."""
    outcome = site.switches.send
    if outcome not in ("accepted", "unconfirmed"):
        return None
    question = ReceivedQuestion(
        conversation_id=conversation_id or new_id(),
        message_id=new_id(),
        model=mode,
        text=body["message"],
        attachments=site.attachments(body["fileAttachments"]),
    )
    if mode == "heavy" and site.switches.heavy in ("errors", "exhausted"):
        site.script(NOT_IN_PLAN)
    site.receive(question)
    site.gates.accept.pass_through()
    return question if outcome == "accepted" else None


def _events(site: Backend, question: ReceivedQuestion | None) -> Iterator[dict[str, Any]]:
    if not question:
        yield {"type": "error", "error": {"message": "Something went wrong."}}
        return
    if site.switches.frames == "opaque":
        yield {"type": "k", "v": question.message_id}
        return
    ids = {"id": question.answer_id, "parent_response_id": question.message_id}
    response = {**ids, "conversation_id": question.conversation_id}
    yield {"type": "response.created", "response": response}
    for piece in site.follow(question):
        text = {"channel": "CHANNEL_ASSISTANT_RESPONSE", "text": piece}
        yield {"type": "response.chunk", "chunk": {"text": text}}
    status = {"finished": "completed", "failed": "stream_error"}.get(question.phase, "cancelled")
    yield {"type": "response.done", "response": {**response, "status": status}}


def _lines(site: Backend, question: ReceivedQuestion) -> Iterator[dict[str, Any]]:
    yield {"conversation": record.summary(site.conversation(question.conversation_id))}
    yield {"response": {"userResponse": record.user_response(question)}}
    for piece in site.follow(question):
        yield {"response": {"token": piece, "isThinking": False, "responseId": question.answer_id}}
    yield {"response": {"modelResponse": record.model_response(question, site.switches)}}
