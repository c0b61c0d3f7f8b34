"""Which lines a file had more than once: what `apply` must know of a version that git lacks."""

from collections import Counter
from collections.abc import Iterable
from zlib import crc32


def repeated_lines(content: bytes) -> list[int]:
    """Their checksums, so that no source outlives the pack."""
    counts = Counter(map(bytes.strip, content.split(b"\n")))
    return [crc32(line) for line, times in counts.items() if times > 1]


def were_all_repeated(lines: Iterable[str], repeated: Iterable[int]) -> bool:
    encoded = (line.encode(errors="surrogateescape").strip() for line in lines)
    return {crc32(line) for line in encoded if line}.issubset(repeated)
