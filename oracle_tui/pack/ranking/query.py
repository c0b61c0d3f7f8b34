"""Reading a question for what can be looked up in files: terms, names and phrases."""

import re
from collections import Counter
from math import log
from os.path import commonprefix
from typing import AnyStr

from Stemmer import Stemmer

from oracle_tui.pack.ranking.outline import phrases_in, words_in

_LONGEST_QUESTION = 60_000
_MOST_TERMS = 120
_MOST_NAMES = 60
_LONGEST_TITLE = 200
_LONGEST_WORD = 80
_TITLE_WEIGHT = 2.0

_PART = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]{2,}")
_COMPOUND = re.compile(rb"[A-Za-z]_+[A-Za-z]|[a-z][A-Z]|[A-Z]{2}[a-z]|[A-Za-z]{2}\d")
# Chinese and Japanese have no spaces, so every two characters in a row count as a word.
_NOT_ENGLISH = re.compile(r"(?=([\u3040-\u9fff]{2}))|\b((?=\w*[^\0-\x7f])[^\W\u3040-\u9fff]{3,})")
_PLAIN_WORD = re.compile(r"(?<!\S)[A-Za-z]+[,.?]?(?!\S)")
_TEMPLATE = re.compile(r"<!--.{0,1000}?-->|^[ \t]*[-*] \[[ xX]\].*?$", re.DOTALL | re.MULTILINE)
_ABOUT_CHANGES = re.compile(
    r"(?i)^\W*(?:please )?review\b|\b(?:my|these|this|pending|uncommitted|staged) "
    r"(?:\w+ )?(?:changes?|edits|diff|patch|branch)\b"
)
_SMALL_WORDS = frozenset(
    """
    about after also am an and any are as at be because been before being but by can could did do
    does doesn don for from had has have he here how if in into is isn it its just like me my no
    not of on one only or our out please seems should so some such than thanks that the their them
    then there these they this those to too up us ve very was we were what when where which while
    who why will with would you your
    """.split()  # noqa: SIM905
)


class Query:
    def __init__(self, text: str) -> None:
        if len(text) > _LONGEST_QUESTION:  # A pasted log says most at its two ends.
            text = f"{text[: _LONGEST_QUESTION // 2]}\n{text[-_LONGEST_QUESTION // 2 :]}"
        self.text = _TEMPLATE.sub("", text).strip()
        self.title = self.text.partition("\n")[0][:_LONGEST_TITLE]
        self.is_about_changes = _ABOUT_CHANGES.search(self.title) is not None
        stemmer = Stemmer("english")  # One is not safe to share between threads.
        words, title_words = (
            [word for word in words_in(part.encode(errors="replace")) if len(word) <= _LONGEST_WORD]
            for part in (self.text, self.title)
        )
        self.words = _weights(Counter(words), set(title_words))
        """Every word as it is spelled, with its weight."""
        self.spellings: dict[str, str] = {}
        """How the question first spells each term."""
        counts: Counter[str] = Counter()
        for part in parts_of(b" ".join(words).decode()):
            if part not in _SMALL_WORDS:
                self.spellings.setdefault(term := stemmer.stemWord(part), part)
                counts[term] += 1
        self.title_terms = set(stemmer.stemWords(parts_of(self.title)))
        self.terms = _heaviest(_weights(counts, self.title_terms), _MOST_TERMS)
        """The stems of the words and of their parts, as `pars` and `url` in `parseURL`."""
        names = {word: weight for word, weight in self.words.items() if _COMPOUND.search(word)}
        names |= {"".join(word).encode(): 1.0 for word in _NOT_ENGLISH.findall(self.text)}
        self.names = _heaviest(names, _MOST_NAMES)
        """What is looked for letter by letter: identifiers, and words that are not English."""
        self.phrases = phrases_in(self.text.encode(errors="replace"))
        sentences = " ".join([self.title, *filter(_is_prose, self.text.splitlines())])
        stems = stemmer.stemWords(parts_of(sentences))
        self.in_prose = {term: 1 + log(count) for term, count in Counter(stems).items()}
        """The terms of its sentences, which a long log or listing would otherwise drown."""

    def prefix(self, term: str) -> str:
        """How every form of a term begins: `librar` for the stem `librari`."""
        return commonprefix([term, self.spellings[term]])  # noqa: RUF071 (words, not paths)


def parts_of(name: str) -> list[str]:
    """`parse` and `url` for `parseURL`."""
    return [part.lower() for part in _PART.findall(name)]


def _is_prose(line: str) -> bool:
    return len(_PLAIN_WORD.findall(line)) >= max(3, 0.6 * len(line.split()))


def _weights(counts: Counter[AnyStr], in_title: set[AnyStr]) -> dict[AnyStr, float]:
    return {
        word: 1 + log(count) / 2 + _TITLE_WEIGHT * (word in in_title)
        for word, count in counts.items()
    }


def _heaviest(weights: dict[AnyStr, float], most: int) -> dict[AnyStr, float]:
    return dict(sorted(weights.items(), key=lambda item: -item[1])[:most])
