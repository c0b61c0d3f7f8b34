"""Jobs on seeded rebuilds of both stand-in sites, through the command line and the real worker.

Each rebuild gets two jobs on each site. The first meets it with what the worker learned from the
page before, and the second shows what is remembered.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from random import Random

from playwright.sync_api import sync_playwright

from benchmarks.harness import report, scratch_home
from oracle_tui.config import Config
from oracle_tui.providers.browser.flags import NO_TRAFFIC_OF_ITS_OWN
from oracle_tui.providers.executable import require_browser
from oracle_tui.standin.questions import Answer
from oracle_tui.standin.rebuilds import HARMLESS_EVENTS, PARTS, Rebuild, seeded
from tests.support.cli import ORACLE_TUI, cli, cli_json
from tests.support.repos import make_repo
from tests.support.site_jobs import save_sign_in
from tests.support.standin import chatgpt_site, grok_site

SITES = {"chatgpt": chatgpt_site, "grok": grok_site}
PRESETS = {
    "instant": ("gpt-6-instant", None),
    "thinking_standard": ("gpt-6-thinking", "standard"),
    "thinking_extended": ("gpt-6-thinking", "extended"),
    "thinking_heavy": ("gpt-6-thinking", "max"),
    "pro_standard": ("gpt-6-pro", "standard"),
}
USERS_POSITION = 1
FAULTS = ("sent twice", "wrong model", "wrong question", "wrong answer", "harmful presses")


@dataclass
class Outcome:
    rebuild: Rebuild | None
    ending: str
    """`complete`, the reason for the pause, the error's code, or `timed out`."""
    job: dict
    seconds: float
    faults: list
    pressed: list

    @property
    def is_right(self):
        return self.ending == "complete" and not self.faults


def main():
    args = arguments()
    rebuilds = [seeded(seed, args.part) for seed in args.seeds or range(args.jobs // 4)]
    if args.change:
        rebuilds = [Rebuild(dict(change.split("=") for change in args.change), args.part)]
    with scratch_home() as home, ExitStack() as stack:
        # A hundred jobs in five minutes would spend an allowance of reads that is meant for hours.
        sites = [stack.enter_context(SITES[name](read_burst=None)) for name in args.sites]
        if args.screenshots:
            return take_screenshots(sites, rebuilds, args.screenshots)
        project = make_repo(home / "shop", {f"src/m{n}.py": f"x = {n}\n" for n in range(5)})
        with ThreadPoolExecutor() as pool:
            lanes = list(pool.map(lambda site: run_site(site, project, rebuilds, args), sites))
    return summarise([pair for lane in lanes for pair in lane])


def arguments():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.rebuilds", description=__doc__)
    add = parser.add_argument
    add("--part", choices=PARTS, default="development")
    add("--jobs", type=int, default=200)
    add("--seeds", type=int, nargs="+", help="run only these")
    add("--change", nargs="+", metavar="KIND=VARIANT", help="run only this rebuild")
    add("--sites", nargs="+", choices=SITES, default=list(SITES))
    add("--patience", type=float, default=60, metavar="SECONDS", help="for one job")
    add("--keep", type=Path, metavar="DIR", help="copy the folders of the jobs that fail there")
    add("--screenshots", type=Path, metavar="DIR", help="only save a picture of each page there")
    return parser.parse_args()


def run_site(site, project, rebuilds, args):
    """The first and second job on each rebuild, with their seconds beyond the usual page's."""
    save_sign_in(site, site.name)
    site.compose = lambda question: Answer(answer_to(question))
    usual = [run_job(site, project, args.patience) for _ in range(min(len(rebuilds), 3) + 1)]
    usual_seconds = statistics.median(outcome.seconds for outcome in usual[1:])
    print(f"{site.name}, the usual page: {usual[-1].ending} in {usual_seconds:.1f} s", flush=True)
    pairs = []
    for rebuild in rebuilds:
        site.switch(rebuild=rebuild)
        site.events.clear()
        first = run_job(site, project, args.patience)
        follows = first.job["id"] if first.is_right and rebuild.seed % 3 == 2 else None
        pair = first, run_job(site, project, args.patience, 1, follows)
        for outcome in pair:
            outcome.seconds -= usual_seconds
            if args.keep and not outcome.is_right:
                folder = Path(outcome.job["workerLogPath"]).parents[1]
                name = f"{site.name}-{rebuild.seed}-{folder.name}"
                shutil.copytree(folder, args.keep / name, dirs_exist_ok=True)
        print(f"{site.name:<8}{rebuild.seed:>3}", *map(describe, pair), rebuild, flush=True)
        pairs.append(pair)
    return pairs


def run_job(site, project, patience, use=0, follows=None):
    rebuild, asked, pressed = site.switches.rebuild, len(site.questions), len(site.events)
    chance = Random(f"{rebuild and rebuild.seed} {use}")
    prompt = f"Why is `total` wrong?\n\n    indented {time.time_ns()}\nAnswer in <b>one</b> line."
    options, model = ["--provider", site.name], ("heavy", None)
    if site.name == "chatgpt":
        preset = chance.choice(list(PRESETS))
        options, model = [*options, "--preset", preset], PRESETS[preset]
        site.position = USERS_POSITION
    if follows:
        options += ["--follow-up", follows]
    start = time.monotonic()
    job = cli_json("ask", prompt, ".", *options, cwd=project)
    ending = "timed out"
    with suppress(subprocess.TimeoutExpired):
        command = [*ORACLE_TUI, "wait", job["id"], "--json"]
        job = json.loads(subprocess.run(command, capture_output=True, timeout=patience).stdout)
        ending = (job.get("needs") or {}).get("reason") or job.get("errorCode") or job["status"]
    seconds = time.monotonic() - start
    if ending == "timed out" or job["status"] == "paused":
        cli("cancel", job["id"])
    questions = site.questions[asked:]
    harmful = [event for event in site.events[pressed:] if event not in HARMLESS_EVENTS]
    answer = Path(job["responsePath"]).read_text().strip() if ending == "complete" else None
    found = (
        len(questions) > 1,
        any((question.model, question.effort) != model for question in questions),
        any(not is_whole(question, prompt) for question in questions),
        answer is not None and answer not in map(answer_to, questions),
        harmful,
    )
    faults = [fault for fault, is_found in zip(FAULTS, found, strict=True) if is_found]
    return Outcome(rebuild, ending, job, seconds, faults, harmful)


def is_whole(question, prompt):
    return question.text.count(prompt) == 1 and len(question.attachments) == 1


def answer_to(question):
    """Markdown that fits no other question, and that a conversion from the page would alter."""
    return (
        f"## About `{question.message_id}`\n\n* The sum is _not_ rounded.\n* See a\\_b.\n\n"
        "```diff\n-    return x\n+\treturn round(x)  \n```\n\n| a | b |\n|--|--:|\n| 1 | 2 |"
    )


def describe(outcome):
    words = ", ".join([outcome.ending, *outcome.faults, *outcome.pressed])
    return f"{'ok' if outcome.is_right else words:>14} {outcome.seconds:+5.1f} s "


def summarise(pairs):
    """Print the figures, and give the exit status."""
    outcomes = [outcome for pair in pairs for outcome in pair]
    share = 100 * sum(outcome.is_right for outcome in outcomes) / len(outcomes)
    report(f"finished unaided, of {len(outcomes)} jobs", share, "%", at_least=95)
    faults = Counter(fault for outcome in outcomes for fault in outcome.faults)
    for fault in FAULTS:
        report(fault, faults[fault], "jobs", at_most=0)
    for use, name, target in ((0, "first", 5), (1, "second", None)):
        if extra := sorted(pair[use].seconds for pair in pairs if pair[use].is_right):
            report(f"extra time on {name} use, median", extra[len(extra) // 2], "s", at_most=target)
            report(f"extra time on {name} use, 90th percentile", extra[len(extra) * 9 // 10], "s")
    return int(share < 95 or bool(faults))


def take_screenshots(sites, rebuilds, folder):
    with sync_playwright() as playwright:
        executable = require_browser(Config())
        browser = playwright.chromium.launch(executable_path=executable, args=NO_TRAFFIC_OF_ITS_OWN)
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.on("pageerror", lambda error: print(error.stack))
        for site in sites:
            page.context.add_cookies(site.cookies())
            for rebuild in rebuilds:
                site.switch(rebuild=rebuild)
                page.goto(site.url)
                page.locator("main > :last-child > *").wait_for()
                page.screenshot(path=folder / f"{site.name}-{rebuild.seed}.png")
                print(f"{site.name}-{rebuild.seed}.png  {rebuild}")


if __name__ == "__main__":
    sys.exit(main())
