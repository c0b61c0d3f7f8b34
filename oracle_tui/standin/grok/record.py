"""A Grok conversation as its REST API gives it."""

import json
from collections.abc import Iterator
from typing import Any

from oracle_tui.standin import pages
from oracle_tui.standin.questions import Citation, ReceivedQuestion, timestamp
from oracle_tui.standin.switches import Switches

Document = dict[str, Any]


def summary(conversation: list[ReceivedQuestion]) -> Document:
    return {
        "conversationId": conversation[0].conversation_id,
        "title": pages.title(conversation),
        "createTime": timestamp(conversation[0].received_at),
        "modifyTime": timestamp(conversation[-1].updated_at),
        "starred": False,
        "temporary": False,
    }


def nodes(conversation: list[ReceivedQuestion], switches: Switches) -> Document:
    """An answer is in flight, and no node, until it ends."""
    inflight = [
        {
            "responseId": question.answer_id,
            "status": "RESPONSE_STATUS_ACTIVE",
            "createTime": timestamp(question.received_at),
            "parentResponseId": question.message_id,
        }
        for question in conversation
        if question.running
    ]
    unlisted = () if switches.opening_stub else [item["responseId"] for item in inflight]
    listed = [
        {key: item[key] for key in ("responseId", "sender", "parentResponseId") if key in item}
        for item in responses(conversation, switches)
        if item["responseId"] not in unlisted
    ]
    return {"responseNodes": listed, "inflightResponses": inflight}


def responses(conversation: list[ReceivedQuestion], switches: Switches) -> Iterator[Document]:
    parent: Document = {}
    for question in conversation:
        yield user_response(question) | parent
        yield model_response(question, switches)
        parent = {"parentResponseId": question.answer_id}


def user_response(question: ReceivedQuestion) -> Document:
    files = [{"fileMetadataId": a.id, "fileName": a.name} for a in question.attachments]
    return _response(question, question.message_id, "human", question.text) | {
        "fileAttachments": [attachment.id for attachment in question.attachments],
        "fileAttachmentsMetadata": files,
    }


def model_response(question: ReceivedQuestion, switches: Switches) -> Document:
    """Before any text, this is a stub that is empty and yet not partial."""
    sender = "ASSISTANT" if switches.uppercase_sender else "assistant"
    text = question.answer.cite(question.text_so_far, citation_tag)
    response = _response(question, question.answer_id, sender, text)
    response |= {
        "parentResponseId": question.message_id,
        "partial": bool(text) and not question.finished,
        "model": question.answer.resolved_model or question.model,
    }
    if question.phase == "failed":
        response["streamErrors"] = [{"message": question.answer.error}]
    if question.finished:
        response["cardAttachmentsJson"] = [json.dumps(card) for card in _cards(question)]
        response["generatedImageUrls"] = image_keys(question)
    return response


def citation_tag(number: int, citation: Citation) -> str:
    """Both spellings occur, so they take turns."""
    opening = f'\u2060<grok:render card_id="c{number}" type="render_inline_citation"'
    argument = f'<argument name="citation_id">{number}</argument>'
    return f"{opening} />" if number % 2 else f"{opening}>{argument}</grok:render>"


def image_keys(question: ReceivedQuestion) -> list[str]:
    return [f"users/demo/generated/{image_id}/image.png" for image_id in question.images]


def _cards(question: ReceivedQuestion) -> Iterator[Document]:
    for number, citation in enumerate(question.answer.citations):
        kind = {"type": "render_inline_citation", "cardType": "citation_card"}
        yield {"id": f"c{number}", **kind, "url": citation.url}
    for number, file in enumerate(question.answer.files):
        kind = {"type": "render_file", "cardType": "rendered_file_card"}
        details = {"file_name": file.name, "file_size": len(file.content)}
        yield {"id": f"f{number}", **kind, **details, "url": f"users/demo/private/{file.name}"}


def _response(question: ReceivedQuestion, response_id: str, sender: str, message: str) -> Document:
    return {
        "responseId": response_id,
        "message": message,
        "sender": sender,
        "createTime": timestamp(question.received_at),
        "partial": False,
        "generatedImageUrls": [],
        "fileAttachments": [],
        "fileAttachmentsMetadata": [],
        "cardAttachmentsJson": [],
        "steps": [],
        "model": "",
    }
