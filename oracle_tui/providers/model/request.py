"""One job as a single message within a model's context window, and what had to stay out."""

import mimetypes
from base64 import b64encode
from dataclasses import dataclass
from pathlib import Path

import msgspec

from oracle_tui.errors import OracleError
from oracle_tui.locations import prompt_text
from oracle_tui.pack.manifest import DIFF, README, Manifest
from oracle_tui.pi.messages import Json, user_message
from oracle_tui.pi.primitives import PiModel
from oracle_tui.providers.contract import JobHandle
from oracle_tui.providers.model.listing import Listing, list_pack
from oracle_tui.text import count, one_line

BYTES_PER_TOKEN = 3
PI_MARGIN_TOKENS = 4096  # pi takes this much off the reply's length, whatever the window.
LONGEST_RESERVED_REPLY = 64_000
PICTURE_TOKENS = 1600  # About what providers charge once they have scaled a picture down.
WORDING_BYTES = 600  # The system prompt and the headings.
MOST_BYTES_OF_MISSING_NAMES = 8000
NAMED_IN_WARNING = 5


@dataclass(frozen=True)
class Request:
    text: str
    listing: Listing
    warnings: tuple[str, ...]
    pictures: list[Path]

    @property
    def message(self) -> Json:
        message = user_message(self.text)
        return message | {"content": [*map(_picture_block, self.pictures), *message["content"]]}


def room_in(model: PiModel) -> int:
    """How many bytes of text leave the model enough to think and answer in."""
    usable = model.context_window - PI_MARGIN_TOKENS
    reply = min(model.max_tokens, usable // 3, LONGEST_RESERVED_REPLY)
    return (usable - reply) * BYTES_PER_TOKEN


def build_request(handle: JobHandle, model: PiModel, room: int) -> Request:
    question, turns = handle.message, handle.earlier_turns()
    pictures = [upload for upload in handle.uploads if upload != handle.pack]
    if pictures and "image" not in model.input:
        raise OracleError(
            "model_cannot_see",
            f"{model.name} takes no pictures, so {pictures[0].name} cannot go to it.",
            "Ask a model for which `pi --list-models` says yes under images.",
        )
    room -= (
        len(question.encode()) + WORDING_BYTES + len(pictures) * PICTURE_TOKENS * BYTES_PER_TOKEN
    )
    earlier = _newest_that_fit([_turn(*turn) for turn in turns], room // 2)
    room -= len("".join(earlier).encode())
    room_for_names = min(room // 20, MOST_BYTES_OF_MISSING_NAMES)

    listing = Listing("", [], [], [])
    if handle.pack:
        manifest = msgspec.json.decode((handle.folder / "pack.json").read_bytes(), type=Manifest)
        listing = list_pack(handle.pack, manifest, question, room - room_for_names)
    window = f"the {model.context_window:,}-token window of {model.name}"
    if not set(listing.shown) - {README, DIFF} and (listing.too_large or listing.not_text):
        raise OracleError(
            "model_context_too_small",
            f"No file of the pack is text that fits beside the question in {window}.",
            "Ask about smaller text files, or choose a model with a larger window.",
        )

    parts = [listing.text]
    if missing := listing.too_large + listing.not_text:
        names = "\n".join(missing).encode(errors="replace")[:room_for_names].decode(errors="ignore")
        parts.append(prompt_text("model/missing", count=f"{len(missing):,}", names=names) + "\n\n")
    warnings = [
        _warning(listing.too_large, f"did not fit {window}"),
        _warning(listing.not_text, "could not be sent as text"),
    ]
    if dropped := len(turns) - len(earlier):
        warnings.append(f"The thread's oldest {count(dropped, 'turn')} did not fit {window}.")
    text = "".join([*parts, *earlier, "# Question\n\n", question])
    return Request(text, listing, tuple(filter(None, warnings)), pictures)


def _picture_block(picture: Path) -> Json:
    kind, _ = mimetypes.guess_type(picture.name)
    return {"type": "image", "mimeType": kind, "data": b64encode(picture.read_bytes()).decode()}


def _turn(question: str, answer: str) -> str:
    return f"# Earlier question\n\n{question}\n\n# Your answer to it\n\n{answer}\n\n"


def _newest_that_fit(texts: list[str], room: int) -> list[str]:
    kept: list[str] = []
    for text in reversed(texts):
        room -= len(text.encode())
        if room < 0:
            break
        kept.insert(0, text)
    return kept


def _warning(paths: list[str], what: str) -> str:
    if not paths:
        return ""
    names = ", ".join(map(one_line, paths[:NAMED_IN_WARNING]))
    rest = " and more, listed in the log" if len(paths) > NAMED_IN_WARNING else ""
    return f"{count(len(paths), 'file')} {what}: {names}{rest}."
