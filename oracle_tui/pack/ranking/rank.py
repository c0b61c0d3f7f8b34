"""Putting a project's files in order of how much they matter to a question."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from oracle_tui.pack.plan import Plan
from oracle_tui.pack.ranking import outline
from oracle_tui.pack.ranking.clues import Clue, Clues, Found
from oracle_tui.pack.ranking.commits import Commit, Past, changed_with, latest_commits, pasts_of
from oracle_tui.pack.ranking.paths import (
    FileRole,
    find_mentions,
    folded,
    is_code,
    module_of,
    role_of,
)
from oracle_tui.pack.ranking.query import Query
from oracle_tui.pack.ranking.search import LONGEST_READ, WordSearch
from oracle_tui.pack.reading import opened
from oracle_tui.pack.screening import PlannedFile
from oracle_tui.pack.tokens import TokenTally

# Fitted to bug reports and their fixes (see benchmarks/ranking.py), then rounded. What a user
# names outright weighs more than in the fit.
_WEIGHTS = {
    Clue.PROSE: 1.1,
    Clue.TITLE: 0.5,
    Clue.NAMES: 0.9,
    Clue.RAREST: 1.1,
    Clue.PASSAGE: 1.5,
    Clue.QUOTED: 0.8,
    Clue.DEFINED_NAME: 0.9,
    Clue.DEFINED_TERMS: 1.5,
    Clue.PATH_TERMS: 1.1,
    Clue.MODULE: 1.4,
    Clue.MODULE_TERMS: 0.6,
    Clue.NAMED: 2.5,
    Clue.FRAME: 1.5,
    Clue.COMMIT: 0.9,
    Clue.RECENT: 0.6,
}
_ROLE_PENALTY = {
    FileRole.SOURCE: 0,
    FileRole.EXAMPLE: 1,
    FileRole.TEST: 3,
    FileRole.OTHER: 3,
    FileRole.GENERATED: 6,
}
_PENDING_BONUS = 2.0
_LONE_PENDING_BONUS = 3.0
"""More for the only changed file, shared out when there are several."""
_REVIEW_BONUS = 20.0
"""When the question is about the pending changes, they lead whatever else it mentions."""
_END_OF_LOG = 8000

_FEWEST_READ, _MOST_READ = 30, 200
_MOST_BYTES_READ = 5 * 1024 * 1024

# The best files draw their relatives up by this share of the distance between them.
_LEADERS = 3
_TEST_PULL, _IMPORT_PULL, _HISTORY_PULL = 0.5, 0.2, 0.6
_MOST_NAMESAKES = 4


@dataclass
class RankedFile:
    path: str
    reason: str
    """Why it ranks there, in a few words. Empty if nothing ties it to the question."""
    _plan: Plan = field(repr=False)
    _file: PlannedFile = field(repr=False)

    @cached_property
    def tokens(self) -> int:
        """Counted on first use, so that a long ranking costs only as much as is looked at."""
        tally = TokenTally()
        with opened(self._plan, self._file) as (_, chunks):
            for chunk in chunks:
                tally.add(chunk)
        return tally.total()


def rank_files(plan: Plan, question: str) -> list[RankedFile]:
    """Every file of `plan`, the best first."""
    files = {file.path: file for file in plan.files}
    sizes = {path: file.bytes for path, file in files.items()}
    reasons = rank_paths(plan.project, sizes, question, plan.changed)
    return [RankedFile(path, reason, plan, files[path]) for path, reason in reasons.items()]


def with_logs(question: str, attachments: Iterable[bytes]) -> str:
    """The question and the end of each attached log, whose stack trace names what matters."""
    ends = (content[-_END_OF_LOG:] for content in attachments if b"\0" not in content)
    return "\n".join([question, *(end.decode(errors="replace") for end in ends)])


def rank_paths(
    project: Path, sizes: Mapping[str, int], text: str, changed: Collection[str]
) -> dict[str, str]:
    """The paths in `sizes`, the best first, each with its reason."""
    if not sizes:
        return {}
    question = Query(text)
    with ThreadPoolExecutor(1) as pool:
        history = pool.submit(latest_commits, project)
        search = WordSearch(project, sizes, question)
        mentions = find_mentions(question.text, sizes)
    commits, pending = history.result(), sizes.keys() & changed
    pasts = pasts_of(commits, search)
    is_review = question.is_about_changes
    sure = {*mentions.named, *(pending if is_review or len(pending) <= _FEWEST_READ else ())}
    order = _rough_order(search, sizes, pasts, sure, pending)
    bonus = (
        _REVIEW_BONUS if is_review else _PENDING_BONUS + _LONE_PENDING_BONUS / (len(pending) or 1)
    )
    clues = Clues(question, search, mentions, pasts).measure(_shortlist(order, sizes))
    verdicts = {
        path: _weigh(path, found, bonus if path in pending else 0)
        for path, found in clues.items()
        if path in pending or any(told for _, _, told in found)
    }
    unread = sorted(pending - clues.keys()) if is_review else []
    verdicts |= {path: _weigh(path, [], bonus) for path in unread}
    _draw_up_relatives(verdicts, search, commits)
    reasons = {path: verdicts[path][1] for path in sorted(verdicts, key=lambda p: -verdicts[p][0])}
    rest = {path: _rough_reason(search, path, pending) for path in order if path not in reasons}
    return reasons | dict(sorted(rest.items(), key=lambda item: not item[1]))


def _rough_order(
    search: WordSearch,
    sizes: Mapping[str, int],
    pasts: Mapping[str, Past],
    sure: Collection[str],
    pending: Collection[str],
) -> list[str]:
    """By what the first pass knows. Among equals the smallest lead, since more of them fit."""

    def promise(path: str) -> tuple[bool, float, float, int]:
        worth = search.worth_of(search.in_text[path]) / (1 + sizes[path] / 20_000) ** 0.2
        worth += search.path_worth[path] + (pasts[path].likeness if path in pasts else 0)
        worth *= 2 if path in pending else 1
        penalty = _ROLE_PENALTY[role_of(path)]
        return path not in sure, -worth / (1 + penalty / 2.5), penalty, sizes[path]

    return sorted(sizes, key=promise)


def _rough_reason(search: WordSearch, path: str, pending: Collection[str]) -> str:
    if path in pending:
        return "has pending changes"
    if keys := search.in_text[path]:
        return f"mentions {search.describe([max(keys, key=search.worth.__getitem__)])}"
    return f"its path has {search.describe(keys)}" if (keys := search.in_path[path]) else ""


def _shortlist(order: list[str], sizes: Mapping[str, int]) -> list[str]:
    room = _MOST_BYTES_READ
    for count, path in enumerate(order[:_MOST_READ]):
        room -= min(sizes[path], LONGEST_READ)
        if room < 0 and count >= _FEWEST_READ:
            return order[:count]
    return order[:_MOST_READ]


def _weigh(path: str, found: list[Found], pending_bonus: float) -> tuple[float, str]:
    """A file's score, and its weightiest reason."""
    parts = [(_WEIGHTS[clue] * strength, told) for clue, strength, told in found]
    if pending_bonus:
        parts.append((pending_bonus, "has pending changes"))
    named = sum(strength for clue, strength, _ in found if clue is Clue.NAMED)
    penalty = _ROLE_PENALTY[role_of(path)] * (1 - named)
    return sum(points for points, _ in parts) - penalty, max(part for part in parts if part[1])[1]


def _draw_up_relatives(
    verdicts: dict[str, tuple[float, str]], search: WordSearch, commits: list[Commit]
) -> None:
    own = dict(verdicts)
    lowest = min((score for score, _ in own.values()), default=0)
    modules = defaultdict(list)
    for path in search.in_text:
        modules[folded(module_of(path))].append(path)
    for leader in sorted(own, key=lambda path: -own[path][0])[:_LEADERS]:
        for path, pull, tie in _relatives(leader, modules, search, commits):
            score, reason = own.get(path, (lowest, ""))
            gain = pull * (own[leader][0] - score)
            if gain > 0 and score + gain > verdicts.get(path, (lowest, ""))[0]:
                verdicts[path] = score + gain, reason if reason and gain < 1 else f"{tie} {leader}"


def _relatives(
    leader: str, modules: Mapping[str, list[str]], search: WordSearch, commits: list[Commit]
) -> Iterator[tuple[str, float, str]]:
    def with_name(name: str, *roles: FileRole) -> list[str]:
        paths = [path for path in modules.get(folded(name), ()) if role_of(path) in roles]
        paths = [path for path in paths if is_code(path)]
        return paths if len(paths) <= _MOST_NAMESAKES else []

    if role_of(leader) is FileRole.TEST:
        yield from (
            (p, _TEST_PULL, "tested by") for p in with_name(module_of(leader), FileRole.SOURCE)
        )
    else:
        yield from ((p, _TEST_PULL, "tests") for p in with_name(module_of(leader), FileRole.TEST))
    for name in sorted(outline.imports(search.read(leader))):
        paths = with_name(name, FileRole.SOURCE)
        yield from ((path, _IMPORT_PULL / len(paths), "imported by") for path in paths)
    for path, share in changed_with(leader, commits).items():
        if path in search.in_text and role_of(path) in (FileRole.SOURCE, FileRole.TEST):
            yield path, _HISTORY_PULL * share, "often changes with"
