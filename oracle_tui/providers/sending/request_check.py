"""Reads a request by its shape: does it ask the job's question, with which files, of which model?

Nothing here knows an endpoint or a site's field names. A request is faulted only for what it
plainly says or lacks; whatever is unclear goes through.
"""

import gzip
import html
import json
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Set
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from oracle_tui.providers.links import UUID
from oracle_tui.providers.sending.states import Draft, Fault

WHOLE = 0.9
"""The share of a question's words that is left after an editor has made Markdown of it."""
RECOGNISABLE = 0.5

MODEL_KEY = re.compile(
    r"((selected|requested|chat) )?(model|mode|engine|tier)( (id|name|slug|mode))?"
)
EFFORT_KEY = re.compile(r"(\w+ )*(effort|juice)|(reasoning|thinking)( level)?")
FILES_KEY = re.compile(r"(\w+ )*(attachment|file|upload)s?( (id|ref)s)?")
MESSAGE_ID_KEY = re.compile(r"((client|user) )?(message|msg)s? (uu)?id")
FORM_PART = re.compile(r'name="([^"]*)"(?:; filename="([^"]*)")?.*?\r\n\r\n(.*?)\r\n--', re.DOTALL)

Judge = Callable[[str, str | None], bool | None]
"""Whether a model with an effort is the one asked for. None for an unknown name."""


class Field(NamedTuple):
    key: str
    """In plain words: `fileIds` is `file ids`, and the `id` in a `model` is `model id`."""
    value: Any


class Body:
    """Every named value in a request, through JSON, forms, JSON inside strings and gzip."""

    def __init__(self, content: bytes | str = b"", query: str = "") -> None:
        text = content if isinstance(content, str) else _text(content)
        self.fields = [*_fields("", _parsed(text)), *_fields("", dict(parse_qsl(query)))]
        self.strings = [it.value for it in self.fields if isinstance(it.value, str)]
        self.is_opaque = bool(re.search("[\ufffd\0]", text))

    def under(self, key: re.Pattern[str]) -> list[Any]:
        return [it.value for it in self.fields if key.fullmatch(it.key)]

    def share_of(self, text: str) -> float:
        """How much of `text` it holds, however the page has escaped or divided it."""
        wanted = _words(text)
        return (wanted & _words(" ".join(self.strings))).total() / (wanted.total() or 1)

    @property
    def message_id(self) -> str | None:
        return next((it for it in self.under(MESSAGE_ID_KEY) if re.fullmatch(UUID, str(it))), None)

    def model(self, judge: Judge, question: str = "") -> tuple[str | None, str | None]:
        """The model that it names, and the effort. Under an odd key only a telling name counts."""
        effort = next((it for it in self.under(EFFORT_KEY) if isinstance(it, str)), None)
        keyed = [it for it in self.under(MODEL_KEY) if isinstance(it, str) and it]
        names = [it for it in self.strings if re.fullmatch(r"[\w.:/-]{1,60}", it)]
        others = [it for it in names if it not in question]
        verdicts = {name: judge(name, effort) for name in [*keyed, *others]}
        candidates = (
            *(it for it in keyed if verdicts[it]),
            *(it for it in keyed if verdicts[it] is False),
            *(it for it in others if verdicts[it] is not None and re.search(r"[a-z]-?\d", it)),
            *(it for it in others if verdicts[it] and it.isalpha()),
            *keyed,
        )
        return next(iter(candidates), None), effort


class Contents(NamedTuple):
    """What a request holds of a draft."""

    question: float
    files: int
    """How many it refers to, in any way."""
    listed: int | None
    """The length of its longest list of files, where it has such lists."""
    has_room: bool
    """It has a text as long as the question, which may be the question in some encoding."""

    @classmethod
    def of(cls, body: Body, draft: Draft, upload_ids: Set[str]) -> "Contents":
        lists = [len(it) for it in body.under(FILES_KEY) if isinstance(it, list)]
        short = [it for it in body.strings if len(it) < len(draft.text) or it not in draft.text]
        # The question names the pack too, so a name counts only where it stands alone.
        named = sum(
            any(
                file.name.partition(".")[0] in it and " " not in it.replace(file.name, "")
                for it in short
            )
            for file in draft.files
        )
        ids = upload_ids & ids_in(" ".join(short))
        return cls(
            body.share_of(draft.text),
            max(sum(lists), named, len(ids)),
            max(lists, default=None),
            any(len(it) >= len(draft.text) and " " not in it for it in body.strings),
        )

    def is_send(self, *, names_model: bool, is_at_send_path: bool) -> bool:
        """A saved draft or a suggestion holds the question too, but no model and no files."""
        if self.question >= RECOGNISABLE:
            return is_at_send_path or names_model or bool(self.files)
        return is_at_send_path and bool(self.files)

    def fault(self, draft: Draft, *, is_familiar: bool) -> Fault | None:
        """`is_familiar`: it has the shape of a whole message, which would name its files."""
        count = len(draft.files)
        if self.question < WHOLE and not self.has_room:
            return Fault("write", "lacked the question, or a part of it")
        if self.files < count and (self.listed is not None or is_familiar):
            return Fault("attach", "lacked an attached file")
        if (self.listed or 0) > count:
            return Fault("attach", "held a file that is not this job's")
        return None


def ids_in(text: str) -> set[str]:
    """The words that are long and mixed enough to be a server's name for something."""
    return {it for it in re.findall(r"[\w-]{12,80}", text) if re.search(r"\d", it)}


def _text(content: bytes) -> str:
    with suppress(OSError, EOFError, zlib.error):
        content = gzip.decompress(content)
    return content.decode(errors="replace")


def _parsed(text: str) -> Any:
    """Socket libraries put a number before their JSON."""
    with suppress(ValueError, RecursionError):
        return json.loads(text.lstrip("0123456789"))
    if text.startswith("--"):
        return [{name: file or value} for name, file, value in FORM_PART.findall(text)]
    return [{k: v} for k, v in parse_qsl(text)] if re.fullmatch(r"[\w%.]+=\S*", text) else text


def _fields(key: str, value: Any) -> Iterator[Field]:
    if isinstance(value, str) and value[:1] in ("{", "["):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    yield Field(key, value)
    if isinstance(value, list):
        for item in value:
            yield from _fields(key, item)
    elif isinstance(value, dict):
        for name, item in value.items():
            words = " ".join(re.findall(r"[A-Z]?[a-z\d]+|[A-Z]+", name)).lower()
            yield from _fields(f"{key} {words}" if words in ("id", "name", "slug") else words, item)


def _words(text: str) -> Counter[str]:
    plain = html.unescape(text)
    return Counter(re.findall(r"[^\W_]+", plain) or plain.split())
