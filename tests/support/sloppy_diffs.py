"""Damaging a real `git diff` as models do, and editing a file as its author might since."""

import re
from dataclasses import dataclass, field
from hashlib import sha256

from oracle_tui.pack.manifest import PackedFile

DAMAGES = (
    *("wrong numbers", "wrong counts", "no numbers", "no a/ and b/", "no git header"),
    *("no context prefixes", "trimmed context", "no trailing spaces"),
)


@dataclass
class TrueHunk:
    start: int
    """The index of its first old line."""
    heading: str
    lines: list[str] = field(default_factory=list)

    def old_indexes(self, mark):
        old = [line for line in self.lines if line[0] in " -"]
        return [self.start + index for index, line in enumerate(old) if line[0] == mark]


def packed(files):
    """What a pack records of some files."""
    return [PackedFile(path, len(data), sha256(data).hexdigest()) for path, data in files.items()]


def split_diff(diff):
    """One file's header lines and hunks."""
    header, hunks = [], []
    for line in diff.split("\n")[:-1]:
        if numbers := re.match(r"@@ -(\d+)(,0)?.*? @@(.*)", line):
            hunks.append(TrueHunk(int(numbers[1]) - (not numbers[2]), numbers[3]))
        else:
            (hunks[-1].lines if hunks else header).append(line)
    return header, hunks


def damaged(diff, damages, random):
    header, hunks = split_diff(diff)
    if "no git header" in damages and hunks and not any("mode 100755" in line for line in header):
        header = header[-2:]
    if "no a/ and b/" in damages:
        header = [re.sub(r'(?<= )("?)[ab]/', r"\1", line) for line in header]
    lines = header + [line for hunk in hunks for line in _damaged_hunk(hunk, damages, random)]
    return "\n".join(lines) + "\n"


def _damaged_hunk(hunk, damages, random):
    lines, start = hunk.lines.copy(), hunk.start + 1
    if "trimmed context" in damages:
        above, below = random.randint(1, 3), random.randint(1, 3)
        while all(line[0] == " " for line in lines[: above + 1]):
            lines, start = lines[1:], start + 1
        while all(line[0] == " " for line in lines[-below - 1 :]):
            lines.pop()
    old, new = (sum(line[0] in marks for line in lines) for marks in (" -", " +"))
    start -= not old
    if "wrong numbers" in damages and old:
        start = max(1, start + random.randint(-40, 40))
    if "wrong counts" in damages:
        old, new = (max(1, count + random.randint(-3, 3)) for count in (old, new))
    if "no context prefixes" in damages:
        lines = [line.removeprefix(" ") for line in lines]
    if "no trailing spaces" in damages:
        if hunk.old_indexes(" ") and all(line.endswith("\r") for line in lines):
            lines = [line.removesuffix("\r") for line in lines]
        lines = [line if line[:1] == "+" else re.sub(r"[ \t]+(?=\r?$)", "", line) for line in lines]
    heading = "" if "no git header" in damages else hunk.heading
    numbers = "..." if "no numbers" in damages else f"-{start},{old} +{start},{new}"
    return [f"@@ {numbers} @@{heading}", *lines]


def misquoted(diff, random):
    """With a line of context reworded, or the blank line between two others left out."""
    lines = diff.split("\n")
    if not (context := [n for n, line in enumerate(lines) if re.match(r" \s*\w", line)]):
        return diff
    index = random.choice(context)
    if index + 2 in context and lines[index + 1] == " ":
        del lines[index + 1]
    else:
        lines[index] = re.sub(r"\w+", r"\g<0>_as_remembered", lines[index], count=1)
    return "\n".join(lines)


def search_replace(path, diff):
    """Each hunk as a SEARCH/REPLACE block."""

    def side(hunk, marks):
        return "".join(f"{line[1:]}\n" for line in hunk.lines if line[0] in marks)

    return "".join(
        f"{path}\n```\n<<<<<<< SEARCH\n{side(hunk, ' -')}=======\n{side(hunk, ' +')}"
        ">>>>>>> REPLACE\n```\n\n"
        for hunk in split_diff(diff)[1]
    )


def partly_patched(content, diff, random):
    """A file in which about half of the diff's hunks have been made already."""
    return _patched(_lines(content), [h for h in split_diff(diff)[1] if random.random() < 0.5])


def edited_since(content, diff, random):
    """A file after later edits that do not clash, and what it is with the diff applied too."""
    lines, hunks = _lines(content), split_diff(diff)[1]
    quoted = {index for hunk in hunks for mark in " -" for index in hunk.old_indexes(mark)}
    free = [index for index in range(len(lines)) if index not in quoted]
    for index in random.sample(free, min(3, len(free))):
        lines[index] = b"# written since\n" * random.randint(1, 12) + lines[index]
    hunk = random.choice(hunks)
    if random.random() < 0.3 and all(line[0] == " " for line in hunk.lines[:3]):
        lines[hunk.start] = b"# the outermost line of context, reworded\n"
    return b"".join(lines), _patched(lines, hunks)


def clashing(content, diff, random):
    """A file in which a line that the diff removes has been rewritten, if there is one."""
    lines = content.split(b"\n")
    removed = [index for hunk in split_diff(diff)[1] for index in hunk.old_indexes("-")]
    if not (removed := [index for index in removed if lines[index].strip()]):
        return None
    lines[random.choice(removed)] = b"# rewritten since"
    return b"\n".join(lines)


def _lines(content):
    return re.findall(rb"[^\n]*\n|[^\n]+", content)


def _patched(lines, hunks):
    result, position = [], 0
    for hunk in hunks:
        result += lines[position : hunk.start]
        position, previous = hunk.start, ""
        for line in hunk.lines:
            if line[0] == " ":
                result.append(lines[position])
            elif line[0] == "+":
                result.append(line[1:].encode(errors="surrogateescape") + b"\n")
            elif line[0] == "\\" and previous == "+":
                result[-1] = result[-1][:-1]
            position, previous = position + (line[0] in " -"), line[0]
    return b"".join(result + lines[position:])
