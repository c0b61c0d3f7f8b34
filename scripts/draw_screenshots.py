"""Asks the demo site about a part of this repository, and saves the window as SVG.

It then draws the walkthrough's pictures.
"""

import asyncio
from pathlib import Path

from benchmarks.harness import scratch_home
from oracle_tui.cli.demo import enter_demo
from oracle_tui.jobs.client import WorkerClient
from oracle_tui.jobs.question import Question
from scripts import draw_walkthrough
from tests.support.repos import make_repo, write_files
from tests.support.window import screenshot, sees, window

ROOT = Path(__file__).resolve().parents[1]
IMAGES = ROOT / "docs" / "images"
SAMPLE = (
    "oracle_tui/jobs/*.py",
    "oracle_tui/pack/*.py",
    "tests/jobs/*.py",
    "scripts/run",
    "*.toml",
)
SIZE = (124, 32)


def project_with_changes(home):
    paths = (path for pattern in SAMPLE for path in ROOT.glob(pattern))
    files = {str(path.relative_to(ROOT)): path.read_bytes() for path in paths}
    project = make_repo(home / "oracle-tui", files)
    queue = project / "oracle_tui" / "jobs" / "queue.py"
    queue.write_text(queue.read_text().replace("first come, first served", "by priority"))
    write_files(project, {"docs/priorities.md": "# Priorities\n\nUrgent jobs go first.\n"})
    write_files(project, {".env": "STAGE=local\n"})
    return project


async def draw(project):
    client = WorkerClient()

    async def ask(prompt, **options):
        return await client.submit(Question(project=project, prompt=prompt, **options))

    audit = await ask("Audit the secret scanner", provider="grok", paths=["oracle_tui/pack"])
    race = await ask("Can two workers send one job?", options={"preset": "thinking_extended"})
    review = await ask("Review the pending changes")
    for job in (audit, race, review):
        await client.wait(job.id)
    client.store.mark(client.store.get(race.id), "read")
    async with window(project, SIZE, demo=True) as pilot:
        await ask("And after a reboot?", follow_up=race.id)
        await ask("Plan the move to priorities")
        await sees(pilot, "Pending changes", "2 running", "0:01")
        await save(pilot, "jobs")
        await pilot.press("n")
        await sees(pilot, "kept out")
        pilot.app.screen.query_one("TextArea").insert(
            "Can a stream of urgent jobs starve the rest of the queue?\n\n"
            "If so, give the smallest fix as a diff."
        )
        await pilot.press("tab", "j", "j", "right")
        await sees(pilot, "smallest fix", "pack/")
        await save(pilot, "new-job")


async def save(pilot, name):
    IMAGES.mkdir(exist_ok=True)
    (IMAGES / f"{name}.svg").write_text(screenshot(pilot.app))


if __name__ == "__main__":
    with scratch_home() as home:
        enter_demo()
        asyncio.run(draw(project_with_changes(home)))
    draw_walkthrough.draw(save)
