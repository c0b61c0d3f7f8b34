import pytest

from oracle_tui.answers.references import SentFiles, findings
from oracle_tui.jobs.store import JobStore
from tests.support.repos import write_files
from tests.support.stored_jobs import queued_job

NAMES = ("a/util.py", "b/util.py", "app/[id]/page.tsx", "my docs/plan.md", "Makefile", "old.py")


@pytest.fixture
def sent(repo):
    write_files(repo, dict.fromkeys(NAMES, "one\n"))
    job = queued_job(repo)
    write_files(repo, {"a/util.py": "two\n", "b/util.py": "one\n", "later.py": ""})
    (repo / "old.py").unlink()
    return SentFiles(repo, JobStore().folder(job.id).read_manifest(), job.created_at)


def test_references_are_found_as_models_write_them(sent):
    cases = {
        "See src/app.py:2.": ["src/app.py:2"],
        "(./src/app.py:1-2), src/app.py#L2, src/app.py:2:7": [
            "src/app.py:1",
            *["src/app.py:2"] * 2,
        ],
        "app.py:2 and /mnt/data/shop/src/app.py:1": ["src/app.py:2", "src/app.py:1"],
        "README.md has it; so has Makefile:4, but not any Makefile": ["README.md", "Makefile:4"],
        "app/[id]/page.tsx:3, my docs/plan.md:1": ["app/[id]/page.tsx:3", "my docs/plan.md:1"],
        "a/util.py:1 b/util.py:1 later.py:1": [
            "a/util.py:1 (changed)",
            "b/util.py:1",
            "later.py:1",
        ],
        "old.py:1 src/invented.py:9": ["old.py:1 (missing)", "src/invented.py:9 (missing)"],
        "util.py:1 could be either; new_file.py is only proposed": [],
        "example.com:443 at 12:30, https://example.com/src/app.py:2": [],
        "/etc/passwd:1 ../shop/src/app.py:1": [],
    }
    assert {text: [str(r) for _, _, r in sent.references(text)] for text in cases} == cases


def test_a_file_is_altered_by_its_content_not_its_date(sent):
    assert list(sent.altered()) == ["a/util.py", "old.py"]


def test_findings_are_sections_and_outer_items_else_paragraphs():
    answer = "# Review\n\n## **Race**\nIn `a.py`.\n\n1. Lock first\n   - always\n\n```\n# no\n```\n"
    assert [finding.title for finding in findings(answer)] == ["Race", "1. Lock first"]
    assert findings(answer)[1].text == "1. Lock first\n   - always"
    assert [finding.text for finding in findings("One.\r\n\r\nTwo.")] == ["One.", "Two."]
