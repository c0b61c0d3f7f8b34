"""Measuring the ties between a question and the files that are worth a close reading."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from itertools import chain, pairwise
from math import log, sqrt

from oracle_tui.pack.ranking import outline
from oracle_tui.pack.ranking.commits import Past
from oracle_tui.pack.ranking.paths import FileRole, Mentions, folded, module_of, role_of
from oracle_tui.pack.ranking.query import Query, parts_of
from oracle_tui.pack.ranking.search import Key, WordSearch
from oracle_tui.text import one_line

_PASSAGE = 500
_LONGEST_NAME = 30
# BM25's two constants: how soon repeats stop counting, and how much a file's length weighs.
_SATURATION = 2.5
_LENGTH_SHARE = 0.8


class Clue(Enum):
    PROSE = auto()
    """BM25 of the terms in the question's sentences."""
    TITLE = auto()
    NAMES = auto()
    RAREST = auto()
    PASSAGE = auto()
    """The most of the question that stands together in a few lines."""
    QUOTED = auto()
    DEFINED_NAME = auto()
    DEFINED_TERMS = auto()
    PATH_TERMS = auto()
    MODULE = auto()
    MODULE_TERMS = auto()
    NAMED = auto()
    FRAME = auto()
    COMMIT = auto()
    RECENT = auto()


Found = tuple[Clue, float, str]
"""A clue, its strength, and how to tell a user of it."""

# These have no natural scale, so the strongest file's counts as 1.
_RELATIVE = {
    *(Clue.PROSE, Clue.TITLE, Clue.NAMES, Clue.RAREST, Clue.PASSAGE, Clue.QUOTED),
    *(Clue.DEFINED_TERMS, Clue.PATH_TERMS, Clue.COMMIT),
}


@dataclass(frozen=True)
class Reading:
    """What a close reading found in one file."""

    length: int
    counts: Counter[Key]
    """In how many passages each term and name occurs."""
    best_worth: float
    phrases: set[tuple[bytes, bytes, bytes]]
    """The question's phrases in and around the best passage."""
    definitions: set[bytes]


class Clues:
    def __init__(
        self, question: Query, search: WordSearch, mentions: Mentions, pasts: Mapping[str, Past]
    ) -> None:
        self._question = question
        self._search = search
        self._mentions = mentions
        self._pasts = pasts

    def measure(self, paths: list[str]) -> dict[str, list[Found]]:
        readings = {path: self._read(path) for path in paths}
        found = defaultdict(list)
        for path, clue in chain(
            self._in_text(readings),
            self._in_definitions(readings),
            self._in_paths(paths),
            self._in_history(paths),
        ):
            if clue[1] > 0:
                found[path].append(clue)
        scale: dict[Clue, float] = {}
        for kind, strength, _ in chain.from_iterable(found.values()):
            scale[kind] = max(scale.get(kind, 0), strength) if kind in _RELATIVE else 1
        return {
            path: [(kind, strength / scale[kind], told) for kind, strength, told in found[path]]
            for path in paths
        }

    def _read(self, path: str) -> Reading:
        # A module seldom spells its own name, though the files that import it do.
        text = b"%b\n%b" % (os.fsencode(module_of(path)), self._search.read(path))
        starts = range(0, len(text), _PASSAGE)
        passages = [self._search.keys_in(text[at : at + _PASSAGE + _LONGEST_NAME]) for at in starts]
        worths = map(self._search.worth_of, passages)
        best_worth, best = max(zip(worths, starts, strict=True), default=(0, 0))
        around = text[max(0, best - _PASSAGE) : best + 2 * _PASSAGE]
        return Reading(
            len(text),
            Counter(chain.from_iterable(passages)),
            best_worth,
            outline.phrases_in(around) & self._question.phrases,
            set() if role_of(path) is FileRole.OTHER else outline.definitions(text),
        )

    def _in_text(self, readings: Mapping[str, Reading]) -> Iterator[tuple[str, Found]]:
        question, rarity, worth = self._question, self._search.rarity, self._search.worth
        weights: dict[Clue, Mapping[Key, float]] = {
            Clue.PROSE: {term: rarity.get(term, 0) * n for term, n in question.in_prose.items()},
            Clue.TITLE: {term: rarity.get(term, 0) for term in question.title_terms},
            Clue.NAMES: {name: worth[name] for name in question.names},
        }
        usual_length = 1 + sum(reading.length for reading in readings.values()) / len(readings)
        quoting = Counter(chain.from_iterable(reading.phrases for reading in readings.values()))
        for path, reading in readings.items():
            if not reading.counts:
                continue
            half = _SATURATION * (1 + _LENGTH_SHARE * (reading.length / usual_length - 1))
            shares = {key: count / (count + half) for key, count in reading.counts.items()}
            told = self._search.describe(sorted(shares, key=lambda key: -shares[key] * worth[key]))
            told = f"mentions {told}"
            for clue, weight in weights.items():
                yield path, (clue, sum(weight.get(key, 0) * shares[key] for key in shares), told)
            yield path, (Clue.RAREST, max(worth[key] * rarity[key] for key in shares), told)
            yield path, (Clue.PASSAGE, reading.best_worth, told)
            yield path, (Clue.QUOTED, sum(1 / quoting[phrase] for phrase in reading.phrases), told)

    def _in_definitions(self, readings: Mapping[str, Reading]) -> Iterator[tuple[str, Found]]:
        question = self._question
        as_code = re.findall(r"(?<=`)\w+|\b\w++(?=[(`])", question.text, re.ASCII)
        asked = question.names.keys() | map(str.encode, as_code)
        defined = {path: reading.definitions & asked for path, reading in readings.items()}
        definers = Counter(chain.from_iterable(defined.values()))
        in_title = set(outline.words_in(question.title.encode(errors="replace")))
        for path, reading in readings.items():
            if defined[path]:
                strength, name = max(
                    ((1 if name in in_title else 0.4) / definers[name], name)
                    for name in defined[path]
                )
                yield path, (Clue.DEFINED_NAME, strength, f"defines {name.decode()}")
            counts = Counter(chain.from_iterable(map(self._search.keys_in, reading.definitions)))
            half = 0.5 + len(reading.definitions) / 40
            strength = sum(self._search.worth[key] * n / (n + half) for key, n in counts.items())
            yield path, (Clue.DEFINED_TERMS, strength, "")

    def _in_paths(self, paths: list[str]) -> Iterator[tuple[str, Found]]:
        words = re.findall(r"[\w-]+", self._question.text)
        pairs = [one + other for one, other in pairwise(words)]
        triples = map("".join, zip(pairs, words[2:], strict=False))
        spelled = set(map(folded, chain(words, pairs, triples)))
        sources = {path for path in paths if role_of(path) is FileRole.SOURCE}
        namesakes = Counter(folded(module_of(path)) for path in sources)
        frames = [path for path in self._mentions.frames if path in sources]
        for path in paths:
            module = module_of(path)
            if len(module) > 1 and folded(module) in spelled:
                share = 1 / sqrt(namesakes[folded(module)] or 1)
                yield path, (Clue.MODULE, share, f"the question names {module}")
            terms = [key for key in self._search.keys_in(os.fsencode(module)) if type(key) is str]
            covered = min(1, len(terms) / (len(parts_of(module)) or 1))
            yield path, (Clue.MODULE_TERMS, covered, "")
            told = f"its path has {self._search.describe(self._search.in_path[path])}"
            yield path, (Clue.PATH_TERMS, self._search.path_worth[path], told)
            yield path, (Clue.NAMED, self._mentions.named.get(path, 0), "named in the question")
            if path in frames:
                yield path, (Clue.FRAME, 1 / (1 + frames.index(path)), "in the stack trace")

    def _in_history(self, paths: list[str]) -> Iterator[tuple[str, Found]]:
        for path in filter(self._pasts.__contains__, paths):
            past = self._pasts[path]
            told = f'changed by "{one_line(past.subject.decode(errors="replace"), 50)}"'
            yield path, (Clue.COMMIT, past.likeness, told)
            yield path, (Clue.RECENT, log(1 + past.activity), "")
