"""The ways in which an answer can hold a patch."""

import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oracle_tui.answers.parsing.answer_text import patches_in_answer

HUNK = "@@ -1,2 +1,2 @@\n a\n-b\n+c\n"
DIFF = f"--- a/src/my app.py\n+++ b/src/my app.py\n{HUNK}"
FENCED = f"```diff\n{DIFF}```\n"
SEARCH = "<<<<<<< SEARCH\na\nb\n=======\na\nc\n>>>>>>> REPLACE\n"
BARE = "```diff\n a\n-b\n+c\n```\n"
SENT = ("src/app.py", "Makefile", ".gitignore", "app/[id]/page.tsx")


def names(answer):
    return [patch.name for patch in patches_in_answer(answer, SENT) if not patch.is_optional]


@pytest.mark.parametrize(
    "answer",
    [
        DIFF,
        f"Try this:\n\n{FENCED}\n- and then test\n",
        FENCED.replace("\n", "\r\n"),
        f"~~~~ Patch title=x\n{DIFF}~~~~\n",
        f"```\n{DIFF}```",
        "1. Change it:\n\n" + textwrap.indent(FENCED, "   "),
        textwrap.indent(FENCED, "> "),
        f"```bash\ngit apply <<'EOF'\n{DIFF}EOF\npytest\n```",
        f"```bash\ncat <<'EOF' | git apply\n{DIFF}EOF\n```",
        f"```text\n# the fix\n{DIFF}```",
        f"--- Summary ---\n\n- One fix.\n\n{FENCED}\nDone.",
        f"```diff\n--- src/my app.py (before)\n+++ src/my app.py (after)\n{HUNK}```",
        f"Use:\n\n*** Begin Patch\n*** Update File: src/my app.py\n{HUNK}*** End Patch\n\nDone.",
        f"```diff\n--- src/my app.py\t2026-01-01 10:00\n+++ src/my app.py\t2026-01-02\n{HUNK}```",
        f"```diff\ndiff --git a/src/my app.py b/src/my app.py\n{HUNK}\n\n```",
        f'```diff\n--- "a/src/my\\040app.py"\n+++ "b/src/my\\040app.py"\n{HUNK}```',
        f"```diff\n--- src/my app.py.orig\n+++ src/my app.py\n{HUNK}```",
        f"*** Begin Patch\n*** Update File: src/my app.py\n{HUNK}*** End Patch\n",
        f"From {'a' * 40} Mon\nSubject: Fix\n\n- why\n---\n x | 2 +-\n\n{DIFF}-- \n2.39.5\n\n",
        f"So far:\n```diff\n- old\n+ new\n```\n```python\n-1\n```\n{FENCED}",
    ],
)
def test_the_same_patch_is_found(answer):
    (patch,) = (patch for patch in patches_in_answer(answer) if not patch.is_optional)
    assert (patch.old_name, patch.new_name, patch.flaw) == ("src/my app.py", "src/my app.py", None)
    assert [hunk.lines for hunk in patch.hunks] == [[" a", "-b", "+c"]]


@pytest.mark.parametrize(
    "answer",
    [
        f"**`src/app.py`**:\n\n{BARE}",
        f"In `src/app.py:12`, start at zero:\n{BARE}",
        f"### 1. `src/app.py`\n\nStart `self.total` at zero:\n\n{BARE}",
        BARE.replace("diff", "diff:src/app.py"),
        BARE.replace("diff", 'diff title="src/app.py"'),
        BARE.replace("diff", "diff\n# File: src/app.py"),
        BARE.replace("diff", "diff\n+++ b/src/app.py\n@@"),
        f"src/app.py\n```python\n{SEARCH}```\nDone.",
        f"```python\nsrc/app.py\n{SEARCH}```",
        f"```diff\n// src/app.py\n\n{SEARCH}```",
        f"Do this.\n\nsrc/app.py\n{SEARCH}\nDone.",
        "1. In `src/app.py`:\n\n" + textwrap.indent(f"```\n{SEARCH}```\n", "   "),
        "src/app.py\n" + SEARCH.replace("<", "-").replace(">", "+"),
    ],
)
def test_a_patch_without_a_header_takes_the_name_beside_it(answer):
    (patch,) = patches_in_answer(answer)
    assert (patch.name, patch.flaw) == ("src/app.py", None)
    assert [hunk.lines for hunk in patch.hunks] == [[" a", "-b", "+c"]]


@pytest.mark.parametrize("name", [*SENT, "app.py"])
def test_any_file_that_was_sent_can_be_named_in_a_sentence(name):
    assert names(f"Then change `{name}` like this:\n\n{BARE}") == [name]


def test_a_name_alone_on_its_line_may_hold_spaces():
    (patch,) = patches_in_answer(f"**my docs/a, b.md**\n{SEARCH}", ["my docs/a, b.md"])
    assert patch.name == "my docs/a, b.md"


def test_a_file_stays_the_topic_until_the_next_heading():
    first = f"`Makefile`\n```\n{SEARCH}\n{SEARCH}```\n"
    assert names(f"{first}Further down:\n{BARE}\n## Style\n\n{BARE}") == ["Makefile"] * 3
    assert names(f"`Makefile` and `src/app.py` differ:\n{BARE}") == []


def test_each_here_document_is_read_unless_it_reverts():
    commands = ("git apply", "patch -p1", "git apply -R")
    script = "".join(f"{command} <<'EOF'\n{DIFF}EOF\n" for command in commands)
    flaws = [patch.flaw for patch in patches_in_answer(f"```sh\n{script}```")]
    assert flaws[:2] == [None, None] and "outside any diff block" in flaws[-1]


SIDE = st.lists(st.sampled_from(["", "a", " a", "-a", "+a", "@@", "```", "--- a/f", "+++ b/f"]))


@given(SIDE, SIDE)
def test_a_search_block_keeps_both_of_its_sides(old, new):
    lines = ["f.py", "```", "<<<<<<< SEARCH", *old, "=======", *new, ">>>>>>> REPLACE", "```"]
    hunks = [hunk for patch in patches_in_answer("\n".join(lines)) for hunk in patch.hunks]
    assert [(hunk.old, hunk.new) for hunk in hunks] == ([] if old == new else [(old, new)])


def test_a_search_block_may_hold_fences():
    search = "<<<<<<< SEARCH\n```\nold\n=======\n```\nnew\n>>>>>>> REPLACE\n"
    first, second = patches_in_answer(f"a.md\n```\n{search}```\n\n{FENCED}")
    assert (first.hunks[0].lines, second.name) == ([" ```", "-old", "+new"], "src/my app.py")


def test_a_search_block_with_a_marker_too_many_is_flawed():
    (patch,) = patches_in_answer("a.rst\n" + SEARCH.replace("\nb\n", "\n<<<<<<< SEARCH\n"))
    assert "not clear" in patch.flaw


@pytest.mark.parametrize("prefix", [" ", ""])
def test_a_fence_in_a_markdown_files_context_does_not_end_the_patch(prefix):
    lines = ["-old", f"{prefix}```", f"{prefix}text", "+new"]
    answer = "```diff\n--- a/README.md\n+++ b/README.md\n@@\n" + "\n".join(lines) + "\n```\n"
    (patch,) = patches_in_answer(answer + "\n- Then run:\n\n```\nmake\n```\n")
    assert patch.hunks[0].lines == lines


def test_a_fence_in_any_context_without_prefixes_does_not_end_the_patch():
    lines = ["-old", "text", "```", "+new"]
    (patch,) = patches_in_answer("```diff\n--- a.rs\n+++ a.rs\n@@\n" + "\n".join(lines) + "\n```\n")
    assert patch.hunks[0].lines == lines


def test_a_longer_run_of_backticks_and_a_later_block_are_told_from_the_end():
    first = "```diff\n--- a/a.md\n+++ b/a.md\n@@\nTitle\n`````\n-a\n+b\n```\n"
    one, two = patches_in_answer(f"{first}\n- Also:\n\n```\n{DIFF}```\n")
    assert (one.hunks[0].lines, two.name) == (["Title", "`````", "-a", "+b"], "src/my app.py")


@pytest.mark.parametrize("context", ["```", "```\ntext\n```", "```\n```go", "```\n-x\n```go"])
def test_files_after_a_bare_fence_are_not_lost(context):
    first = f"--- a/a.md\n+++ b/a.md\n@@\n-a\n+b\n{context}\n"
    found = patches_in_answer(f"```diff\n{first}{DIFF}```\n\n- Done.\n")
    assert [(patch.name, patch.flaw) for patch in found] == [
        ("a.md", None),
        ("src/my app.py", None),
    ]


def test_a_hunk_outside_any_block_keeps_the_rest_from_being_applied_alone():
    assert "outside any diff block" in patches_in_answer(f"So:\n{FENCED}\nAnd:\n\n{HUNK}")[-1].flaw


@pytest.mark.parametrize("start", [f"```diff\n{DIFF}", "a.py\n" + SEARCH.partition(">")[0]])
def test_a_patch_that_is_cut_off_is_flawed(start):
    assert "ends in the middle" in patches_in_answer(f"Here:\n{start}")[0].flaw


def test_a_header_without_hunks_does_not_swallow_the_next_file():
    empty, edit = patches_in_answer(f"diff --git a/empty b/empty\nnew file mode 100644\n{DIFF}")
    assert (empty.name, empty.creates, edit.name, edit.creates) == (
        "empty",
        True,
        "src/my app.py",
        False,
    )
