"""A project's latest commits: what they say, and which files they changed together."""

import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from math import sqrt
from pathlib import Path
from typing import NamedTuple

from oracle_tui.errors import OracleError
from oracle_tui.pack.git import repository
from oracle_tui.pack.ranking.search import WordSearch

_COMMITS = 500
_MOST_FILES = 20
"""A commit that changes more is a sweep, which says nothing of any one file."""


class Commit(NamedTuple):
    subject: bytes
    paths: list[str]


@dataclass
class Past:
    """What the latest commits say of one file."""

    likeness: float = 0
    subject: bytes = b""
    """Of its commit that is most like the question."""
    activity: float = 0
    """How often it changed, with recent commits counting most."""


def latest_commits(project: Path) -> list[Commit]:
    """The newest first. There are none without a repository, or in one that lacks its trees."""
    listing = b""
    if (project / ".git").exists():
        with suppress(OracleError):
            options = ("--no-merges", "--no-renames", "--name-only", "--format=%x01%s", "-z")
            listing = repository(project).output("log", f"-{_COMMITS}", *options, "--")
    entries = (entry.partition(b"\0") for entry in listing.split(b"\1"))
    commits = (
        Commit(subject, os.fsdecode(names).removeprefix("\n").split("\0")[:-1])
        for subject, _, names in entries
    )
    return [commit for commit in commits if 0 < len(commit.paths) <= _MOST_FILES]


def pasts_of(commits: Iterable[Commit], search: WordSearch) -> dict[str, Past]:
    pasts: dict[str, Past] = defaultdict(Past)
    for age, commit in enumerate(commits):
        likeness = search.worth_of(search.keys_in(commit.subject)) / len(commit.paths) ** 0.3
        for past in map(pasts.__getitem__, commit.paths):
            past.activity += 1 / (1 + age / 20) / sqrt(len(commit.paths))
            if likeness > past.likeness:
                past.likeness, past.subject = likeness, commit.subject
    return dict(pasts)


def changed_with(path: str, commits: Iterable[Commit]) -> dict[str, float]:
    """For each other file, in about what share of this one's commits it changed too."""
    own = [commit for commit in commits if path in commit.paths]
    shares: dict[str, float] = defaultdict(float)
    for commit in own:
        for other in commit.paths:
            shares[other] += 1 / (len(own) + 2)  # One commit in common proves little.
    shares.pop(path, None)
    return shares
