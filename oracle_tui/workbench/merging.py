"""Diffs and merges versions of a text, with git."""

from subprocess import PIPE

from oracle_tui.errors import OracleError
from oracle_tui.pack.git import Git
from oracle_tui.temporary import temporary_folder
from oracle_tui.text import spelled_out

PLAIN_DIFF = ("--no-index", "--no-color", "--no-ext-diff", "--no-textconv", "--text", "--unified=2")
MOST_CONFLICTS = 127  # git merge-file exits with their number, up to this.


def diff(old: str, new: str) -> str:
    """The changed lines with a little context, without file headers."""
    _, patch = _git_on({"old": old, "new": new}, "diff", *PLAIN_DIFF)
    if old != new and "\n@@" not in patch:
        raise OracleError("git_failed", "git could not compare two texts.", "Check its config.")
    _, marker, hunks = patch.partition("\n@@")
    return spelled_out((marker + hunks)[1:-1])


def merge(base: str, mine: str, theirs: str) -> tuple[str, bool]:
    """Both edits of `base`, and whether they merged without conflict markers."""
    if theirs in (base, mine):
        return mine, True
    versions = {"yours": mine, "base": base, "on disk": theirs}
    conflicts, merged = _git_on(versions, "merge-file", "--stdout")
    if not 0 <= conflicts <= MOST_CONFLICTS:
        return f"<<<<<<< yours\n{mine}\n=======\n{theirs}\n>>>>>>> on disk\n", False
    return merged, not conflicts


def _git_on(versions: dict[str, str], *command: str) -> tuple[int, str]:
    """git's status and output. It stays fast on texts that take difflib a minute."""
    with temporary_folder() as folder:
        for name, text in versions.items():
            (folder / name).write_bytes(text.encode())
        process = Git(folder, []).start(*command, *versions, stdout=PIPE)
        output, _ = process.communicate()
    return process.returncode, output.decode(errors="replace")
