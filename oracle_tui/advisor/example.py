"""Every pattern on a toy worker and a toy model: `python -m oracle_tui.advisor.example`."""

import asyncio

from oracle_tui.advisor import (
    Event,
    Model,
    Oracle,
    Prompt,
    Reply,
    Run,
    coder_with_oracle,
    consult_oracle,
    race_with_oracle,
    with_oracle,
    with_oracle_checkpoints,
)
from oracle_tui.text import one_line

GOAL = "Get the test server running."
HINT = "Port 80 is taken. Use port 8080."


def toy_oracle(verdict: str = "") -> Oracle:
    """Replace `infer` with a call to any real model."""

    async def infer(prompt: Prompt) -> Reply:
        is_failing = "address in use" in prompt.text
        return Reply(f"{verdict}\n{HINT}" if is_failing else "OK" if verdict else "Start it.")

    return Oracle(Model("toy", infer))


async def start_server(run: Run, advice: str) -> str:
    await asyncio.sleep(0.05)
    if "8080" not in advice:
        run.record("serve --port 80", "address in use", failed=True)
        raise OSError("address in use")
    run.record("serve --port 8080", "listening on 8080")
    return "listening on 8080"


async def keep_trying(run: Run) -> str:
    """Left alone, this would try the same port for ever."""
    while True:
        try:
            return await start_server(run, " ".join(await run.next_step()))
        except OSError:
            continue


def announce(pattern: str) -> Run:
    def show(event: Event) -> None:
        print(f"  {event.event:<22}{one_line(event.reason or event.text, 56)}")

    print(f"\n{pattern}")
    return Run(GOAL, on_event=show)


async def main() -> None:
    run = announce("consult_oracle")
    run.record("serve --port 80", "address in use", failed=True)
    print("  =", await consult_oracle(toy_oracle(), run, "Why does it not start?"))

    run = announce("with_oracle")
    advisor = toy_oracle("ADVICE")
    print("  =", await with_oracle(advisor, run, lambda: keep_trying(run), interval=0.1))

    run = announce("with_oracle_checkpoints")
    print("  =", await with_oracle_checkpoints(advisor, run, lambda: keep_trying(run), every=2))

    run = announce("race_with_oracle")
    print("  =", await race_with_oracle(toy_oracle("STOP"), run, lambda: keep_trying(run)))

    async def verify() -> str | None:
        return run.trace[-1].output

    run = announce("coder_with_oracle")
    result = await coder_with_oracle(
        toy_oracle(), run, GOAL, lambda advice: start_server(run, advice), verify
    )
    print("  =", result)


if __name__ == "__main__":
    asyncio.run(main())
