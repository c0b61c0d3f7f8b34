"""What git knows of the project. Nothing here fetches or writes."""

from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryFile

from msgspec import Struct, structs

from oracle_tui.errors import OracleError
from oracle_tui.pack.git import repository, scratch_repository
from oracle_tui.pack.history import find_commit

NOT_THE_WORKBENCH = ("--", ".", ":(exclude).ouroboros")


class Checkout(Struct, rename="camel"):
    branch: str
    last_commit: str
    uncommitted: int
    upstream: str | None = None
    ahead: int = 0
    behind: int = 0
    """As of the last fetch."""


def is_repository(project: Path) -> bool:
    return (project / ".git").exists()


def changed_files(project: Path) -> list[str]:
    """Edited, staged and new files, the workbench's own aside."""
    if not is_repository(project):
        return []
    options = ("--porcelain", "--no-renames", "--untracked-files=all", "--ignore-submodules=all")
    entries = repository(project).fields("status", *options, *NOT_THE_WORKBENCH)
    return [entry[3:] for entry in entries]


def uncommitted_diff(project: Path, most_bytes: int) -> str:
    """As a pack would hold it, and so without secrets. The workbench's own files stay out."""
    from oracle_tui.pack.diff import write_diff
    from oracle_tui.pack.plan import plan_pack

    with TemporaryFile() as diff:
        try:
            plan = plan_pack(project, ["."], base="HEAD")
            code = [change for change in plan.changes if not change.path.startswith(".ouroboros/")]
            write_diff(structs.replace(plan, changes=code), diff, lambda _: None)
        except OracleError as error:
            return f"(not available: {error.message})"
        diff.seek(0)
        text = diff.read(most_bytes).decode(errors="replace")
        return f"{text}\n[The rest is cut.]" if diff.read(1) else text


def read_checkout(project: Path) -> Checkout | None:
    if not is_repository(project):
        return None
    git = repository(project)
    branch = git.text("symbolic-ref", "--quiet", "HEAD")
    head = find_commit(git, "HEAD")
    checkout = Checkout(
        branch=branch.removeprefix("refs/heads/") or "detached HEAD",
        last_commit=git.text("log", "-1", "--format=%h %cs %s", head, "--") if head else "",
        uncommitted=len(changed_files(project)),
    )
    upstream = branch and git.text("for-each-ref", "--format=%(upstream:short)", branch)
    if upstream and (tip := find_commit(git, upstream)):
        counts = git.text("rev-list", "--left-right", "--count", f"HEAD...{tip}", "--")
        checkout.upstream = upstream
        checkout.ahead, checkout.behind = map(int, counts.split())
    return checkout


def commits_since_change(project: Path, file: Path) -> int:
    """How many commits the code has had since `file` last changed."""
    if not is_repository(project):
        return 0
    git = repository(project)
    if not find_commit(git, "HEAD"):
        return 0
    name = f":(literal){file.relative_to(project)}"
    # A clone or a checkout resets a file's own time, so its commit counts where it has one.
    commit = git.text("log", "-1", "--format=%H", "HEAD", "--", name)
    if commit and not git.text("status", "--porcelain", "--", name):
        span = [f"{commit}..HEAD"]
    else:
        after = datetime.fromtimestamp(int(file.stat().st_mtime) + 1, UTC)
        span = [f"--since={after.isoformat()}", "HEAD"]
    return int(git.text("rev-list", "--count", *span, *NOT_THE_WORKBENCH))


def is_tracked(project: Path, file: Path) -> bool:
    name = f":(literal){file.relative_to(project)}"
    return is_repository(project) and bool(repository(project).text("ls-files", "--", name))


def project_files(project: Path) -> list[str]:
    """What git does not ignore, in a repository or outside one."""
    listing = ("ls-files", "--cached", "--others", "--exclude-standard", "--exclude=node_modules")
    if is_repository(project):
        return repository(project).fields(*listing)
    with scratch_repository(project) as git:
        return git.fields(*listing)
