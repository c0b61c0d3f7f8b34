"""Where a repository stands, and what has changed since its base commit."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct, structs

from oracle_tui.errors import OracleError
from oracle_tui.pack.git import Git
from oracle_tui.pack.secret_check.file_names import is_secret

TRUNKS = ("main", "master", "trunk", "develop")
SUBMODULE = "160000"
COMMITTED = "  "
UNTRACKED = "??"
RECENT_COMMITS = 20


class History(Struct, frozen=True):
    branch: str
    """Empty when HEAD is detached."""
    head: str
    """Empty before the first commit, as is `base`."""
    base: str
    commits: list[str]
    is_shallow: bool


class Blob(Struct, frozen=True):
    mode: str
    id: str


class PendingChange(Struct, frozen=True):
    """A path that may differ from the base commit."""

    path: str
    state: str
    """As `git status --short` shows it; blank if the change is committed."""
    before: Blob | None = None
    renamed_from: str | None = None
    """Only known when some changed file is a secret."""


def read_history(git: Git, base: str | None) -> History:
    branch = git.text("symbolic-ref", "--quiet", "HEAD").removeprefix("refs/heads/")
    head = find_commit(git, "HEAD")
    if base is not None:
        start = _named_base(git, head, base)
    else:
        start = (_branch_point(git, branch) or head) if head else ""
    if not head:
        return History(branch, head, start, [], is_shallow=False)
    style = ("--format=%h %as %s", "--encoding=UTF-8", f"--max-count={RECENT_COMMITS}")
    is_shallow = git.text("rev-parse", "--is-shallow-repository") == "true"
    return History(branch, head, start, git.fields("log", *style, head, "--"), is_shallow)


def find_commit(git: Git, name: str) -> str:
    """The id of the commit that `name` stands for, or nothing."""
    if name.isprintable() and not name.startswith("-"):
        with suppress(OracleError):
            found = git.text("rev-parse", "--quiet", "--verify", f"{name}^{{commit}}")
            return found if found.isalnum() else ""
    return ""


def _named_base(git: Git, head: str, name: str) -> str:
    """Where `head` parted from the named commit, or that commit if they share no history."""
    commit = find_commit(git, name)
    if not commit:
        raise OracleError(
            "invalid_base",
            f"There is no commit or branch {name!r}.",
            "`git branch --all` lists the branches.",
            rejectedValue=name,
        )
    shared = git.text("merge-base", head, commit) if head else ""
    return shared or commit


def trunks(git: Git, *only: str) -> list[str]:
    """The full names of the main branches, local and remote. `only` are filters of git's."""
    patterns = [f"refs/{place}/{name}" for place in ("heads", "remotes/*") for name in TRUNKS]
    listed = git.text(
        "for-each-ref", *only, "--format=%(refname) %(symref)", *patterns, "refs/remotes/*/HEAD"
    )
    return sorted({line.split()[-1] for line in listed.splitlines()})


def _branch_point(git: Git, branch: str) -> str:
    """Where a feature branch left the nearest trunk."""
    refs = [] if branch in TRUNKS else trunks(git)
    if not refs or branch in (ref.split("/", 3)[-1] for ref in refs):
        return ""
    return git.text("merge-base", "HEAD", *refs)


def tracked_changes(git: Git, base: str) -> dict[str, PendingChange]:
    """What is committed since `base`, staged or edited, by path within the repository."""
    # `git diff BASE` would be one step, but it rewrites the user's index.
    changes = {change.path: change for change in _index_changes(git, base)}
    for pending in _pending_changes(git):
        change = changes.get(pending.path, pending)
        changes[pending.path] = structs.replace(change, state=pending.state)
    return changes


def _index_changes(git: Git, base: str) -> Iterator[PendingChange]:
    tree = base or git.text("hash-object", "-t", "tree", "--stdin")  # The empty tree.
    listing = git.fields("diff-index", "--cached", "--raw", tree, "--")
    if any(map(is_secret, listing)):
        # Only then do renames matter. Finding them reads files, which a partial clone may lack.
        with suppress(OracleError):
            listing = git.fields("diff-index", "--cached", "--raw", "-M", tree, "--")
    fields = iter(listing)
    for field in fields:
        mode, _, blob, _, status = field[1:].split()
        path = next(fields)
        yield PendingChange(path, COMMITTED, _blob(mode, blob))
        if status.startswith("R"):
            yield PendingChange(next(fields), COMMITTED, renamed_from=path)


def _pending_changes(git: Git) -> Iterator[PendingChange]:
    options = ("--porcelain=v2", "--untracked-files=no", "--no-renames", "--ignore-submodules=all")
    for field in git.fields("status", *options):
        if field.startswith("u "):  # Unmerged, and so among the index's changes too.
            _, state, *_, path = field.split(" ", 10)
            yield PendingChange(path, state)
        elif field.startswith("1 "):
            _, state, _, _, mode, _, _, blob, path = field.split(" ", 8)
            yield PendingChange(path, state.replace(".", " "), _blob(mode, blob))


def _blob(mode: str, blob_id: str) -> Blob | None:
    return Blob(mode, blob_id) if int(mode) else None  # A missing file's mode is 000000.
