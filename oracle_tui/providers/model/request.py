"""One job as a single message within a model's context window, and what had to stay out."""

from base64 import b64encode
from dataclasses import dataclass

from oracle_tui.errors import OracleError
from oracle_tui.locations import prompt_text
from oracle_tui.pack.attachments import picture_type
from oracle_tui.pack.file_kinds import is_text
from oracle_tui.pack.manifest import DIFF, README
from oracle_tui.pack.markdown import section
from oracle_tui.pack.tokens import count_tokens
from oracle_tui.pi.messages import Json, user_message
from oracle_tui.pi.primitives import PiModel
from oracle_tui.providers.estimate import Material
from oracle_tui.providers.model.listing import PackListing, list_pack, room_taken
from oracle_tui.text import count, one_line

PI_MARGIN_TOKENS = 4096  # pi takes this much off the reply's length, whatever the window.
LONGEST_RESERVED_REPLY = 64_000
TOKENIZER_MARGIN = 1.25  # Other tokenizers need more tokens for code than ours does.
PICTURE_TOKENS = 1600  # About what providers charge once they have scaled a picture down.
WORDING_TOKENS = 200  # The system prompt and the headings.
MOST_TOKENS_OF_MISSING_NAMES = 2000
SMALLEST_EXCERPT = 200
NAMED_IN_WARNING = 5


@dataclass(frozen=True)
class ModelRequest:
    text: str
    listing: PackListing
    pictures: list[bytes]
    window: str
    cuts: list[str]
    """What the attachments and the thread lost, in sentences."""

    @property
    def warnings(self) -> list[str]:
        too_large = _warning(self.listing.too_large, f"did not fit {self.window}")
        return [
            *too_large,
            *_warning(self.listing.not_text, "could not be sent as text"),
            *self.cuts,
        ]

    @property
    def message(self) -> Json:
        message = user_message(self.text)
        return message | {"content": [*map(_picture_block, self.pictures), *message["content"]]}

    @property
    def tokens(self) -> int:
        texts = (prompt_text("model/system"), self.text)
        return sum(map(count_tokens, texts)) + len(self.pictures) * PICTURE_TOKENS


def room_in(model: PiModel) -> int:
    """How many tokens of `o200k_base` leave the model enough to think and answer in."""
    usable = model.context_window - PI_MARGIN_TOKENS
    reply = min(model.max_tokens, usable // 3, LONGEST_RESERVED_REPLY)
    return int((usable - reply) / TOKENIZER_MARGIN)


def build_request(material: Material, model: PiModel, room: int) -> ModelRequest:
    """The question comes first for room, then its attachments, the thread and the pack."""
    window = f"the {model.context_window:,}-token window of {model.name}"
    pictures, logs = _sort_attachments(material, model)
    room -= room_taken(material.message) + WORDING_TOKENS + len(pictures) * PICTURE_TOKENS
    share = (room // 2 if material.pack or material.earlier_turns else room) // (len(logs) or 1)
    if room < 0 or (logs and share < SMALLEST_EXCERPT):
        raise _too_small(f"The question and its attachments do not fit {window}.")
    attached = {name: _excerpt(name, log, share) for name, log in logs.items()}
    room -= sum(room_taken(text) for text, _ in attached.values())
    turns = [_turn(*turn) for turn in material.earlier_turns]
    earlier = _first_that_fit(turns[::-1], room // 2 if material.pack else room)[::-1]
    room -= sum(map(room_taken, earlier))
    room_for_names = min(room // 20, MOST_TOKENS_OF_MISSING_NAMES)

    listing = list_pack(material, room - room_for_names)
    parts = [listing.text]
    if missing := listing.too_large + listing.not_text:
        if not set(listing.shown) - {README, DIFF}:
            raise _too_small(
                f"No file of the pack is text that fits beside the question in {window}."
            )
        names = _first_that_fit([f"{one_line(path, 300)}\n" for path in missing], room_for_names)
        parts.append(prompt_text("model/missing", count=f"{len(missing):,}", names="".join(names)))
    if attached:
        parts += ["\n# Attached files\n\n", *(text for text, _ in attached.values())]
    shortened = [name for name, (_, is_whole) in attached.items() if not is_whole]
    cuts = _warning(shortened, f"lost the middle, to fit {window}")
    if dropped := len(turns) - len(earlier):
        cuts.append(f"The thread's oldest {count(dropped, 'turn')} did not fit {window}.")
    text = "".join([*parts, "\n", *earlier, "# Question\n\n", material.message]).lstrip("\n")
    return ModelRequest(text, listing, pictures, window, cuts)


def _sort_attachments(material: Material, model: PiModel) -> tuple[list[bytes], dict[str, bytes]]:
    """The pictures and the texts. What the model could not take is refused before it is paid."""
    pictures, logs = [], {}
    for name, content in material.attachments.items():
        if picture_type(content) and "image" in model.input:
            pictures.append(content)
        elif picture_type(content):
            raise OracleError(
                "model_cannot_see",
                f"{model.name} takes no pictures, so {name} cannot go to it.",
                "Ask a model for which `pi --list-models` says yes under images.",
            )
        elif is_text(content):
            logs[name] = content
        else:
            raise OracleError(
                "attachment_refused",
                f"{name} is neither text nor a picture, so it cannot go to {model.name}.",
                "Attach its text, or ask one of the chat sites.",
            )
    return pictures, logs


def _excerpt(name: str, log: bytes, room: int) -> tuple[str, bool]:
    """A log within `room`, and whether it is whole. Its end, where it fails, matters most."""
    whole = text = section(name, log).decode()
    kept = len(whole)
    while (taken := room_taken(text)) > room:
        kept = int(kept * room / taken * 0.95)
        start, end = whole[: kept // 4], whole[-(kept - kept // 4) :]
        text = f"{start}\n[{len(whole) - kept:,} characters left out]\n{end}"
    return text, text is whole


def _picture_block(picture: bytes) -> Json:
    return {"type": "image", "mimeType": picture_type(picture), "data": b64encode(picture).decode()}


def _turn(question: str, answer: str) -> str:
    return f"# Earlier question\n\n{question}\n\n# Your answer to it\n\n{answer}\n\n"


def _first_that_fit(texts: list[str], room: int) -> list[str]:
    for fitting, text in enumerate(texts):
        room -= room_taken(text)
        if room < 0:
            return texts[:fitting]
    return texts


def _too_small(cause: str) -> OracleError:
    advice = "Send less, or choose a model with a larger window."
    return OracleError("model_context_too_small", cause, advice)


def _warning(paths: list[str], what: str) -> list[str]:
    if not paths:
        return []
    names = ", ".join(map(one_line, paths[:NAMED_IN_WARNING]))
    rest = " and more, listed in the log" if len(paths) > NAMED_IN_WARNING else ""
    return [f"{count(len(paths), 'file')} {what}: {names}{rest}."]
