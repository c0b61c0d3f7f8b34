import json

import pytest

from oracle_tui.config_files import load_config, user_config_path
from oracle_tui.errors import OracleError
from oracle_tui.pack.bans import SPELLING, uploadable_config
from tests.support.repos import git, make_repo, write_files

CONFIG = ".pi/extensions/oracle.json"


def refusal(project):
    try:
        uploadable_config(project)
    except OracleError as error:
        assert error.code == "oracle_disabled"
        return str(error)
    return None


def commit(repo, files):
    write_files(repo, files)
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", "More")


def test_an_uncommitted_ban_holds_in_every_worktree(repo, tmp_path):
    other = tmp_path / "other"
    git(repo, "worktree", "add", "-q", other, "-b", "other")
    assert not refusal(repo) and not refusal(other)
    for banning, asking in ((repo, other), (other, repo)):
        write_files(banning, {CONFIG: SPELLING})
        assert str(banning / CONFIG) in refusal(asking)
        (banning / CONFIG).unlink()


def test_a_committed_ban_holds_on_older_branches_until_it_is_lifted(repo, tmp_path):
    git(repo, "branch", "old")
    commit(repo, {CONFIG: SPELLING})
    git(repo, "branch", "stale")
    git(tmp_path, "clone", "-q", "--sparse", repo, "sparse")
    assert not (tmp_path / "sparse" / CONFIG).exists() and refusal(tmp_path / "sparse")
    git(repo, "switch", "-q", "old")
    assert "on the branch" in refusal(repo)
    git(repo, "switch", "-q", "main")
    (repo / CONFIG).unlink()
    assert not refusal(repo)
    commit(repo, {})
    assert not refusal(repo)


def test_a_damaged_repository_around_the_project_is_no_obstacle(repo):
    inner = make_repo(repo / "inner", {"a.py": ""})
    (repo / ".git/HEAD").write_text("damaged")
    assert not refusal(inner)


def test_a_package_stays_banned_on_older_branches_and_in_worktrees(repo, tmp_path, pack):
    commit(repo, {"bank/a.py": "private words\n", "vault/a.py": "private words\n"})
    git(repo, "worktree", "add", "-q", tmp_path / "old", "-b", "old")
    commit(repo, {f"bank/{CONFIG}": SPELLING})
    git(repo, "switch", "-qc", "older", "old")
    write_files(repo, {f"vault/{CONFIG}": SPELLING})
    packed = pack(tmp_path / "old")
    assert set(packed.left_out) == {"bank/", "vault/"} and not packed.holds("private words")


@pytest.mark.parametrize(
    "document",
    [
        {"oracle": False},
        {"feature": {"oracle": False}},
        {"featuers": {"oracel": "false"}},
        {"features": {"uploads": False}},
        {"features": {"oracleJobs": 0}},
        {"oracle": {"enabled": False}},
        {"oracle": "off"},
        {"enabled": False},
        {"disabled": ["oracle"]},
        {"allowUploads": False},
        {"no_upload": True},
        {"defaults": {"features": {"oracle": False}}},
    ],
    ids=json.dumps,
)
def test_a_mistyped_ban_stops_the_upload_and_names_the_spelling(repo, document):
    write_files(repo, {CONFIG: json.dumps(document)})
    assert SPELLING in refusal(repo)
    assert load_config(repo).features.guard


@pytest.mark.parametrize(
    "name", [".pi/oracle.json", ".pi/extension/oracle.json", ".pi/extensions/oracle-tui.json"]
)
def test_a_ban_in_a_misnamed_file_counts(repo, name):
    write_files(repo, {name: SPELLING})
    assert str(repo / CONFIG) in refusal(repo)


def test_a_mistyped_ban_in_the_users_config_counts(repo):
    write_files(user_config_path().parent, {"oracle.json": '{"oracle": false}'})
    assert SPELLING in refusal(repo)


def test_other_unknown_keys_and_other_extensions_settings_are_no_ban(repo):
    document = {
        "features": {"telemetry": False, "oracle": True, "advisor": False},
        "oracle": {"enabled": True, "autoSwitch": False},
        "cleanup": {"enabled": False},
        "disabled": False,
        "sessionPrefix": "oracle",
        "name": "oracle",
    }
    files = {CONFIG: json.dumps(document), ".pi/extensions/lint.json": '{"enabled": false}'}
    write_files(repo, files | {".pi/settings.json": '{"extensions": ["oracle"], "enabled": 0}'})
    assert not refusal(repo)
