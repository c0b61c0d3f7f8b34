"""Finding paths by a few of their letters, for the tree's filter and for `@` in the question."""

from collections.abc import Sequence
from math import inf

_CLOSELY_RANKED = 1000


def find_paths(query: str, paths: Sequence[str]) -> list[str]:
    """The paths that hold the letters of each word in order, the likeliest first."""
    from rapidfuzz import process
    from rapidfuzz.distance import LCSseq

    words, found = query.lower().split(), list(paths)
    for word in words:
        matches = process.extract_iter(
            word, found, scorer=LCSseq.similarity, processor=str.lower, score_cutoff=len(word)
        )
        found = [path for path, _, _ in matches]

    found.sort(key=lambda path: (-sum(word in path.lower() for word in words), len(path)))
    best = found[:_CLOSELY_RANKED]
    best.sort(key=lambda path: sum(_scatter(word, path.lower()) for word in words))
    return best + found[_CLOSELY_RANKED:]


def _scatter(word: str, path: str) -> float:
    """How badly a word fits. It fits best in one piece, at the start of the file's name."""
    return min(_pieces(word, path.rpartition("/")[2]), _pieces(word, path) + 0.25)


def _pieces(word: str, text: str) -> float:
    """Into how many runs `word` falls in `text`. One that starts inside a word counts more."""
    position, cost = 0, 0.0
    while word:
        starts = (word[:length] for length in range(len(word), 0, -1))
        if not (piece := next((it for it in starts if it in text[position:]), "")):
            return inf
        position = text.index(piece, position)
        cost += 2 if text[position - 1 : position].isalnum() else 1
        position, word = position + len(piece), word.removeprefix(piece)
    return cost
