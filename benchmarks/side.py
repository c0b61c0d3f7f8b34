"""`/ooc` on real pi with a 5 MB session: how soon it asks, shows a token and obeys a key."""

import asyncio
import json
import statistics
import threading
import time

from textual import events

from benchmarks.harness import report, scratch_home
from tests.support.cli import ORACLE_TUI
from tests.support.pi import RpcPi, entries_of, pi_installed
from tests.support.repos import make_repo
from tests.support.side import messages_of
from tests.support.tmux import Tmux
from tests.support.waiting import until, wait_for
from tests.support.window import sees, window

RUNS = 5
PAUSE_SECONDS = 0.3
PARAGRAPH = "The refresh takes the lock **after** the read, so `two` callers can race.\n\n"
# The least that any extension could do to send the conversation and a question.
BARE_EXTENSION = """
import { convertToLlm } from "@earendil-works/pi-coding-agent";
export default function (pi) {
  async function handler(content, { sessionManager, modelRegistry, model }) {
    const messages = convertToLlm(sessionManager.buildSessionProjection().messages);
    messages.push({ role: "user", content, timestamp: 0 });
    await modelRegistry.streamSimple(model, { messages }).result();
  }
  pi.registerCommand("ooc", { handler });
}
"""


def grow(session, megabytes):
    """Repeat the session's one exchange, with a long reply, until the file has that size."""
    entries = entries_of(session)
    question, reply = [e for e in entries if e["type"] == "message"][-2:]
    reply["message"]["content"] = [{"type": "text", "text": PARAGRAPH * 130}]
    parent = entries[-1]["id"]
    with session.open("a") as file:
        for number in range(megabytes * 200):
            entry = (question, reply)[number % 2] | {"id": f"{number:08x}", "parentId": parent}
            file.write(json.dumps(entry) + "\n")
            parent = entry["id"]


async def painted(view, is_wanted):
    """The moment at which `view` draws its first row while `is_wanted()` holds."""
    moment, draw = asyncio.Future(), view.render_line

    def spy(y):
        if not moment.done() and is_wanted():
            moment.set_result(time.time())
        return draw(y)

    view.render_line = spy
    try:
        return await moment
    finally:
        del view.render_line


def seconds_to_request(pi, model):
    """From the command to the model server having its whole request."""
    time.sleep(PAUSE_SECONDS)  # Whatever came before has ended.
    model.requests.clear()
    start = time.time()
    pi.send("prompt", message="/ooc What are you doing?")
    return wait_for(lambda: model.requests)[0]["time"] - start


def time_requests(repo, session, model, bare_extension):
    """Each pi is asked twice, since its first request also loads the provider's code."""
    ours, bare = [], []
    for _ in range(RUNS):
        with RpcPi(repo, "--session", session) as pi, Tmux(repo, *ORACLE_TUI) as tmux:
            tmux.wait_text("pi: idle")
            ours.append([seconds_to_request(pi, model) for _ in range(2)])
        with RpcPi(repo, "--session", session, "--no-extensions", "-e", bare_extension) as pi:
            pi.request("get_state")
            bare.append([seconds_to_request(pi, model) for _ in range(2)])
    size = f"{session.stat().st_size / 1e6:.1f} MB session"
    for number, which in enumerate(("first after a resume", "the next")):
        taken, floor = (statistics.median(r[number] for r in runs) * 1000 for runs in (ours, bare))
        report(f"/ooc to its request, {size}, {which}", taken, "ms", at_most=50)
        report("  pi's own time for that request", floor, "ms")


async def first_token_delay(pi, model, pilot):
    """Seconds from the first token to the screen."""
    gate = threading.Event()
    model.script([{"gate": gate, "text": "Answered."}])
    pi.send("prompt", message="/ooc What are you doing?")
    await sees(pilot, "waiting for the model")
    await asyncio.sleep(PAUSE_SECONDS)
    view, released = pilot.app.focused, time.time()
    gate.set()
    shown = await painted(view, lambda: any("Answered." in line.text for line in view.lines))
    await sees(pilot, "follow up")
    await pilot.press("q")
    return shown - released


async def key_delays(pi, model, pilot):
    """Seconds from a key to its repaint, with 200 KB shown and 200 tokens a second arriving."""
    look = [{"name": "ls", "args": {}}]
    bulk = PARAGRAPH.replace(" ", "\u2800") * (200_000 // len(PARAGRAPH))  # Few, large tokens.
    slowly = {"text": PARAGRAPH * 2000, "word_delay": 1 / 200}
    model.script([{"times": 1, "text": bulk, "tools": look}, slowly])
    pi.send("prompt", message="/ooc Tell me everything.")
    await sees(pilot, "takes the lock")
    view, delays = pilot.app.focused, []
    for _ in range(40):
        start = time.time()
        pilot.app.post_message(events.Key("up", None))
        delays.append(await painted(view, lambda: not view.is_following) - start)
        view.action_bottom()
        await asyncio.sleep(0.1)
    return delays


async def time_overlay(repo, session, model):
    with RpcPi(repo, "--session", session) as pi:
        async with window(repo) as pilot:
            await until(lambda: pilot.app.pi.activity)
            delays = [await first_token_delay(pi, model, pilot) for _ in range(RUNS)]
            report("first token to the screen", statistics.median(delays) * 1000, "ms", at_most=50)
            slowest = statistics.quantiles(await key_delays(pi, model, pilot), n=20)[-1]
            name = "a key while streaming after 200 KB, 95th percentile"
            report(name, slowest * 1000, "ms", at_most=50)


def compare_requests(repo, session, model):
    with RpcPi(repo, "--session", session) as pi:
        pi.command("/ooc What are you doing?")
        pi.prompt("Go on.")
    side, main_request = (messages_of(request)[:-1] for request in model.requests[-2:])
    same = sum(a == b for a, b in zip(side, main_request, strict=False))
    share = 100 * same / len(main_request)
    report("messages shared with the main request", share, "%", at_least=100)


def main():
    with scratch_home() as home, pi_installed() as model:
        repo = make_repo(home / "shop", {"README.md": "# Shop\n"})
        bare_extension = home / "bare.js"
        bare_extension.write_text(BARE_EXTENSION)
        with RpcPi(repo) as pi:
            pi.prompt("Explain the race.")
            session = pi.session_file
        asyncio.run(time_overlay(repo, session, model))
        model.script([])
        for megabytes in (0, 5):
            grow(session, megabytes)
            time_requests(repo, session, model, bare_extension)
        compare_requests(repo, session, model)


if __name__ == "__main__":
    main()
