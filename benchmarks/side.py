"""`/ooc` on real pi with a 5 MB session: how soon it asks, shows a token and obeys a key."""

import asyncio
import json
import statistics
import threading
import time

from textual import events

from benchmarks.harness import report, scratch_home
from tests.support.pi import RpcPi, entries_of, pi_installed
from tests.support.repos import make_repo
from tests.support.side import messages_of
from tests.support.waiting import until
from tests.support.window import sees, window

RUNS = 5
PARAGRAPH = "The refresh takes the lock **after** the read, so `two` callers can race.\n\n"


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


async def one_question(pi, model, pilot):
    """Seconds from the command to its request, and from the first token to the screen."""
    gate, sent = threading.Event(), len(model.requests)
    model.script([{"gate": gate, "text": "Answered."}])
    start = time.time()
    pi.send("prompt", message="/ooc What are you doing?")
    await until(lambda: len(model.requests) > sent)
    await sees(pilot, "waiting for the model")
    await asyncio.sleep(0.2)
    view, released = pilot.app.focused, time.time()
    gate.set()
    shown = await painted(view, lambda: any("Answered." in line.text for line in view.lines))
    await sees(pilot, "follow up")
    await pilot.press("q")
    return model.requests[sent]["time"] - start, shown - released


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


async def main():
    with scratch_home() as home, pi_installed() as model:
        repo = make_repo(home / "shop", {"README.md": "# Shop\n"})
        with RpcPi(repo) as pi:
            pi.prompt("Explain the race.")
            session = pi.session_file
        for megabytes in (0, 5):
            grow(session, megabytes)
            size = f"{session.stat().st_size / 1e6:.1f} MB session"
            with RpcPi(repo, "--session", session) as pi:
                async with window(repo) as pilot:
                    await until(lambda: pilot.app.pi.activity)
                    runs = [await one_question(pi, model, pilot) for _ in range(RUNS)]
                    asking, showing = (statistics.median(t) * 1000 for t in zip(*runs, strict=True))
                    report(f"/ooc to its request, {size}", asking, "ms", at_most=50)
                    report(f"first token to the screen, {size}", showing, "ms", at_most=50)
                    if not megabytes:
                        slowest = statistics.quantiles(await key_delays(pi, model, pilot), n=20)[-1]
                        name = "a key while streaming after 200 KB, 95th percentile"
                        report(name, slowest * 1000, "ms", at_most=50)
                        continue
                side = messages_of(model.requests[-1])
                pi.prompt("Go on.")
                main_request = messages_of(model.requests[-1])
                same = sum(a == b for a, b in zip(side, main_request[:-1], strict=False))
                share = 100 * same / (len(main_request) - 1)
                report("messages shared with the main request", share, "%", at_least=100)


if __name__ == "__main__":
    asyncio.run(main())
