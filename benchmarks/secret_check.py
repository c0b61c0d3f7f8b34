"""How many made-up secrets the check replaces, and what it reports in an ordinary project.

    python -m benchmarks.secret_check EXAMPLES.jsonl...
    python -m benchmarks.secret_check PROJECT...

Each line of EXAMPLES has a file's `path` and `text`, and the `secret` in it. For a project, every
finding is listed by place and kind, to be read for false alarms.
"""

import json
import sys
from pathlib import Path

from benchmarks.harness import report
from oracle_tui.pack.plan import plan_pack
from oracle_tui.pack.secret_check.redaction import redact, redact_bytes

TAIL = 16


def is_replaced(path, text, secret):
    """A long secret counts only if its end is gone too."""
    clean = redact(text, path)[0]
    if "\n" in secret:
        return max(secret.split(), key=len) not in clean
    return all(clean.count(part) < text.count(part) for part in (secret, secret[-TAIL:]))


def recall(examples):
    rows = [json.loads(line) for line in examples.read_text().splitlines()]
    found = sum(is_replaced(row["path"], row["text"], row["secret"]) for row in rows)
    report(f"{examples.stem}: {found} of {len(rows)} replaced", 100 * found / len(rows), "%")


def findings(project):
    files = [file for file in plan_pack(project, ["."], for_upload=False).files if not file.is_link]
    found = [
        redaction
        for file in files
        for redaction in redact_bytes((project / file.path).read_bytes(), file.path)[1]
    ]
    for redaction in found:
        print(f"  {redaction.path}:{redaction.line} {redaction.kind}")
    report(f"{project.name}: findings in {len(files):,} files", len(found), "")


if __name__ == "__main__":
    for argument in map(Path, sys.argv[1:] or sys.exit(__doc__)):
        (findings if argument.is_dir() else recall)(argument)
