"""Reports that belong to the current work, and their index."""

import re

from oracle_tui.text import one_line
from oracle_tui.workbench.folder import ARTIFACT_INDEX, ARTIFACTS, Workbench
from oracle_tui.workbench.outline import as_section_body
from oracle_tui.workbench.text import slug, timestamp
from oracle_tui.workbench.work import unfinished_work


def artifact_names(bench: Workbench) -> list[str]:
    names = (f"{ARTIFACTS}/{path.name}" for path in bench.path(ARTIFACTS).glob("[!.]*.*"))
    return sorted(name for name in names if name != ARTIFACT_INDEX)


def save_artifact(bench: Workbench, author: str, task: str, report: str) -> str | None:
    """Keep a report with the current work, and give its name. With no such work, keep nothing."""
    if not unfinished_work(bench):
        return None
    with bench.writing():
        taken = re.findall(rf"^{ARTIFACTS}/(\d+)-", "\n".join(artifact_names(bench)), re.MULTILINE)
        file = f"{max(map(int, taken), default=0) + 1:03}-{author}-{slug(task)}.md"
        heading = f"# {author}, {timestamp()}\n\n## Task\n\n{as_section_body(task)}"
        bench.write(f"{ARTIFACTS}/{file}", f"{heading}\n\n## Report\n\n{report.strip()}\n")
        entry = f"- [{author}]({file}): {one_line(task, 120)}\n"
        bench.update(
            ARTIFACT_INDEX,
            lambda index: (index or "# Artifacts\n\n").removesuffix("\n") + f"\n{entry}",
        )
    return f"{ARTIFACTS}/{file}"
