"""Reading a question for what can be looked up in files."""

import re
from collections import Counter
from math import log

from Stemmer import Stemmer

_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_MOST_TERMS = 150


class Question:
    def __init__(self, text: str) -> None:
        self.text = text
        stem = Stemmer("english").stemWord
        counts = Counter(stem(part.lower()) for part in _PART.findall(text) if len(part) > 2)
        self.terms = {term: 1 + log(count) for term, count in counts.most_common(_MOST_TERMS)}
        """The stems of its words, with their weights."""
        self.paths = {word.strip("./") for word in re.findall(r"[\w./-]+", text)}
