"""Taking the files that a question needs most, within a number of tokens."""

from collections.abc import Sequence
from tempfile import TemporaryFile

from msgspec import structs

from oracle_tui.errors import OracleError
from oracle_tui.pack.diff import write_diff
from oracle_tui.pack.manifest import ALWAYS_PACKED
from oracle_tui.pack.plan import Plan
from oracle_tui.pack.ranking.rank import RankedFile, rank_files
from oracle_tui.pack.readme import readme
from oracle_tui.pack.tokens import count_tokens

_HEADING_TOKENS = 8
_MOST_BYTES_PER_TOKEN = 12
_MOST_PASSED_OVER = 25
"""Past so many files that do not fit, what would fill the gap hardly matters."""


def within_budget(plan: Plan, question: str, budget: int) -> Plan:
    """The plan with its best files only. The budget also covers the README and the diff."""
    sizes = {file.path: file.bytes for file in plan.files}
    ranked = rank_files(plan, question)
    related = [file for file in ranked if file.reason or file.path in ALWAYS_PACKED]
    candidates = related if any(file.reason for file in related) else ranked
    plan = structs.replace(plan, narrowing=structs.replace(plan.narrowing, budget=budget))
    deleted = set(plan.changed) - sizes.keys()
    room = budget
    while best := _best_that_fit(candidates, sizes, room):
        chosen = plan.only({*deleted, *(file.path for file in best)}.__contains__)
        spent = sum(map(_cost, best))
        excess = spent + notes_tokens(chosen) - budget
        if excess <= 0:
            return structs.replace(chosen, why={file.path: file.reason for file in best})
        # A changed file takes its part of the diff with it, so less than the excess may do.
        room = spent - min(excess, max(1, spent // 3))
        if room < budget // 4:
            deleted = set()
    raise OracleError(
        "archive_empty",
        f"No file fits into {budget:,} tokens beside the pack's own notes.",
        "Raise the budget.",
    )


def _best_that_fit(
    ranked: Sequence[RankedFile], sizes: dict[str, int], room: int
) -> list[RankedFile]:
    best, passed_over = [], 0
    for file in ranked:
        if sizes[file.path] <= room * _MOST_BYTES_PER_TOKEN and _cost(file) <= room:
            best.append(file)
            room -= _cost(file)
        elif (passed_over := passed_over + 1) > _MOST_PASSED_OVER:
            break
    return best


def _cost(file: RankedFile) -> int:
    return file.tokens + count_tokens(file.path) + _HEADING_TOKENS


def notes_tokens(plan: Plan) -> int:
    """What the README and the diff add to the files."""
    with TemporaryFile() as diff:
        write_diff(plan, diff, lambda _: None)
        diff.seek(0)
        return count_tokens(readme(plan)) + count_tokens(diff.read()) + 6 * _HEADING_TOKENS
