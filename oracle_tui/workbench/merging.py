"""Two versions of a text: how they differ, and how they combine."""

import subprocess
import tempfile
import unicodedata
from difflib import unified_diff
from pathlib import Path


def diff(old: str, new: str) -> str:
    """The changed lines with a little context, without file headers."""
    lines = unified_diff(_lines(old), _lines(new), n=2, lineterm="")
    return "\n".join(map(_visible, list(lines)[2:]))


def merge(base: str, mine: str, theirs: str) -> tuple[str, bool]:
    """Both edits of `base`, and whether they fit; where they clash, markers set them apart."""
    if theirs in (base, mine):
        return mine, True
    with tempfile.TemporaryDirectory() as folder:
        versions = {"yours": mine, "base": base, "on disk": theirs}
        for label, text in versions.items():
            Path(folder, label).write_bytes(text.encode())
        command = ["git", "merge-file", "--stdout", *versions]
        done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    # The status counts the clashes, up to 127; more means that git could not merge at all.
    if not 0 <= done.returncode <= 127:
        return f"<<<<<<< yours\n{mine}\n=======\n{theirs}\n>>>>>>> on disk\n", False
    return done.stdout.decode(), done.returncode == 0


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _visible(line: str) -> str:
    """Characters that a terminal would hide are spelled out, since a model would read them."""
    if line.isprintable():
        return line
    return "".join(
        ascii(char)[1:-1] if char != "\t" and unicodedata.category(char) in ("Cc", "Cf") else char
        for char in line
    )
