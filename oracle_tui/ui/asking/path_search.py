"""Finding paths by a few of their letters, for the tree's filter and for `@` in the question."""

from collections.abc import Sequence

_CLOSELY_RANKED = 300


def find_paths(query: str, paths: Sequence[str]) -> list[str]:
    """The paths that hold the letters of each word in order, the likeliest first."""
    from rapidfuzz import fuzz, process
    from rapidfuzz.distance import LCSseq

    words, found = query.lower().split(), list(paths)
    for word in words:
        matches = process.extract_iter(
            word, found, scorer=LCSseq.similarity, processor=str.lower, score_cutoff=len(word)
        )
        found = [path for path, _, _ in matches]

    def whole_words(path: str) -> int:
        """A word counts most at the start of the file's name, and least among its folders."""
        path = path.lower()
        name = path.rpartition("/")[2]
        return -sum((word in path) + (word in name) + name.startswith(word) for word in words)

    def closeness(path: str) -> float:
        name = path.rpartition("/")[2].lower()
        return -sum(fuzz.partial_ratio(word, name) for word in words)

    found.sort(key=lambda path: (whole_words(path), len(path)))
    best = sorted(found[:_CLOSELY_RANKED], key=lambda path: (whole_words(path), closeness(path)))
    return best + found[_CLOSELY_RANKED:]
