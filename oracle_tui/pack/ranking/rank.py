"""Putting a project's files in order of how much they matter to a question."""

import posixpath
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from math import log

import re2

from oracle_tui.pack.contents import opened
from oracle_tui.pack.plan import Plan
from oracle_tui.pack.ranking.question import Question
from oracle_tui.pack.screening import PlannedFile
from oracle_tui.pack.tokens import count_tokens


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
        return count_tokens(_read(self._plan, self._file))


def rank_files(plan: Plan, question: str) -> list[RankedFile]:
    """Every file of `plan`, the best first."""
    asked = Question(question)
    terms = list(asked.terms)
    patterns = re2.Set.SearchSet()
    for term in terms:
        patterns.Add(f"(?i){term}".encode())
    patterns.Compile()
    found = {file.path: patterns.Match(_read(plan, file)) or [] for file in plan.files}
    spread = Counter(index for indexes in found.values() for index in indexes)
    worth = {i: asked.terms[terms[i]] * log(1 + len(found) / n) for i, n in spread.items()}
    changed = set(plan.changed)

    def judge(file: PlannedFile) -> tuple[float, RankedFile]:
        best = sorted(found[file.path], key=worth.__getitem__, reverse=True)
        score = sum(worth[i] * (3 if terms[i] in file.path.lower() else 1) for i in best)
        score /= log(file.bytes + 1000)
        reason = f"mentions {', '.join(terms[i] for i in best[:3])}" if best else ""
        if file.path in changed:
            score, reason = score * 2, "has pending changes"
        if {file.path, posixpath.basename(file.path)} & asked.paths:
            score, reason = score + 1000, "named in the question"
        return score, RankedFile(file.path, reason, plan, file)

    return [file for _, file in sorted(map(judge, plan.files), key=lambda pair: -pair[0])]


def _read(plan: Plan, file: PlannedFile) -> bytes:
    with opened(plan, file) as (_, chunks):
        return b"".join(chunks)
