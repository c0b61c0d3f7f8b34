"""Real models' answers, applied to the files that they were written for: by us, and by aider.

python -m benchmarks.real_answers CORPUS [--aider PYTHON] [--verbose]

CORPUS is xz-packed JSON lines of `{id, answer, files}`, with `committed` where the author's next
commit holds the result. Edits are counted and judged here by their text alone, so that both tools
are scored alike and an edit that a tool never noticed still counts against it.
"""

import argparse
import json
import lzma
import re
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import report
from oracle_tui.answers.checks import damage
from oracle_tui.answers.overlay import Overlay
from oracle_tui.answers.parsing.sources import patches_in
from oracle_tui.answers.patcher import Decisions
from oracle_tui.answers.proposal import propose
from oracle_tui.answers.sent_versions import SentPack, SentVersions
from tests.support.repos import write_files
from tests.support.sloppy_diffs import packed

SEARCH = re.compile(
    r"(?ms)^<{7} (?:SEARCH|ORIGINAL|HEAD)\n(.*?)^=======\n(.*?)^>{7} (?:REPLACE|UPDATED|updated)"
)
DIFF_BLOCK = re.compile(r"(?ms)^(`{3,})(?:diff|patch)\n(.*?)^\1$|\A(diff --git .*|\*\*\* Begin.*)")
HEADER = re.compile(r"(?m)^(?:@@|diff --git |--- \S|\+\+\+ |\*\*\* ).*\n")
HERE_DOCUMENT = re.compile(r"(?ms)^cat [^\n]*?<<-? *['\"]?(\w+)[^\n]*\n(.*?)^\1$")
WHOLE_FILE = re.compile(r"(?ms)^[\w./-]+\.\w+\n(`{3,})\w*\n(?!<<<<)(.*?)^\1$")


class LineEdit(NamedTuple):
    kind: str
    context: list[str]
    removed: list[str]
    added: list[str]


def worded(text):
    return [" ".join(line.split()) for line in text.split("\n") if re.search(r"\w", line)]


def edits_in(answer):
    for old, new in SEARCH.findall(answer):
        old, new = Counter(worded(old)), Counter(worded(new))
        yield LineEdit("SEARCH/REPLACE", list(old & new), list(old - new), list(new - old))
    if SEARCH.search(answer):
        return
    for _, block, bare in DIFF_BLOCK.findall(answer):
        for hunk in HEADER.split(block or bare):
            sides = ("\n".join(re.findall(rf"(?m)^{mark}(.*)", hunk)) for mark in (" ", "-", r"\+"))
            context, old, new = (Counter(worded(side)) for side in sides)
            yield LineEdit("diff", list(context), list(old - new), list(new - old))
    for _, text in HERE_DOCUMENT.findall(answer) or WHOLE_FILE.findall(answer):
        yield LineEdit("whole file", [], [], worded(text))


def lines_of(files):
    return {path: Counter(worded(text)) for path, text in files.items() if text is not None}


def quotes_real_lines(edit, before):
    """Whether one file has all that it removes or, for an insertion, some of its context."""
    holders = (set(edit.added) <= set(lines) for lines in before.values())
    if not edit.removed and (not edit.added or any(holders)):
        return False  # Nothing would show whether it was made.
    if edit.removed:
        return any(set(edit.removed) <= set(lines) for lines in before.values())
    return not edit.context or any(set(edit.context) & set(lines) for lines in before.values())


def is_made(edit, before, after):
    pairs = ((before.get(path, Counter()), after.get(path, Counter())) for path in before | after)
    return any(
        old != new
        and set(edit.added) <= set(new)
        and (not edit.removed or any(new[line] < old[line] for line in edit.removed))
        for old, new in pairs
    )


def is_broken(path, before, text):
    """By the check that `apply` makes itself, so only new files can count against it unasked."""
    old = before.get(path, "")
    return bool(text and text != old and damage(path, old.encode(), text.encode()))


def proposed(case, folder, accepted=()):
    files = {path: text.encode() for path, text in case["files"].items()}
    overlay = Overlay(folder, SentVersions(folder, [SentPack(packed(files), folder / "none.zip")]))
    changes = propose(patches_in(case["answer"], [], files), overlay, Decisions(accepted=accepted))
    written = {
        path: version and version.content.decode(errors="replace")
        for path, version in overlay.after.items()
    }
    return changes, case["files"] | written


def by_us(case):
    """The files with what applies unasked, and with a yes to each question."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        write_files(folder, case["files"])
        start = time.process_time()
        changes, unasked = proposed(case, folder)
        seconds = time.process_time() - start
        asked = [piece.id for change in changes for piece in change.pieces if piece.question]
        return changes, unasked, proposed(case, folder, asked)[1] if asked else unasked, seconds


def by_aider(cases, python):
    script = Path(__file__).parent / "peers/aider_applier.py"
    done = subprocess.run([python, "-P", script], input=json.dumps(cases), text=True, stdout=-1)
    return json.loads(done.stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--aider", metavar="PYTHON", help="the Python of an aider installation")
    parser.add_argument("--verbose", action="store_true", help="list each miss")
    args = parser.parse_args()
    with lzma.open(args.corpus, "rt") as corpus:
        cases = list(map(json.loads, corpus))
    peer = by_aider(cases, args.aider) if args.aider else [None] * len(cases)
    offered, made, seconds, differing = Counter(), Counter(), Counter(), 0
    broken = Counter()
    for case, theirs in zip(cases, peer, strict=True):
        changes, unasked, with_yes, spent = by_us(case)
        results = {"ours": unasked, "ours with a yes": with_yes}
        seconds["ours"] += spent
        if theirs:
            results["aider"] = theirs["files"]
            seconds["aider"] += theirs["seconds"]
        before = lines_of(case["files"])
        edits = [edit for edit in edits_in(case["answer"]) if quotes_real_lines(edit, before)]
        offered.update(kind for edit in edits for kind in (edit.kind, "all"))
        for tool, files in results.items():
            after = lines_of(files)
            broken[tool] += sum(
                is_broken(path, case["files"], text) for path, text in files.items()
            )
            for edit in edits:
                if is_made(edit, before, after):
                    made.update([(tool, edit.kind), (tool, "all")])
                elif args.verbose and tool == "ours with a yes":
                    print(case["id"], "missed", edit.kind, (edit.removed or edit.added)[0][:80])
        if all(
            piece.is_taken or piece.is_optional for change in changes for piece in change.pieces
        ):
            for path, text in case.get("committed", {}).items():
                if unasked.get(path) != case["files"].get(path) and worded(text) != worded(
                    unasked.get(path) or ""
                ):
                    differing += 1
                    if args.verbose:
                        print(case["id"], "differs from the commit in", path)
    report("answers", len(cases), "")
    for tool in results:
        for kind, total in sorted(offered.items()):
            report(f"{tool}: {kind} edits made, of {total}", 100 * made[tool, kind] / total, "%")
        report(f"{tool}: files left with a syntax error or a name twice", broken[tool], "")
    report("files that differ from the author's commit (read them)", differing, "")
    for tool, spent in seconds.items():
        report(f"{tool}: CPU for all answers", spent, "s")


if __name__ == "__main__":
    main()
