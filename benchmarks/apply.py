"""Real commits, their diffs damaged as models damage them: how many still apply exactly?

python -m benchmarks.apply [REPO] [--commits N] [--seed N] [--verbose]
"""

import argparse
import os
import re
import subprocess
import tempfile
from collections import Counter, defaultdict, deque
from itertools import islice
from pathlib import Path
from random import Random
from typing import NamedTuple
from zipfile import ZipFile

from benchmarks.harness import report
from oracle_tui.answers.overlay import Overlay
from oracle_tui.answers.parsing.answer_text import patches_in_answer
from oracle_tui.answers.patcher import Decisions
from oracle_tui.answers.proposal import propose
from oracle_tui.answers.sent_versions import SentPack, SentVersions
from tests.support import sloppy_diffs as sloppy
from tests.support.repos import make_repo, write_files

MOST_FILES = 10
LARGEST_DIFF = 100_000
VERSIONS_APART = 3
TARGETS = {"damaged diff": 95, "lines added since": 95, "clash": 100}


class FileDiff(NamedTuple):
    old_path: str
    new_path: str
    before: bytes | None
    after: bytes | None
    diff: str

    @property
    def is_edit(self):
        return bool(self.before and self.after and "\n@@" in self.diff)


class Trial(NamedTuple):
    name: str
    answer: str
    now: dict[str, bytes]
    wanted: dict[str, bytes] | None
    """None if it must be refused."""


def git(repo, *arguments):
    return subprocess.run(["git", "-C", repo, *arguments], check=True, capture_output=True).stdout


def commits(repo):
    """The commits that an answer could hold: text files only, and not too many of them."""
    for commit in git(repo, "rev-list", "--no-merges", "--min-parents=1", "HEAD").decode().split():
        try:
            diff = os.fsdecode(git(repo, "diff-tree", "-p", "-M", f"{commit}^", commit))
            is_plain = not re.search(r"(?m)^Binary files |^(index|new|deleted).* 1[26]0000$", diff)
            sections = re.split(r"(?m)^(?=diff --git )", diff)[1:]
            if is_plain and 0 < len(sections) <= MOST_FILES and len(diff) <= LARGEST_DIFF:
                yield commit, list(file_diffs(repo, commit, sections))
        except subprocess.CalledProcessError:
            continue  # A partial copy of a repository lacks some files.


def file_diffs(repo, commit, sections):
    fields = iter(git(repo, "diff-tree", "-r", "-M", "-z", f"{commit}^", commit).split(b"\0"))
    for section in sections:
        *_, old, new, status = next(fields).decode().split()
        old_path = os.fsdecode(next(fields))
        new_path = os.fsdecode(next(fields)) if status[0] == "R" else old_path
        blobs = (git(repo, "cat-file", "blob", id) if int(id, 16) else None for id in (old, new))
        yield FileDiff(old_path, new_path, *blobs, section)


def with_older_versions(history):
    """Oldest first, each commit with its files as they were some real edits earlier."""
    versions = defaultdict(lambda: deque(maxlen=VERSIONS_APART + 1))
    for commit, files in reversed(history):
        edits = [file for file in files if file.is_edit]
        for file in edits:
            versions[file.old_path].append(file.before)
        yield commit, files, {file.old_path: versions[file.old_path][0] for file in edits}


def merged_by_git(ours, base, theirs):
    """None if the two sides conflict."""
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), {"ours": ours, "base": base, "theirs": theirs})
        command = ["git", "merge-file", "--stdout", "ours", "base", "theirs"]
        merge = subprocess.run(command, cwd=folder, capture_output=True)
    return None if merge.returncode else merge.stdout


def trials(files, older, random):
    damages = random.sample(sloppy.DAMAGES, random.randint(2, 4))
    before = {file.old_path: file.before for file in files if file.before is not None}
    after = {file.new_path: file.after for file in files if file.after is not None}
    edits = [file for file in files if file.is_edit]

    def answer_with(diffs):
        text = "".join(sloppy.damaged(diff, damages, random) for diff in diffs)
        return f"Here is the change.\n\n```diff\n{text}```\n\n- Run the tests afterwards.\n"

    answer = answer_with(file.diff for file in files)
    yield Trial("damaged diff", answer, before, after)

    now, wanted = before.copy(), after.copy()
    for f in edits:
        now[f.old_path], wanted[f.new_path] = sloppy.edited_since(f.before, f.diff, random)
    yield Trial("lines added since", answer, now, wanted)
    if not edits:
        return

    first = edits[0]
    if clash := sloppy.clashing(first.before, first.diff, random):
        yield Trial("clash", answer, before | {first.old_path: clash}, None)

    made = {file.old_path: sloppy.partly_patched(file.before, file.diff, random) for file in edits}
    yield Trial("partly applied", answer, before | made, after)

    merged = {f.new_path: merged_by_git(older[f.old_path], f.before, f.after) for f in edits}
    if None not in merged.values() and before | older != before:
        yield Trial("real edits since", answer, before | older, after | merged)

    diffs = (sloppy.misquoted(f.diff, random) if f is first else f.diff for f in files)
    yield Trial("context misquoted", answer_with(diffs), before, after)

    if all(f.is_edit and f.old_path == f.new_path and "\n\\" not in f.diff for f in files):
        blocks = "".join(sloppy.search_replace(file.new_path, file.diff) for file in files)
        yield Trial("SEARCH/REPLACE", blocks, before, after)


def outcomes(commit, files, older, seed):
    """Each trial, with the project's files after applying, or the conflicts if it was refused."""
    sent = {file.old_path: file.before for file in files if file.before is not None}
    with tempfile.TemporaryDirectory() as folder:
        project, uncommitted = Path(folder, "project").resolve(), Path(folder, "uncommitted.zip")
        if commit[-1] < "8":
            make_repo(project, sent)
        else:  # The other half are sent with uncommitted edits.
            with ZipFile(uncommitted, "w") as kept:
                for path, content in sent.items():
                    kept.writestr(path, content)
        known = SentVersions(project, [SentPack(sloppy.packed(sent), uncommitted)])
        for trial in trials(files, older, Random(f"{seed} {commit}")):
            write_files(project, trial.now)
            yield trial, applied(trial, Overlay(project, known))


def applied(trial, overlay):
    changes = propose(patches_in_answer(trial.answer, overlay.sent.paths), overlay, Decisions())
    if conflicts := [p.state for change in changes for p in change.pieces if p.holds_up]:
        return conflicts
    written = {path: version and version.content for path, version in overlay.after.items()}
    return {path: data for path, data in (trial.now | written).items() if data is not None}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repo", nargs="?", default=".")
    parser.add_argument("--commits", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--verbose", action="store_true", help="list each miss")
    args = parser.parse_args()
    history = list(islice(commits(args.repo), args.commits))
    tried, right, wrong = Counter(), Counter(), 0
    for commit, files, older in with_older_versions(history):
        for trial, result in outcomes(commit, files, older, args.seed):
            is_refused = isinstance(result, list)
            is_right = is_refused if trial.wanted is None else result == trial.wanted
            tried[trial.name] += 1
            right[trial.name] += is_right
            wrong += not is_right and not is_refused
            if args.verbose and not is_right:
                print(commit[:10], trial.name, result[0] if is_refused else "WRONG", sep="  ")
    report("commits", len(history), "", at_least=200)
    for name, total in sorted(tried.items()):
        label = f"{name}: {'refused' if 'clash' in name else 'applied exactly'}, of {total}"
        report(label, 100 * right[name] / total, "%", at_least=TARGETS.get(name))
    report("applied wrongly", wrong, "", at_most=0)


if __name__ == "__main__":
    main()
