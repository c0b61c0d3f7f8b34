"""Text on its way to the oracle: cut to size, and without secrets."""

import re

from oracle_tui.pack.secret_check.file_names import is_secret
from oracle_tui.pack.secret_check.redaction import redact
from oracle_tui.text import printable

# Far wider than any key: a cut made this far out cannot leave half of one in an excerpt.
KEPT_CHARACTERS = 64_000
WITHHELD = "[withheld: a file of secrets]"

# These name a file of secrets, or seem to, without showing it.
_LOADING = re.compile(r"(?:\bsource|--env-file)[ =]\S+|\b(?:process|meta)\.env\b")
_WORD = re.compile(r"""[^\s'"`;|&<>(),=:*]+""")
_SEARCH_HIT = re.compile(r"^([^\s:]{1,300}):", re.MULTILINE)
_FILE_DIFF = re.compile(r"^(diff --git .* \"?b/(.+?)\"?)$(?:\n(?!diff --git ).*)*", re.MULTILINE)


def excerpt(text: str, width: int) -> str:
    """`text` without secrets, cut to `width`. Secrets go first: half a key is not recognised."""
    clean, _ = redact(printable(clip(text, KEPT_CHARACTERS)), "digest")
    return clip(clean.strip(), width)


def clip(text: str, width: int) -> str:
    """At most `width` characters: the start says what it is, and the end how it turned out."""
    if len(text) <= width:
        return text
    gap = "\n[… cut …]\n"
    head = (width - len(gap)) // 3
    tail = width - len(gap) - head
    return text[:head] + gap + text[len(text) - tail :]


def secret_file_in(command: str) -> str | None:
    """A file of secrets that `command` may print or write. Its passwords follow no format."""
    return next(filter(is_secret, _WORD.findall(_LOADING.sub("", command))), None)


def without_secret_hits(output: str) -> str:
    """`output` without what a search or a diff shows of files of secrets."""
    output = _FILE_DIFF.sub(
        lambda diff: f"{diff[1]}\n{WITHHELD}" if is_secret(diff[2]) else diff[0], output
    )
    if names := [re.escape(name) for name in set(_SEARCH_HIT.findall(output)) if is_secret(name)]:
        # grep follows the name with `:` on a matching line, and with `-` on the lines around it.
        return re.sub(rf"(?m)^({'|'.join(names)})[:-].*", rf"\1: {WITHHELD}", output)
    return output
