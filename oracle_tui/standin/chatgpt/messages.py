"""One exchange as the messages of ChatGPT's conversation record."""

import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from oracle_tui.standin.questions import Citation, ReceivedQuestion
from oracle_tui.standin.switches import Switches

Message = dict[str, Any]
SANDBOX = "/mnt/data/"
FILE_CITATION = "[^file]"
FILE_TOKEN = "\ue200filecite\ue202turn0file0\ue202L1-L9\ue201"


def exchange(question: ReceivedQuestion, switches: Switches) -> Iterator[Message]:
    """The messages on the conversation's main line, including those that look like the answer."""
    answer = question.answer
    yield user_message(question)
    if question.effort:
        thoughts = [{"summary": "Reading the question", "content": "", "finished": True}]
        yield from_assistant(
            question, "thoughts", {"content_type": "thoughts", "thoughts": thoughts}
        )
    if answer.preamble:
        preamble = from_assistant(question, "preamble", as_text(answer.preamble))
        preamble["metadata"]["is_thinking_preamble_message"] = True
        yield preamble | {"channel": "commentary"}
    if question.phase == "thinking":
        return
    if question.effort:
        recap = {"content_type": "reasoning_recap", "content": f"Took {question.seconds_taken}s"}
        yield from_assistant(question, "recap", recap) | {
            "end_turn": question.model.endswith("-pro")
        }
    if question.tool == "search":
        yield from _search(question)
    if answer.canvas:
        yield from _canvas(question)
    if question.images:
        yield _images(question)
        if not markdown(question):
            return
    yield final_message(question, switches)
    if question.finished and switches.trailing_node:
        hidden = from_assistant(question, "trailing", as_text("Is there anything else?"))
        hidden["metadata"]["is_visually_hidden_from_conversation"] = True
        yield hidden | {"end_turn": True, "channel": "final"}


def system_message(question: ReceivedQuestion) -> Message:
    opening = _message(question, question.part_id("opening"), "system", as_text(""))
    return opening | {"end_turn": True, "metadata": {"is_visually_hidden_from_conversation": True}}


def user_message(question: ReceivedQuestion) -> Message:
    message = _message(question, question.message_id, "user", as_text(question.text))
    if attachments := [{"id": a.id, "name": a.name, "size": a.size} for a in question.attachments]:
        message["metadata"]["attachments"] = attachments
    if question.system_hints:
        message["metadata"]["system_hints"] = question.system_hints
    # The resolved model is not always on the answer's own message.
    message["metadata"]["resolved_model_slug"] = question.answer.resolved_model or question.model
    return message


def final_message(question: ReceivedQuestion, switches: Switches) -> Message:
    text = question.answer.cite(markdown(question), citation_token)
    text = text.replace(FILE_CITATION, FILE_TOKEN)
    message = from_assistant(question, "answer", as_text(text))
    message.update(id=question.answer_id, channel="final")
    metadata = message["metadata"]
    metadata["content_references"] = _references(question, text)
    if question.answer.resolved_model:
        metadata["model_adjustments"] = ["auto:smaller_model:reached_message_cap"]
    if switches.generated_ui:
        message["content"] = as_text(f"<box>\n{text}\n</box>")
        uncited = question.answer.cite(markdown(question), lambda *_: "")
        metadata["model_dil_v2"] = {"fallbackMarkdown": uncited}
    elif switches.components and "\ue200" in text:
        _spell_as_components(question, message, text)
    metadata |= question.answer.metadata
    if question.running or (question.phase == "failed" and switches.dead_turns):
        return message | {"status": "in_progress", "end_turn": None}
    if question.phase == "failed":
        metadata["is_error"] = True
        return message | {"status": "finished_partial_completion"}
    metadata["finish_details"] = {"type": "interrupted" if question.stopped else "stop"}
    return message | {"end_turn": True}


def rival_message(question: ReceivedQuestion) -> Message:
    rival = from_assistant(question, "rival", as_text(question.answer.rival))
    return rival | {"channel": "final", "end_turn": True}


def markdown(question: ReceivedQuestion) -> str:
    """The text so far. A finished one links each file that it does not mention."""
    text = question.text_so_far
    for file in question.files:
        link = f"sandbox:{SANDBOX}{quote(file.name)}"
        if link not in text:
            text += f"\n\n[Download {file.name.rpartition('/')[2]}]({link})"
    return text.lstrip("\n")


def citation_token(number: int, citation: Citation) -> str:
    return f"\ue200cite\ue202turn0search{number}\ue201"


def citation_link(number: int, citation: Citation) -> str:
    return f"([{citation.title}]({tracked(citation.url)}))"


def cited_file(question: ReceivedQuestion) -> str:
    return question.attachments[0].name if question.attachments else "file"


def _spell_as_components(question: ReceivedQuestion, message: Message, plain: str) -> None:
    """Put tags in place of the tokens in `plain`, and their sources where only tags have them."""

    def resolved(name: str, **state: object) -> dict[str, Any]:
        return {"status": "resolved", "componentName": name, "state": state}

    results = {
        f"c{n}": resolved(
            "Cite", items=[{"ref_id": f"turn0search{n}", "title": c.title, "url": tracked(c.url)}]
        )
        for n, c in enumerate(question.answer.citations)
    }
    if FILE_TOKEN in plain:
        results["f0"] = resolved("FileCite", refid="turn0file0", file_name=cited_file(question))
    tagged = question.answer.cite(
        markdown(question), lambda n, _: f'<Cite refs={{["turn0search{n}"]}}/>'
    )
    message["content"] = as_text(tagged.replace(FILE_CITATION, '<FileCite ref="turn0file0"/>'))
    message["metadata"]["content_references"] = []
    message["metadata"]["model_dil_v2"] = {
        "fallbackMarkdown": plain,
        "appData": {"opGenui": {"componentResults": results}},
    }


def _search(question: ReceivedQuestion) -> Iterator[Message]:
    query = {"content_type": "code", "text": json.dumps({"search_query": [{"q": question.text}]})}
    yield from_assistant(question, "search", query) | {"recipient": "web.run"}
    results = _message(question, question.part_id("results"), "tool", as_text(""))
    yield results | {"author": {"role": "tool", "name": "web.run"}}


def _canvas(question: ReceivedQuestion) -> Iterator[Message]:
    document = {"name": "review", "type": "document", "content": question.answer.canvas}
    call = from_assistant(question, "canvas", as_text(json.dumps(document)))
    yield call | {"recipient": "canmore.create_textdoc"}
    created = _message(question, question.part_id("created"), "tool", as_text("Created."))
    yield created | {"author": {"role": "tool", "name": "canmore.create_textdoc"}}


def tracked(url: str) -> str:
    return f"{url}{'&' if '?' in url else '?'}utm_source=chatgpt.com"


def _references(question: ReceivedQuestion, text: str) -> list[dict[str, Any]]:
    def reference(kind: str, matched: str, alt: str | None, **more: object) -> dict[str, Any]:
        start = text.find(matched)
        span = {"start_idx": start, "end_idx": start + len(matched)}
        return {"type": kind, "matched_text": matched, "alt": alt, **span, **more}

    citations = question.answer.citations
    sources = [{"title": c.title, "url": tracked(c.url)} for c in citations]
    references = [
        reference("grouped_webpages", token, citation_link(n, citation), items=[sources[n]])
        for n, citation in enumerate(citations)
        if (token := citation_token(n, citation)) in text
    ]
    if FILE_TOKEN in text:
        references.append(reference("file", FILE_TOKEN, None, name=cited_file(question)))
    # These two match ordinary text, which a reader must leave as it is.
    if code := re.search(r"^```.*?^```", text, re.DOTALL | re.MULTILINE):
        references.append(reference("client_defined_widget", code[0], None))
    if sources:
        references.append(reference("sources_footnote", " ", "", sources=sources))
    return references


def _images(question: ReceivedQuestion) -> Message:
    parts = [
        {
            "content_type": "image_asset_pointer",
            "asset_pointer": f"sediment://{image_id}",
            "size_bytes": len(image),
        }
        for image_id, image in question.images.items()
    ]
    message = from_assistant(
        question, "images", {"content_type": "multimodal_text", "parts": parts}
    )
    return message | {"author": {"role": "tool", "name": "image_gen"}, "end_turn": None}


def as_text(text: str) -> dict[str, Any]:
    return {"content_type": "text", "parts": [text]}


def from_assistant(question: ReceivedQuestion, part: str, content: dict[str, Any]) -> Message:
    message = _message(question, question.part_id(part), "assistant", content)
    message["metadata"] |= {"model_slug": question.model, "default_model_slug": "auto"}
    if question.effort:
        message["metadata"]["thinking_effort"] = question.effort
    if question.model.endswith("-pro"):
        message["metadata"]["poll_interval_ms"] = 10_000
    return message | {"end_turn": False}


def _message(
    question: ReceivedQuestion, message_id: str, role: str, content: dict[str, Any]
) -> Message:
    return {
        "id": message_id,
        "author": {"role": role, "name": None, "metadata": {}},
        "create_time": question.received_at,
        "update_time": None,
        "content": content,
        "status": "finished_successfully",
        "end_turn": None,
        "weight": 1,
        "metadata": {"turn_exchange_id": question.part_id("exchange")},
        "recipient": "all",
        "channel": None,
    }
