"""A pi model's account of where a council's answers agree and differ, and the whole report."""

import asyncio
import re
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from typing import Any

import msgspec

from oracle_tui.config_files import load_config
from oracle_tui.council.opinions import Opinion, answered, opinions_of
from oracle_tui.council.overlap import overlap_markdown, shared_places
from oracle_tui.errors import OracleError
from oracle_tui.files import write_atomically
from oracle_tui.jobs.job import Job
from oracle_tui.jobs.store import JobStore
from oracle_tui.locations import prompt_text
from oracle_tui.providers.model.descriptor import PROVIDER as PI_MODELS
from oracle_tui.providers.settings import default_of
from oracle_tui.text import dollars, one_line, size, without_surrogates

CITATION = re.compile(r"\[([A-Z]):\s?L?(\d{1,7})(?:[-–]L?\d{1,7})?\]")
_CITATIONS_IN_ONE = re.compile(r"\[[A-Z]:[^][\n]{1,20}(?:[,;] ?[A-Z]:[^][\n,;]{1,20})+\]")


class Comparison(msgspec.Struct, frozen=True, rename="camel"):
    model: str
    text: str
    cost_usd: float
    compared: str
    """A hash of the answers. Once another member answers, this comparison is out of date."""


class Council:
    """A job's group, with the answers that it has now."""

    def __init__(self, store: JobStore, members: list[Job]) -> None:
        self.opinions = opinions_of(store, members)
        self.places = shared_places(store, self.opinions)
        self._store = store
        self._first = members[0]
        self._saved = store.folder(self._first.id).path / "comparison.json"
        answers = msgspec.json.encode([opinion.answer for opinion in self.opinions])
        self._hash = sha256(answers).hexdigest()

    def saved_comparison(self) -> Comparison | None:
        with suppress(OSError, msgspec.DecodeError):
            saved = msgspec.json.decode(self._saved.read_bytes(), type=Comparison)
            return saved if saved.compared == self._hash else None
        return None

    async def compare(self, model: str, on_text: Callable[[str], None] | None = None) -> Comparison:
        """Ask `model`, unless it has compared these very answers before."""
        from oracle_tui.pack.bans import uploadable_config

        opinions = answered(self.opinions)
        if (saved := self.saved_comparison()) and saved.model.casefold() == model.casefold():
            return saved
        uploadable_config(self._first.project)  # Answers quote the project.
        question = self._store.folder(self._first.id).read_prompt()
        name, text, cost = await _ask(self._first, model, _request(question, opinions), on_text)
        comparison = Comparison(name, self._checked(text), cost, self._hash)
        with suppress(OSError):  # It was paid for, so it is shown even if it cannot be kept.
            write_atomically(self._saved, msgspec.json.encode(comparison))
        return comparison

    def cited_line(self, letter: str, number: int) -> str | None:
        answer = next((it.answer for it in self.opinions if it.letter == letter), "")
        lines = answer.split("\n") if answer else []
        return lines[number - 1] if 0 < number <= len(lines) else None

    def markdown(self, comparison: Comparison | None) -> str:
        """The whole report: who is who, the shared places, and the comparison if there is one."""
        legend = (
            f"- {it.name} ({it.job.short_id}), "
            + (str(self._store.folder(it.job.id).response) if it.answer else it.job.status)
            for it in self.opinions
        )
        parts = ["\n".join(legend), "## Shared files and lines", overlap_markdown(self.places)]
        if comparison:
            parts += [comparison.text.strip(), byline(comparison)]
        return "\n\n".join(parts)

    def to_json(self, comparison: Comparison | None) -> dict[str, Any]:
        members = [
            {
                "letter": it.letter,
                "id": it.job.id,
                "status": it.job.status,
                "selection": it.job.selection,
                "responsePath": str(self._store.folder(it.job.id).response),
            }
            for it in self.opinions
        ]
        overlap = [
            {"path": it.path, "lines": it.lines, "namedBy": it.named_by, "patchedBy": it.patched_by}
            for it in self.places
        ]
        return {
            "members": members,
            "overlap": overlap,
            "comparison": comparison and comparison.text,
            "model": comparison and comparison.model,
            "costUsd": comparison and comparison.cost_usd,
        }

    def _checked(self, text: str) -> str:
        """The text with one citation to a bracket, and without those that point nowhere."""

        def checked(citation: re.Match[str]) -> str:
            is_real = self.cited_line(citation[1], int(citation[2])) is not None
            return citation[0] if is_real else f"[{citation[1]}: no such line]"

        apart = _CITATIONS_IN_ONE.sub(lambda it: re.sub("[,;] ?(?=[A-Z]:)", "] [", it[0]), text)
        return CITATION.sub(checked, apart)


def byline(comparison: Comparison) -> str:
    cost = dollars(comparison.cost_usd)
    return f"Compared by {comparison.model} for {cost}. A citation gives an answer and its line."


async def council_report(
    store: JobStore, job: Job, model: str | None
) -> tuple[str, dict[str, Any]]:
    """What `compare` gives, as Markdown and as JSON. `model` defaults to the user's own."""
    council = await asyncio.to_thread(Council, store, store.group(job))
    answered(council.opinions)
    comparison = None if model else council.saved_comparison()
    if not comparison and (model := model or default_of(PI_MODELS.choice, load_config())):
        comparison = await council.compare(model)
    return council.markdown(comparison), council.to_json(comparison)


def _request(question: str, opinions: list[Opinion]) -> str:
    """Each line of an answer starts with a number, so none can pose as one of these headings."""
    parts = [f"# The question\n\n{question}"]
    for opinion in opinions:
        lines = enumerate(opinion.answer.split("\n"), 1)
        numbered = "\n".join(f"{number} {line}" for number, line in lines if line.strip())
        parts.append(f"# Answer {opinion.letter}\n\n{numbered}")
    return "\n\n".join(parts)


async def _ask(
    job: Job, name: str, request: str, on_text: Callable[[str], None] | None
) -> tuple[str, str, float]:
    """The model's full name, its reply and the cost."""
    from oracle_tui.pi.messages import user_message
    from oracle_tui.pi.models import pi_with_model
    from oracle_tui.providers.model.listing import room_taken
    from oracle_tui.providers.model.reply import why_unfinished
    from oracle_tui.providers.model.request import room_in

    def on_delta(kind: str, text: str) -> None:
        if on_text and kind == "text":
            on_text(text)

    async with pi_with_model(job.project, name, "Name one of `pi --list-models`.") as (pi, model):
        if room_taken(request) > room_in(model):
            length = len(request.encode())
            raise OracleError(
                "model_context_too_small",
                f"The answers, {size(length)} in all, do not fit the window of {model.name}.",
                "Choose a model with a larger window.",
            )
        reply = await pi.complete(
            model.name,
            prompt_text("council/compare"),
            [user_message(request)],
            on_delta,
            thinking_level="medium" if model.reasoning else "off",
            options={"cacheRetention": "none"},
        )
    if cause := why_unfinished(reply):
        raise OracleError(
            "model_call_failed", f"{model.name} {one_line(cause, 400)}.", "Try again."
        )
    return model.name, without_surrogates(reply.text), reply.cost_usd
