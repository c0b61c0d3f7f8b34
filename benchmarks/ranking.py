"""How often `files` finds the file that a real bug's fix changed, beside BM25, and how fast.

    python -m benchmarks.ranking REPORTS.jsonl CLONES [--unseen] [--only TEXT]
    python -m benchmarks.ranking --speed PROJECT QUESTION

Each line of REPORTS has `repo` (owner/name), `language`, `unseen`, `report` (the issue's text),
`base` (the commit before the fix) and `file` (the one source file that the fix changed).
CLONES is a pattern for the repositories' folders, such as `clones/{owner}/{name}`.
"""

import json
import re
import subprocess
import tempfile
from argparse import ArgumentParser
from collections import Counter, defaultdict
from functools import lru_cache
from itertools import groupby
from math import log
from pathlib import Path

from benchmarks.harness import median_seconds, report
from oracle_tui.pack.plan import plan_pack
from oracle_tui.pack.ranking.paths import FileRole, role_of
from oracle_tui.pack.ranking.rank import rank_files
from tests.support.cli import ORACLE_TUI
from tests.support.repos import git

TARGETS = {1: None, 5: 82, 30: 95}
WORD = re.compile(rb"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


@lru_cache(maxsize=20_000)
def terms(text):
    return Counter(map(bytes.lower, WORD.findall(text)))


def bm25(plan, question):
    """Okapi BM25 at its best: with identifiers split, paths included, and no test or document."""
    paths = [file.path for file in plan.files if not file.is_link]
    texts = {
        path: terms(path.encode() + b" " + (plan.project / path).read_bytes())
        for path in paths
        if role_of(path) in (FileRole.SOURCE, FileRole.EXAMPLE)
    }
    lengths = {path: counts.total() for path, counts in texts.items()}
    usual = sum(lengths.values()) / len(texts)
    scores = Counter()
    for term, repeats in terms(question.encode()).items():
        having = {path: counts[term] for path, counts in texts.items() if term in counts}
        weight = repeats * log(1 + (len(texts) - len(having) + 0.5) / (len(having) + 0.5))
        for path, count in having.items():
            scores[path] += weight * count / (count + 1.2 * (0.25 + 0.75 * lengths[path] / usual))
    return [path for path, _ in scores.most_common()]


def ours(plan, question):
    return [file.path for file in rank_files(plan, question)]


def check_out(folder, commit):
    """A mirror may lack its largest files. Unlike `git checkout`, this goes on without them."""
    git(folder, "update-ref", "--no-deref", "HEAD", commit)
    git(folder, "read-tree", "--reset", commit)
    git(folder, "clean", "-qfdx")
    subprocess.run(["git", "-C", folder, "checkout-index", "-afu"], capture_output=True)


def places(bugs, clones):
    """Each bug, with the place at which each method ranks its file."""
    for repo, own in groupby(bugs, key=lambda bug: bug["repo"]):
        owner, name = repo.split("/")
        with tempfile.TemporaryDirectory() as folder:
            clone = ["git", "clone", "-qsn", clones.format(owner=owner, name=name), folder]
            subprocess.run(clone, check=True)
            for bug in own:
                check_out(folder, bug["base"])
                plan = plan_pack(Path(folder), ["."])
                for method in (ours, bm25):
                    order = method(plan, bug["report"])
                    found = bug["file"] in order
                    yield bug, method.__name__, order.index(bug["file"]) if found else float("inf")


def accuracy(bugs, clones):
    results = defaultdict(list)
    for bug, method, place in places(bugs, clones):
        results["all", method].append(place)
        results[bug["language"], method].append(place)
    for (group, method), found in sorted(results.items()):
        for first, target in TARGETS.items():
            share = 100 * sum(place < first for place in found) / len(found)
            goal = target if (group, method) == ("all", "ours") else None
            name = f"{group}, {len(found)} reports, {method}: in the first {first}"
            report(name, share, "%", at_least=goal)


def speed(project, question):
    count = len(plan_pack(Path(project), ["."], for_upload=False).files)
    command = [*ORACLE_TUI, "files", question]
    seconds = median_seconds(
        lambda: subprocess.run(command, cwd=project, check=True, capture_output=True)
    )
    report(f"files, among {count:,}", seconds, "s", at_most=1 if count <= 3000 else 5)


if __name__ == "__main__":
    parser = ArgumentParser(usage=__doc__)
    parser.add_argument("operands", nargs=2)
    parser.add_argument("--speed", action="store_true")
    parser.add_argument("--unseen", action="store_true", help="the repositories not tuned on")
    parser.add_argument("--only", default="", help="the repositories whose name matches")
    args = parser.parse_args()
    if args.speed:
        speed(*args.operands)
    else:
        lines = Path(args.operands[0]).read_text().splitlines()
        bugs = [bug for bug in map(json.loads, lines) if re.search(args.only, bug["repo"])]
        accuracy([bug for bug in bugs if bug["unseen"] == args.unseen], args.operands[1])
