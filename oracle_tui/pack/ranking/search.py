"""One pass over every file, to find which of a question's terms and names each one holds."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from math import log
from pathlib import Path

import re2

from oracle_tui.pack.ranking.query import Query

LONGEST_READ = 1024 * 1024
_MOST_BYTES = 256 * 1024 * 1024
_AUTOMATON_BYTES = 64 * 1024 * 1024
_THREADS = 2
_KEYS_DESCRIBED = 3

Key = str | bytes
"""A term or a name of the question."""


class WordSearch:
    def __init__(self, project: Path, sizes: Mapping[str, int], question: Query) -> None:
        self._root = f"{project}/"
        self._sizes = sizes
        weights: dict[Key, float] = dict(chain(question.terms.items(), question.names.items()))
        self._keys = list(weights)
        self._spellings = question.spellings
        self._patterns = _compile(question)
        self._share = _fair_share(sorted(sizes.values()))
        with ThreadPoolExecutor(_THREADS) as pool:
            shares = [list(sizes)[start::_THREADS] for start in range(_THREADS)]
            self.in_text = dict(chain.from_iterable(pool.map(self._search, shares)))
        self.rarity = dict.fromkeys(self._keys, log(len(sizes) + 1)) | _rarity(self.in_text)
        self.worth = {key: weight * self.rarity[key] for key, weight in weights.items()}
        self.in_path = {path: self.keys_in(os.fsencode(path)) for path in sizes}
        worth = {key: weights[key] * rarity for key, rarity in _rarity(self.in_path).items()}
        self.path_worth = {path: sum(map(worth.__getitem__, self.in_path[path])) for path in sizes}

    def worth_of(self, keys: Iterable[Key]) -> float:
        return sum(map(self.worth.__getitem__, keys))

    def keys_in(self, text: bytes) -> list[Key]:
        return [self._keys[index] for index in self._patterns.Match(text) or ()]

    def describe(self, keys: list[Key]) -> str:
        """The first few, as the question spells them."""
        first = keys[:_KEYS_DESCRIBED]
        words = (self._spellings[key] if isinstance(key, str) else key.decode() for key in first)
        return ", ".join(dict.fromkeys(words))

    def read(self, path: str, most: int = LONGEST_READ) -> bytes:
        """The start of a text file. Nothing for a link, a binary file or one that is gone."""
        try:
            descriptor = os.open(self._root + path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
            try:
                text = os.read(descriptor, min(self._sizes[path], most))
            finally:
                os.close(descriptor)
        except OSError:
            return b""
        return b"" if b"\0" in text else text

    def _search(self, paths: list[str]) -> list[tuple[str, list[Key]]]:
        return [(path, self.keys_in(self.read(path, self._share))) for path in paths]


def _rarity(found: Mapping[str, list[Key]]) -> dict[Key, float]:
    """The inverse document frequency of each key that was found."""
    spread = Counter(chain.from_iterable(found.values()))
    return {key: log((len(found) + 1) / (count + 0.5)) for key, count in spread.items()}


def _compile(question: Query) -> "re2.Set":
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.max_mem = _AUTOMATON_BYTES
    patterns = re2.Set.SearchSet(options)
    for start in map(question.prefix, question.terms):
        patterns.Add(f"(?:^|[^A-Za-z])(?:{start}|{start.upper()})|{start.title()}".encode())
    for name in question.names:
        patterns.Add(rb"\b%b\b" % name if name.isascii() else name)
    patterns.Compile()
    return patterns


def _fair_share(sizes: list[int]) -> int:
    """How much of each file to search, so that a huge project takes a bounded time."""
    left = _MOST_BYTES
    for done, size in enumerate(sizes):
        if (share := left // (len(sizes) - done)) < min(size, LONGEST_READ):
            return share
        left -= min(size, LONGEST_READ)
    return LONGEST_READ
