"""A model with a budget. Every call goes through here: capped, logged and one at a time."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from oracle_tui.advisor.budget import Budget, Price
from oracle_tui.advisor.digest import DIGEST_CHARACTERS, digest, read_verdict
from oracle_tui.advisor.excerpts import excerpt
from oracle_tui.advisor.notes import Advice
from oracle_tui.advisor.run import Run
from oracle_tui.errors import OracleError, explain
from oracle_tui.locations import prompt_text
from oracle_tui.text import duration, one_line, printable

CHECK_TOKENS = 8192
CONSULTATION_TOKENS = 24_576


class Prompt(NamedTuple):
    system: str
    text: str
    max_tokens: int
    """The most that the budget allows for the reply, thinking included."""


class Reply(NamedTuple):
    text: str
    cost_usd: float = 0
    error: str = ""
    """For a call that failed but may still have cost something."""


@dataclass(frozen=True)
class Model:
    name: str
    infer: Callable[[Prompt], Awaitable[Reply]]
    price: Price = field(default_factory=Price)
    context_tokens: int = 200_000
    extra_tokens: int = 0
    """What it needs beyond the usual length of a reply, to think as hard as the user chose."""


class Oracle:
    def __init__(self, model: Model, budget: Budget | None = None, timeout: float = 180) -> None:
        self.model = model
        self.budget = budget or Budget()
        self.timeout = timeout
        self.fault: OracleError | None = None
        """Why the latest call failed or was refused."""
        self._one_at_a_time = asyncio.Lock()

    async def consult(self, run: Run, question: str, reason: str) -> Advice:
        """A free-text answer. Any failure is an `OracleError`."""
        async with self._one_at_a_time:
            call, reply = await self._call(run, "consult", question, reason, CONSULTATION_TOKENS)
            run.emit("oracle_response", call=call, text=reply.text, cost_usd=reply.cost_usd)
        return Advice(call, reply.text)

    async def check(self, run: Run, reason: str) -> Advice | None:
        """Check any new activity. Returns a note worth acting on; a failure is only logged."""
        async with self._one_at_a_time:
            if not run.has_new_activity:
                return None
            task_number, reason = run.task_number, run.warning_sign or reason
            question = prompt_text("advisor/check-question", reason=reason)
            try:
                call, reply = await self._call(run, "check", question, reason, CHECK_TOKENS)
            except OracleError:
                return None
        verdict = read_verdict(reply.text)
        word = verdict.word if verdict else ""
        run.emit(
            "oracle_response", call=call, text=reply.text, verdict=word, cost_usd=reply.cost_usd
        )
        if not verdict:
            self._fail(run, call, _no_verdict(reply))
        if not verdict or verdict.word == "OK":
            return None
        note = Advice(call, verdict.note, is_stop=verdict.word == "STOP")
        return note if run.notes.admit(note, is_outdated=run.task_number != task_number) else None

    async def _call(
        self, run: Run, role: str, question: str, reason: str, tokens: int
    ) -> tuple[str, Reply]:
        run.mark_seen()
        call, model = os.urandom(4).hex(), self.model
        # At a character for each token of context, a small model keeps room for its reply.
        size = min(DIGEST_CHARACTERS, model.context_tokens)
        try:
            question, evidence = excerpt(question, size * 2 // 3), digest(run, size)
        except Exception as error:
            raise self._fail(run, "", explain(error)) from error
        system, text = prompt_text(f"advisor/{role}"), f"{evidence}\n\n{question}".strip()
        prompt = Prompt(system, text, self._admit(run, system + text, tokens + model.extra_tokens))
        run.emit(
            "oracle_consultation",
            call=call,
            text=question,
            reason=reason,
            model=model.name,
            evidence=evidence,
        )
        # A call that is cut short reports no usage, yet the provider has read the prompt.
        cost = model.price.to_read(system + text)
        try:
            reply = await self._infer(prompt)
        except asyncio.CancelledError:
            self.budget.cost_usd += cost
            why = "outdated before the reply came"
            run.emit("oracle_cancelled", call=call, reason=why, cost_usd=cost)
            raise
        except TimeoutError as error:
            raise self._fail(run, call, self._too_slow(), cost) from error
        except Exception as error:
            raise self._fail(run, call, explain(error)) from error
        if reply.error or not reply.text:
            raise self._fail(run, call, self._no_answer(reply), reply.cost_usd)
        self.budget.cost_usd += reply.cost_usd
        self.fault = None
        return call, reply

    async def _infer(self, prompt: Prompt) -> Reply:
        async with asyncio.timeout(self.timeout):
            reply = await self.model.infer(prompt)
        return reply._replace(text=printable(reply.text).strip())

    def _admit(self, run: Run, prompt: str, tokens: int) -> int:
        try:
            return self.budget.admit(prompt, self.model.price, tokens)
        except OracleError as refusal:
            was_refused = self.fault is not None and self.fault.code == refusal.code
            self.fault = refusal
            if not was_refused:
                run.emit("cap_reached", text=str(refusal))
            raise

    def _no_answer(self, reply: Reply) -> OracleError:
        cause = excerpt(reply.error, 300).rstrip(".") or "the reply was empty"
        return OracleError(
            "advisor_failed",
            f"{self.model.name} gave no answer: {cause}.",
            "Try again later, or choose another advisor model.",
        )

    def _too_slow(self) -> OracleError:
        return OracleError(
            "advisor_timeout",
            f"{self.model.name} did not answer within {duration(self.timeout)}.",
            "Try again, or raise advisor.timeoutSeconds.",
        )

    def _fail(self, run: Run, call: str, error: OracleError, cost: float = 0) -> OracleError:
        self.budget.cost_usd += cost
        self.fault = error
        run.emit("oracle_error", call=call, text=excerpt(str(error), 1000), cost_usd=cost)
        return error


def _no_verdict(reply: Reply) -> OracleError:
    return OracleError(
        "advisor_no_verdict",
        f"The reply is not OK, ADVICE with a note, or STOP: “{one_line(reply.text, 60)}”.",
        "If this repeats, choose a stronger advisor model.",
    )
