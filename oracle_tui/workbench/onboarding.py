"""What to know before describing a project: its memory, its checkout and its docs."""

import re
from pathlib import Path

from msgspec import Struct

from oracle_tui.text import count
from oracle_tui.workbench.checkout import (
    Checkout,
    commits_since_change,
    project_files,
    read_checkout,
)
from oracle_tui.workbench.folder import PROJECT_MEMORY, Workbench
from oracle_tui.workbench.memory_checks import (
    MemoryStatus,
    freshness_warnings,
    memory_status,
    run_checks,
    undecided_warnings,
)

MOST_DOCS = 40
_TEXT = r"(\.(md|mdx|markdown|rst|txt|adoc))"
# In the order in which a newcomer should read them.
_DOC_KINDS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(readme|agents|claude|contributing|architecture|design|development)([^/]*{_TEXT})?",
        r"package\.json|pyproject\.toml|setup\.(py|cfg)|cargo\.toml|go\.mod|pom\.xml|gemfile"
        r"|build\.gradle(\.kts)?|composer\.json|mix\.exs|package\.swift|cmakelists\.txt|makefile"
        r"|justfile|dockerfile|(docker-)?compose\.ya?ml|[^/]+\.(sln|csproj)",
        rf"[^/]+{_TEXT}|\.github/([^/]+\.md|workflows/[^/]+)|\.gitlab-ci\.yml",
        rf"(docs?|documentation|adrs?|rfcs?|wiki)/.+{_TEXT}",
        rf"(?!\.ouroboros/|(.*/)?(vendor|third_party|fixtures)/).+/(readme|agents){_TEXT}?",
    )
]


class Preflight(Struct, rename="camel"):
    memory: MemoryStatus
    commits_since_memory: int | None
    git: Checkout | None
    file_count: int
    candidate_docs: list[str]
    warnings: list[str]

    def __str__(self) -> str:
        lines = [str(self.memory)]
        if self.commits_since_memory is not None:
            lines.append(f"Commits since PROJECT.md last changed: {self.commits_since_memory}.")
        if git := self.git:
            lines.append(f"Git: on {git.branch}, at {git.last_commit or 'no commit yet'}.")
            if git.upstream:
                standing = f"{git.ahead} ahead of {git.upstream} and {git.behind} behind"
                lines.append(f"It is {standing}, as of the last fetch.")
        docs = "".join(f"\n- {name}" for name in self.candidate_docs) or " none"
        return "\n".join([*lines, f"{count(self.file_count, 'file')}. Candidate docs:{docs}"])


def preflight(bench: Workbench) -> Preflight:
    memory, git = memory_status(bench), read_checkout(bench.project)
    files = project_files(bench.project)
    warnings = run_checks(freshness_warnings(bench)) if memory.project_lines else []
    warnings += undecided_warnings(bench)
    if git is None:
        warnings.append("This is not a git repository, so freshness cannot be judged.")
    if git and git.behind:
        warnings.append(f"The checkout is {count(git.behind, 'commit')} behind {git.upstream}.")
    if git and git.uncommitted:
        warnings.append(f"Uncommitted changes in {count(git.uncommitted, 'file')}.")
    since = None
    if git and memory.project_lines:
        since = commits_since_change(bench.project, bench.path(PROJECT_MEMORY))
    return Preflight(memory, since, git, len(files), _docs(bench.project, files), warnings)


def _docs(project: Path, files: list[str]) -> list[str]:
    docs = dict.fromkeys(
        name
        for kind in _DOC_KINDS
        for name in sorted(filter(kind.fullmatch, files), key=lambda name: (name.count("/"), name))
    )
    return [name for name in docs if (project / name).is_file()][:MOST_DOCS]
