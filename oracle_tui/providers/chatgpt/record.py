"""A ChatGPT conversation, in its tree or its paged form, and what it proves about one turn."""

import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, Self

from msgspec import Struct, field

from oracle_tui.providers.chatgpt import canvas, markdown, research
from oracle_tui.providers.chatgpt.messages import Message
from oracle_tui.providers.site import SentQuestion, State, Turn

WORKING = (3, 7)
"""Values of `async_status`. 4 is a conversation that has ended and is unread."""


class Node(Struct):
    message: Message | None = None
    parent: str | None = None


class Tree(Struct):
    mapping: dict[str, Node]
    current_node: str | None = None
    async_status: Any = None


class PageInfo(Struct):
    has_previous_page: bool | None = None
    start_cursor: str | None = None


class MessagePage(Struct):
    messages: list[Message]
    current_node: str | None = None
    async_status: Any = None
    page_info: PageInfo = field(default_factory=PageInfo)


class ChatGptConversation:
    def __init__(self, tree: Tree) -> None:
        self.document: object = None
        self._nodes = tree.mapping
        self._is_working = tree.async_status in WORKING
        self.last_node = tree.current_node
        self._children: defaultdict[str | None, list[str]] = defaultdict(list)
        for child, node in self._nodes.items():
            self._children[node.parent].append(child)
        self._in_view: dict[str, None] = {}
        key = tree.current_node
        while key in self._nodes and key not in self._in_view:
            self._in_view[key] = None
            key = self._nodes[key].parent

    @classmethod
    def from_pages(cls, newest: MessagePage, messages: list[Message]) -> Self:
        """The paged form lists one branch, so each message is the child of the one before."""
        nodes = {message.id: Node(message) for message in messages}
        for parent, child in pairwise(nodes):
            nodes[child].parent = parent
        return cls(Tree(nodes, newest.current_node, newest.async_status))

    def questions(self) -> list[SentQuestion]:
        keys = [*(key for key in self._nodes if key not in self._in_view), *reversed(self._in_view)]
        return [
            SentQuestion(message.id, _attachments(message), message.text)
            for key in keys
            if (message := self._nodes[key].message) and message.is_question
        ]

    def models(self) -> set[str]:
        messages = (node.message for node in self._nodes.values() if node.message)
        return {str(message.meta("model_slug")) for message in messages}

    def turn(self, question_id: str) -> Turn:
        start, question = next(
            (key, node.message)
            for key, node in self._nodes.items()
            if node.message and node.message.id == question_id
        )
        (replies, is_followed), *others = self._branches(start)
        if researched := research.turn(question, replies):
            return researched
        said = [message for message in replies if not message.is_hidden]
        answer = _answer(said)
        earlier = self._thread_until(start)
        text = _text(earlier, replies)
        offers = markdown.offers(_passages(said), said)
        state, problem = self._state(said, answer, bool(text.strip() or offers), is_followed)
        finished = [
            branch
            for branch, _ in others
            if (it := _answer(branch)) and it.is_final and it != answer
        ]
        is_image = any(message.images for message in said)
        everyone = [question, *replies]
        adjustments = json.dumps([message.meta("model_adjustments") for message in everyone])
        return Turn(
            state,
            text,
            offers,
            alternatives=tuple(_text(earlier, branch) for branch in finished),
            has_open_branch=any(_is_open(branch) for branch, _ in others),
            model=_model(everyone, answer),
            effort=_latest(everyone, "thinking_effort", answer),
            rerouted="its usage cap was reached" if "smaller_model" in adjustments else None,
            is_image=is_image,
            may_be_whole=answer.is_unmarked if answer and text else is_image,
            problem=problem,
            work="task" if self._is_working else None,
            progress=f"{len(replies)} {len(str(replies[-1].content)) if replies else 0}",
            raw=answer.text if answer and markdown.has_layout(answer) else None,
        )

    def _thread_until(self, key: str | None) -> list[Message]:
        """The messages from the start of the conversation to this node."""
        line: dict[str, Message | None] = {}
        while key in self._nodes and key not in line:
            line[key] = self._nodes[key].message
            key = self._nodes[key].parent
        return [message for message in reversed(line.values()) if message]

    def _state(
        self, said: list[Message], answer: Message | None, has_content: bool, is_followed: bool
    ) -> tuple[State, str]:
        rest = said[said.index(answer) + 1 :] if answer else said
        is_working = self._is_working or _is_open(said)
        if answer and answer.is_final and not _is_open([it for it in rest if it.is_answer]):
            if has_content:
                return "ended", ""
            if not is_working:
                return "broken", "it is empty"
        spoken = [message for message in said if message.author.role == "assistant"]
        if spoken and spoken[-1].problem:
            return "broken", spoken[-1].problem
        if is_followed and any(message.images for message in said):
            return "ended", ""
        if is_followed:
            return "broken", "another question was asked before it ended"
        return "running" if is_working else "idle", ""

    def _branches(self, start: str) -> Iterator[tuple[list[Message], bool]]:
        """Each line of replies to a question, the one in view first, else the newest.

        With it comes whether a further question follows.
        """
        seen, replies = {start}, list[Message]()
        stack = [(start, 0)]
        while stack:
            key, depth = stack.pop()
            del replies[depth:]
            if key != start and (message := self._nodes[key].message):
                is_sequel = message.author.role == "user" and any(it.is_final for it in replies)
                if message.is_question or is_sequel:
                    yield list(replies), True
                    continue
                replies.append(message)
            children = [it for it in self._children[key] if it not in seen]
            seen.update(children)
            children.sort(key=lambda child: child in self._in_view)
            stack.extend((child, len(replies)) for child in children)
            if not children:
                yield list(replies), False


def _attachments(question: Message) -> str | None:
    if question.metadata is None:
        return None
    return json.dumps(question.meta("attachments"), ensure_ascii=False)


def _answer(messages: list[Message]) -> Message | None:
    """The last finished answer that says something, else what there is of one."""
    answers = [message for message in messages if message.is_answer]
    ranked = sorted(answers, key=lambda it: (it.is_final, bool(it.text.strip() or it.images)))
    return ranked[-1] if ranked else None


def _passages(messages: list[Message]) -> list[Message]:
    """The answer, after what the model told the user between its calls of tools."""
    if not (answer := _answer(messages)):
        return []
    before = (it for it in messages[: messages.index(answer)] if it.is_answer)
    return [
        *(it for it in before if it.text not in answer.text and not it.meta("is_error")),
        answer,
    ]


def _text(earlier: list[Message], replies: list[Message]) -> str:
    """The passages and canvases of a turn, in their order."""
    canvases, passages = canvas.written([*earlier, *replies]), _passages(replies)
    text, was_cut = "", False
    for message in replies:
        if message in passages:
            part = markdown.of(message, [*reversed(replies), *reversed(earlier)])
        else:
            part = canvases.get(message.id, "")
        if part:
            # "Continue generating" goes on in the middle of a line.
            text += f"\n\n{part}" if text and not was_cut else part
            was_cut = "max_tokens" in message.problem
    return text


def _is_open(messages: list[Message]) -> bool:
    return any(message.status == "in_progress" for message in messages)


def _model(messages: list[Message], answer: Message | None) -> str | None:
    """`model_slug` can stay as requested after a downgrade; the resolved one does not."""
    resolved = {str(slug) for it in messages if (slug := it.meta("resolved_model_slug"))}
    requested = _latest(messages, "model_slug", answer)
    return min(resolved - {requested}, default=requested)


def _latest(messages: list[Message], key: str, answer: Message | None) -> str | None:
    values = (message.meta(key) for message in (answer, *reversed(messages)) if message)
    return next((str(value) for value in values if value), None)
