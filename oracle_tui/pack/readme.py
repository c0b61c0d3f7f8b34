"""`.oracle/README.md`: the pack explains itself to the model that opens it."""

from collections.abc import Iterator

from oracle_tui.pack.history import History
from oracle_tui.pack.manifest import ALWAYS_PACKED, DIFF, SECRET
from oracle_tui.pack.plan import Plan
from oracle_tui.pack.screening import UNCOMPARED
from oracle_tui.text import count, one_line, printable, size

LONGEST_LIST = 500
LONGEST_LIST_ON_A_BUDGET = 10


def readme(plan: Plan) -> str:
    """It names no remote, author or folder above the project."""
    return printable("\n".join(_lines(plan))) + "\n"


def _lines(plan: Plan) -> Iterator[str]:
    chosen = "the whole project" if "." in plan.paths else one_line(", ".join(plan.paths), 500)
    longest = LONGEST_LIST_ON_A_BUDGET if plan.narrowing.budget else LONGEST_LIST
    yield f"# {plan.project.name}\n"
    yield f"This pack holds {count(len(plan.files), 'file')}, {size(plan.bytes)}, from {chosen}."
    if plan.narrowing:
        yield f"It has only {', and only '.join(plan.narrowing.describe())}."
    yield "Files are as they were on disk, uncommitted edits included."
    yield "A marker that starts with `[REDACTED:` stands for a secret. The real file has the"
    yield "value, so it is no bug, and a patch must never add such a marker."
    if notes := [file.path for file in plan.files if file.path in ALWAYS_PACKED]:
        yield f"The project's own notes on itself and its current work are in {', '.join(notes)}."
    if plan.history:
        yield from _git_facts(plan.history)
    else:
        yield "The project is not a git repository."
    if plan.changed_since_parent is not None:
        since = "These files differ from the ones that came with the last question."
        since = since if plan.changed_since_parent else "No file that was sent has changed."
        yield from _listing("Since the last question", since, plan.changed_since_parent)
    if plan.changes:
        yield from _listing(
            "Status",
            f"`{DIFF}` holds these changes; the files already include them. The codes are those "
            "of `git status --short`, and a blank one means committed since the base. Binary "
            "files, and text too large to repeat, are only said to differ.",
            [f"{change.state} {change.path}" for change in plan.changes],
        )
    elif plan.history:
        yield "\n## Status\n\nNothing in this pack has changed since the base."
    if unsure := [entry.path for entry in plan.changes_left_out if entry.reason == UNCOMPARED]:
        yield from _listing("Not compared", "These may have edits that the diff lacks.", unsure)
    if plan.history and plan.history.commits:
        yield from _listing("Recent commits", "Newest first.", plan.history.commits[:longest])
    if plan.left_out:
        secrets_first = sorted(plan.left_out, key=lambda entry: entry.reason != SECRET)
        entries = [f"{entry.path} ({entry.reason})" for entry in secrets_first]
        introduction = "These belong to the project, but are not here."
        yield from _listing("Left out", introduction, entries, longest)


def _git_facts(history: History) -> Iterator[str]:
    yield f"\n- Branch: {history.branch or 'none (detached HEAD)'}"
    yield f"- HEAD: {history.head or 'no commits yet'}"
    yield f"- Base commit: {history.base or 'none'}"
    if history.is_shallow:
        yield "- This is a shallow clone, so the diff may lack commits of the branch."


def _listing(
    title: str, introduction: str, entries: list[str], most: int = LONGEST_LIST
) -> Iterator[str]:
    yield f"\n## {title}\n\n{introduction}\n"
    yield from ("    " + entry.replace("\n", "\\n") for entry in entries[:most])
    if len(entries) > most:
        yield f"\nAnd {len(entries) - most:,} more."
