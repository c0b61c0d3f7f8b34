"""The advisor's tool and commands."""

from typing import Annotated

from msgspec import Meta

from oracle_tui.advisor.live.advisor import LiveAdvisor
from oracle_tui.advisor.live.session import consult_outside_pi
from oracle_tui.advisor.live.status import MODES
from oracle_tui.errors import OracleError
from oracle_tui.tools.declare import Context, Parameters, Result, Touches, command, tool


class ConsultParameters(Parameters):
    question: Annotated[str, Meta(description="The decision or error, and what you have tried")]


@tool(
    "Ask a stronger model, which sees the goal and your recent steps but cannot read files. "
    "Costly: use it for a hard design decision or when stuck, not for routine steps.",
    Touches.FOR_GOOD | Touches.INTERNET,
    "question",
)
async def oracle_consult(context: Context, params: ConsultParameters) -> Result:
    if not params.question.strip():
        raise OracleError(
            "invalid_arguments", "The question is empty.", "Say what you need to know."
        )
    if advisor := context.service(LiveAdvisor):
        return Result(await advisor.consult(params.question))
    return Result(await consult_outside_pi(context.project, params.question))


@command("oracle-advisor", "Show or set how a stronger model watches the agent", *MODES, "model")
async def oracle_advisor(context: Context, text: str) -> str:
    advisor = _advisor(context)
    match text.lower().split():
        case []:
            pass
        case [mode] if mode in MODES:
            await advisor.set_mode(mode)
        case ["model", *name]:
            await advisor.set_model(" ".join(name))
        case _:
            raise OracleError(
                "usage",
                f"{text!r} is not a mode.",
                f"Use /oracle-advisor {'|'.join(MODES)}, or /oracle-advisor model PROVIDER/ID.",
            )
    return (await advisor.refresh()).describe()


@command("oracle-code", "Have a stronger model plan, unblock and review a task")
async def oracle_code(context: Context, text: str) -> None:
    if not text:
        raise OracleError("usage", "There is no task.", "Use /oracle-code TASK.")
    await _advisor(context).code(text)


def _advisor(context: Context) -> LiveAdvisor:
    if advisor := context.service(LiveAdvisor):
        return advisor
    raise OracleError("advisor_unavailable", "This session has no advisor.", "Run /reload in pi.")
