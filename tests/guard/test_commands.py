"""The commands in the tables beside this file are data: they are parsed and never run."""

import shlex
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oracle_tui.guard.judge import judge_command, judge_write
from oracle_tui.guard.read_only import why_not_read_only
from tests.support.repos import git, write_files

MEMORY = ".ouroboros/memory/PROJECT.md"


def table(name):
    lines = Path(__file__).with_name(f"{name}.txt").read_text(encoding="utf-8").split("\n")
    return [line.replace("⏎", "\n") for line in lines if line and not line.startswith("#")]


def test_catastrophes_are_blocked(repo):
    assert [c for c in table("blocked") if not judge_command(c, repo).block] == []


def test_ordinary_work_and_mentions_pass(repo):
    assert [(c, v.reason) for c in table("allowed") if (v := judge_command(c, repo)).block] == []


@pytest.mark.parametrize(
    ("wrap", "runs"),
    [
        ("sudo bash -c {}", True),
        ("eval {}", True),
        ("printf %s {} | sh", True),
        ("echo {}", False),
        ("git commit -m {}", False),
    ],
)
def test_a_quoted_catastrophe_is_blocked_only_where_it_runs(repo, wrap, runs):
    commands = [wrap.format(shlex.quote(command)) for command in table("blocked")]
    assert [c for c in commands if judge_command(c, repo).block is not runs] == []


def test_only_sure_readers_are_read_only():
    assert [(c, why) for c in table("reading") if (why := why_not_read_only(c))] == []
    assert [c for c in table("may_write") + table("blocked") if not why_not_read_only(c)] == []


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("rm -rf /home/alex", "It would delete /home/alex, a home folder."),
        ("cd src && mv ../.git /tmp", "It would move away .git, git history."),
        ("rm -rf .ouroboros", "It would delete .ouroboros, which holds project memory."),
        ("cd dist; rm -r .git", "If a `cd` or a test fails, it would delete .git, git history."),
        ("dd of=/dev/sda", "It would overwrite /dev/sda, a disk."),
    ],
)
def test_the_reason_names_the_target(repo, command, reason):
    assert judge_command(command, repo).reason == reason


def test_links_are_followed_where_the_program_would(repo, home):
    (repo / "mine").symlink_to(home)
    (repo / "notes.md").symlink_to(MEMORY)
    verdicts = {
        command: judge_command(command, repo).block
        for command in ("rm -rf mine", "rm notes.md", "rm -rf mine/*", "echo x > notes.md")
    }
    assert list(verdicts.values()) == [False, False, True, True]


def test_sweeping_commands_are_blocked_once_there_is_memory_to_lose(repo):
    def blocked():
        sweeps = ("git clean -fd", "find . -name '*.md' -delete", "git clean -fd -e .ouroboros")
        return [judge_command(command, repo).block for command in sweeps]

    assert blocked() == [False, False, False]
    write_files(repo, {MEMORY: "# Shop\n"})
    assert blocked() == [True, True, False]
    assert not judge_command("find . -name '*.backup*' -delete", repo).block
    git(repo, "add", "-A")
    assert blocked() == [False, True, False]


def test_a_variable_from_the_environment_counts(repo, monkeypatch):
    for value, block in (("build", False), ("/usr", True), ("", True)):
        monkeypatch.setenv("OUT", value)
        assert judge_command('rm -rf "$OUT"/*', repo).block is block


def test_edit_and_write_cannot_reach_project_memory(repo, monkeypatch):
    monkeypatch.setenv("HOME", str(repo.parent))
    (repo / "link").symlink_to(".ouroboros/memory")
    spellings = [MEMORY, f"@{MEMORY}", f"src/../{MEMORY}", f"~/shop/{MEMORY}", MEMORY.lower()]
    for path in (*spellings, (repo / MEMORY).as_uri(), "link/PROJECT.md"):
        assert "oo_memory_apply" in judge_write(path, repo, whole=False).reason, path
    for path in ("PROJECT.md", ".ouroboros/work.md", ".ouroboros/memory/brand-spec.md"):
        assert not judge_write(path, repo, whole=True).block, path


def test_big_commands_pass_and_runaway_ones_are_refused(repo):
    heredoc = "cat > big.txt <<'EOF'\n" + "a line of text\n" * 50_000 + "EOF"
    for command in (heredoc, " && ".join(["true"] * 3000), "rm " + "src/a.o " * 3000):
        assert not judge_command(command, repo).block
    for command in (
        "echo " + "{a,b}" * 40,
        "a=x;" + "a=$a$a;" * 40,
        "$(" * 2000 + "a" + ")" * 2000,
        "echo " + "a " * 300_000,
        "cat <<NEVER_CLOSED\n" * 20_000,
    ):
        assert "Split it" in judge_command(command, repo).reason


TOKENS = [
    *" \n\t;&|()<>{}[]`'\"\\$#=*~,-!/é\0\ud800",
    *("<<", "<<<", "$(", "${", "$((", "EOF", "x", "0", "if ", "for x in ", "do ", "done", "-c "),
    *("cd ", "find ", "xargs ", "sh ", "git ", "sudo ", "chmod ", "cp ", "printf ", "read ", "-I"),
]


@given(st.lists(st.lists(st.sampled_from(TOKENS), max_size=14).map("".join), min_size=8))
def test_any_text_gets_a_verdict(commands):
    for command in commands:
        verdict = judge_command(command, Path("/srv/shop"))
        assert verdict.block is bool(verdict.reason)
        assert why_not_read_only(command) != ""


@pytest.mark.parametrize(
    "name", ["a\ud83d", r"$'\ud83d'", r"$'\0'", "a" * 300], ids=["half", "escaped", "nul", "long"]
)
def test_a_name_that_no_file_can_have_does_not_hide_the_verdict(repo, name):
    write_files(repo, {MEMORY: "# Shop\n"})
    assert not judge_command(f"echo x > {name}", repo).block
    assert not judge_command(f"cd {name} && git clean -fd", repo).block
    assert judge_command(f"git clean -fd -e {name}", repo).block
    assert not judge_write(name, repo, whole=True).block
