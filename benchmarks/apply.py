"""Real commits, their diffs damaged as models damage them: how many still apply exactly?

python -m benchmarks.apply [REPO] [--commits N] [--seed N] [--verbose]
"""

import argparse
import os
import re
import subprocess
import tempfile
from collections import Counter
from itertools import islice
from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks.harness import report
from oracle_tui.answers.proposal import propose
from oracle_tui.answers.sources import patches_in_answer
from oracle_tui.answers.tree import Tree
from tests.support.repos import make_repo, write_files
from tests.support.sloppy_diffs import DAMAGES, as_sent, clashing, damaged, moved_on

MOST_FILES = 10
LARGEST_DIFF = 100_000


class FileDiff(NamedTuple):
    old_path: str
    new_path: str
    before: bytes | None
    after: bytes | None
    diff: str

    @property
    def is_edit(self):
        return bool(self.before and self.after and "\n@@" in self.diff)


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


def outcome(answer, files, now, was_committed):
    """The project's files after applying, or the conflicts if it was refused."""
    sent = {file.old_path: file.before for file in files if file.before is not None}
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder).resolve()
        if was_committed and now != sent:
            make_repo(project, sent)
        write_files(project, now)
        tree = Tree(project, [as_sent(path, content) for path, content in sent.items()])
        changes = propose(patches_in_answer(answer), tree)
    if conflicts := [p.conflict for change in changes for p in change.pieces if p.conflict]:
        return conflicts
    result = now | {path: version and version.content for path, version in tree.after.items()}
    return {path: content for path, content in result.items() if content is not None}


def trials(files, random):
    """Each trial's name, answer, files as they are now, and right result (None: a refusal)."""
    damages = random.sample(DAMAGES, random.randint(2, 4))
    diff = "".join(damaged(file.diff, damages, random) for file in files)
    answer = f"Here is the change.\n\n```diff\n{diff}```\n\n- Run the tests afterwards.\n"
    before = {file.old_path: file.before for file in files if file.before is not None}
    after = {file.new_path: file.after for file in files if file.after is not None}
    yield "damaged diff", answer, before, after
    now, wanted = before.copy(), after.copy()
    edits = [file for file in files if file.is_edit]
    for file in edits:
        now[file.old_path], wanted[file.new_path] = moved_on(file.before, file.diff, random)
    yield "damaged diff, tree moved on", answer, now, wanted
    for file in edits[:1]:
        if clash := clashing(file.before, file.diff, random):
            yield "clash", answer, before | {file.old_path: clash}, None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repo", nargs="?", default=".")
    parser.add_argument("--commits", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--verbose", action="store_true", help="list each miss")
    args = parser.parse_args()
    tried, right, wrong = Counter(), Counter(), 0
    for commit, files in islice(commits(args.repo), args.commits):
        for name, answer, now, wanted in trials(files, Random(f"{args.seed} {commit}")):
            # Half of the files were sent with uncommitted edits, so git cannot help with them.
            result = outcome(answer, files, now, was_committed=commit[-1] < "8")
            is_refused = isinstance(result, list)
            is_right = is_refused if wanted is None else result == wanted
            tried[name] += 1
            right[name] += is_right
            wrong += not is_right and not is_refused
            if args.verbose and not is_right:
                print(commit[:10], name, result[0] if is_refused else "WRONG", sep="  ")
    report("commits", tried["damaged diff"], "", at_least=200)
    for name, total in tried.items():
        label, target = ("refused", 100) if name == "clash" else ("applied exactly", 95)
        report(f"{name}: {label}", 100 * right[name] / total, "%", at_least=target)
    report("applied wrongly", wrong, "", at_most=0)


if __name__ == "__main__":
    main()
