"""The workbench's tools and its tab's reload, on usual files and on ten times as much."""

import asyncio
import itertools

from benchmarks.harness import median_seconds, report, scratch_home
from oracle_tui.ui.workbench.rows import read_overview
from oracle_tui.workbench.folder import DISCOVERIES, PROJECT_MEMORY, WORK, Workbench
from tests.support.cli import configure
from tests.support.repos import make_repo
from tests.support.web_server import web_server
from tests.support.workbench import PLAN, call

SENTENCE = "The session cache in `src/m1.py` is filled on the first request and never expires."


async def approving(title, message):
    return True


def measure(home, site, scale):
    """Usual: 300 files, 50 discoveries, 100 lines of plan and of memory, a page of 100 KB."""
    files = {f"src/m{number}.py": "pass\n" for number in range(300 * scale)}
    bench = Workbench(make_repo(home / f"project-{scale}", files))
    lines = "".join(f"- {number}. {SENTENCE}\n" for number in range(100 * scale))
    ledger = "".join(f"## D-{n}\n\n{SENTENCE}\n\n- Status: open\n\n" for n in range(50 * scale))
    paragraphs = "".join(f"<p>{number}. {SENTENCE}</p>" for number in range(1000 * scale))
    serial = itertools.count()

    def run(name, **arguments):
        asyncio.run(call(bench.project, name, confirm=approving, **arguments))

    def fetching(tag):
        url = site.serve(
            f"/{scale}/{tag}", f"<html><body><{tag}>{paragraphs}</{tag}></body></html>"
        )
        return lambda: run("oo_fetch", url=url)

    def start_again():
        run("oo_finish_work", outcome="abandoned", summary="Again")
        run("oo_start_work", **PLAN)

    run("oo_start_work", **PLAN)
    bench.update(WORK, lambda text: text + lines)
    bench.write(PROJECT_MEMORY, lines)
    bench.write(DISCOVERIES, ledger)
    actions = {
        "oo_status": (lambda: run("oo_status"), 10),
        "oo_note": (lambda: run("oo_note", text=f"Fact {next(serial)}"), 20),
        "oo_memory audit": (lambda: run("oo_memory", action="audit"), 100),
        "oo_memory_apply": (lambda: run("oo_memory_apply", content=f"{next(serial)}\n{lines}"), 50),
        "oo_acceptance_check": (lambda: run("oo_acceptance_check"), 50),
        "oo_onboard_preflight": (lambda: run("oo_onboard_preflight"), 150),
        "oo_fetch, content marked": (fetching("main"), 250),
        "oo_fetch, content guessed": (fetching("div"), 250),
        "reload of the tab": (lambda: read_overview(bench), 10),
        "oo_finish_work and oo_start_work": (start_again, 50),
    }
    for name, (action, target) in actions.items():
        size = "usual" if scale == 1 else f"{scale} times"
        report(f"{name}, {size}", median_seconds(action) * 1000, "ms", at_most=target * scale)


def main():
    with scratch_home() as home, web_server() as site:
        configure(web={"allowHosts": [site.host]})
        for scale in (1, 10):
            measure(home, site, scale)


if __name__ == "__main__":
    main()
