import pytest

from oracle_tui.errors import OracleError
from oracle_tui.pack.narrowing import Narrowing
from oracle_tui.pack.screening import NOT_CHOSEN
from tests.support.repos import git, write_files

FILES = {
    "top.ts": "export const retry = 1\n",
    "web/a.ts": "\ufeffimport retry\r\n",
    "web/a.test.ts": "test(retry)\n",
    "web/[id]/page.tsx": "page\n",
    "web/i/page.tsx": "other\n",
}


@pytest.fixture
def project(repo):
    write_files(repo, FILES | {".gitignore": "local.ts\n"})
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", "More")
    write_files(repo, {"web/local.ts": "retry", "web/.env": "retry", "web/rows.csv": "retry"})
    return repo


@pytest.mark.parametrize(
    ("glob", "files"),
    [
        ("*.ts", {"top.ts"}),
        ("**/*.ts", {"top.ts", "web/a.ts", "web/a.test.ts"}),
        ("web/*", set(FILES) - {"top.ts"}),
        ("{src,web}/a*.{py,test.ts}", {"src/app.py", "web/a.test.ts"}),
        ("web/[id]", {"web/[id]/page.tsx"}),
        ("web/[id]/*.tsx", {"web/[id]/page.tsx"}),
    ],
)
def test_a_glob_is_like_a_folder(project, pack, glob, files):
    assert pack(project, glob).files == pack(project, str(project / glob)).files == files


@pytest.mark.parametrize(
    ("pattern", "gone"),
    [
        ("*.TEST.ts", {"web/a.test.ts"}),
        ("page.tsx", {"web/[id]/page.tsx", "web/i/page.tsx"}),
        ("web/[id]/", {"web/[id]/page.tsx"}),
        ("./web/*.ts", {"web/a.ts", "web/a.test.ts"}),
        ("/top.ts", {"top.ts"}),
        ("no/such/*", set()),
    ],
)
def test_exclude_wins_over_naming(project, pack, pattern, gone):
    packed = pack(project, "web", "top.ts", narrowing=Narrowing(exclude=(pattern,)))
    assert packed.files == set(FILES) - gone


def test_grep_keeps_the_files_that_match_any_expression(project, pack):
    packed = pack(project, narrowing=Narrowing(grep=("^import retry$", r"(?i)EXPORT \w+")))
    assert packed.files == {"top.ts", "web/a.ts"}
    assert "only files that contain /^import retry$/" in packed.readme


def test_changed_keeps_edits_new_files_and_deletions(project, pack):
    write_files(project, {"top.ts": "edited\n", "new.ts": "new\n", "skip.ts": "private words\n"})
    (project / "web/a.ts").unlink()
    packed = pack(project, narrowing=Narrowing(changed=True, exclude=("skip.ts",)))
    assert packed.files == {"top.ts", "new.ts"}
    assert packed.manifest.changed == ["new.ts", "top.ts", "web/a.ts"]
    assert packed.changes_left_out["skip.ts"] == NOT_CHOSEN and not packed.holds("private words")


@pytest.mark.parametrize(
    ("path", "narrowing", "message"),
    [
        ("**/local.ts", Narrowing(), "matches no file"),
        ("{1..9999}{a,b}", Narrowing(), "1,000 patterns"),
        (".", Narrowing(grep=("(",)), "not a regular expression"),
        (".", Narrowing(grep=("absent",)), "No file is left"),
        ("src", Narrowing(changed=True), "only changed files"),
    ],
)
def test_a_choice_of_nothing_is_refused(project, pack, path, narrowing, message):
    with pytest.raises(OracleError, match=message):
        pack(project, path, narrowing=narrowing)
