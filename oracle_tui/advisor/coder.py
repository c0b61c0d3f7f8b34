"""The oracle plans and unblocks; something cheaper does the work."""

from collections.abc import Awaitable, Callable

from oracle_tui.advisor.advising import Result, Work
from oracle_tui.advisor.oracle import Oracle
from oracle_tui.advisor.run import Run
from oracle_tui.locations import prompt_text


async def coder_with_oracle(
    oracle: Oracle,
    run: Run,
    task: str,
    work: Callable[[str], Awaitable[object]],
    verify: Work[Result],
    *,
    max_retries: int = 3,
    retry_on: type[Exception] = Exception,
) -> Result:
    """Consult on the approach, do `work` with it, consult on each error, then `verify`.

    `work` is given the plan, and after it raises `retry_on`, the advice on that error.
    The error that follows the last retry is raised.
    """
    guidance = await oracle.consult(run, prompt_text("advisor/plan", task=task), "plan")
    run.emit("checkpoint", text="after-planning")
    while True:
        run.notes.use(guidance)
        try:
            await work(guidance.text)
            break
        except retry_on as error:
            if not max_retries:
                raise
            max_retries -= 1
            question = prompt_text("advisor/error", task=task, error=str(error) or repr(error))
        guidance = await oracle.consult(run, question, "error")
    run.emit("checkpoint", text="work-complete")
    return await verify()
