"""Text for people: decoded, made safe for a terminal, with sizes and times in few characters."""

import re
from datetime import UTC, datetime

BOM = "\ufeff"
"""Never part of a text. Reading drops it, and only an edit of a file that had it puts it back."""
ENCODING = "utf-8-sig"
"""For reading any file that a person or an editor may have saved."""

ESCAPE_SEQUENCE = (
    r"\x1b\[[0-?]*[ -/]*[@-~]"  # colours and cursor moves
    r"|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)"  # titles, links and the clipboard
    r"|\x1b[()][0-~]"  # character sets: `tput sgr0` chooses one as it ends a colour
)
_TERMINAL_CONTROLS = re.compile(
    rf"{ESCAPE_SEQUENCE}"
    r"|\r(?!\n)|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]"
    r"|[\u202a-\u202e\u2066-\u2069]"  # changes of direction, which reorder the rest of the row
)
_SURROGATE = re.compile(r"[\ud800-\udfff]")


def decoded(content: bytes, errors: str = "replace") -> str:
    return content.decode(ENCODING, errors)


def normalized(text: str) -> str:
    """`text` with no BOM, and with LF for every kind of line end."""
    return text.removeprefix(BOM).replace("\r\n", "\n").replace("\r", "\n")


def printable(text: str) -> str:
    """`text` without anything that a terminal would obey. Use it on all outside text."""
    return _TERMINAL_CONTROLS.sub("", text)


def without_surrogates(text: str) -> str:
    """A model can write half of a surrogate pair, which UTF-8 cannot hold. It becomes U+FFFD."""
    return _SURROGATE.sub("\ufffd", text)


def spelled_out(text: str) -> str:
    """`text` with its invisible characters as escapes, for a person who is to approve it."""
    return re.sub(r"[^\t\n -~]", lambda c: c[0] if c[0].isprintable() else ascii(c[0])[1:-1], text)


def fenced(text: str, language: str = "") -> str:
    """`text` as a Markdown code block that nothing in it can close."""
    fence = "`" * (max(map(len, re.findall("```+", text)), default=2) + 1)
    return f"{fence}{language}\n{text}\n{fence}"


def one_line(text: str, width: int = 80) -> str:
    """The start of `text` as a single printable line."""
    start = text.lstrip()[: width * 8]  # Room for spaces and escapes, without reading it all.
    line = " ".join(printable(start).split())
    return line if len(line) <= width else f"{line[: width - 1].rstrip()}…"


def count(number: int, noun: str) -> str:
    """`1 file`, `2,000 files`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def size(byte_count: float) -> str:
    """`12 B`, `1.9 MiB`."""
    for unit in ("B", "KiB", "MiB"):
        if byte_count < 1024:
            return f"{byte_count:.1f}".removesuffix(".0") + f" {unit}"
        byte_count /= 1024
    return f"{byte_count:.1f} GiB"


def rounded(number: int) -> str:
    """`950`, `1.2k`, `48k`, `3.1M`."""
    if number < 1000:
        return str(number)
    value, unit = (number / 1000, "k") if number < 999_500 else (number / 1e6, "M")
    return f"{value:.{int(value < 9.95)}f}".removesuffix(".0") + unit


def duration(seconds: float) -> str:
    """`42s`, `14m`, `3h`, `2d`."""
    for unit, length in (("d", 86400), ("h", 3600), ("m", 60)):
        if seconds >= length:
            return f"{int(seconds // length)}{unit}"
    return f"{max(0, int(seconds))}s"


def time_since(moment: datetime) -> str:
    return duration((now() - moment).total_seconds())


def dollars(amount: float) -> str:
    """`$1.25`, and `$0.015` or `$0.0042` where cents would be too coarse."""
    return re.sub("0{1,2}$", "", f"${amount:.4f}") if amount < 0.1 else f"${amount:.2f}"


def now() -> datetime:
    return datetime.now(UTC)
